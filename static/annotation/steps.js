// The path that labelling and chatting share: consent, questions, waiting, and the completion code.
import { leaveBrowser } from "./arrival.js";
import { Refusal } from "./client.js";
import { config, el, explain, frame, say, show, sleep, submitted } from "./dom.js";
import "./keys.js";

const REDIRECT_SECONDS = 3;
// With these outcomes there is no code, so a submission on Prolific would be left to time out.
const UNPAID = ["no_work", "skipped", "same_browser", "already_done", "stopped"];

/**
 * Takes a worker from arrival to their code. `begin` resolves with their client, and the other functions with a step:
 * `resume` finishes what an earlier visit left, and `work` does the work of one step. `next` is the path to ask at.
 */
export async function run({ begin, next, resume, work }) {
  try {
    const client = await begin();
    const screens = { consent, questions, wait: pause, work, done };
    for (let step = await resume(client); ; ) {
      step = await (screens[step?.state]?.(client, step) ?? client.call(next));
    }
  } catch (problem) {
    const { reason, retry } = show("problem");
    reason.textContent = problem instanceof Refusal ? explain(problem) : say("broken");
    retry.onclick = () => location.reload();
    if (!(problem instanceof Refusal)) throw problem;
  }
}

async function consent(client, step) {
  const { form, text } = show("consent");
  text.innerHTML = step.consent.html; // rendered by the server, which leaves markup as text
  const agree = (await submitted(form)) === "agree";
  return client.call("consent/", { agree, version: step.consent.version });
}

function questionField({ id, text, choices, required }, given) {
  const title = required ? text : `${text} ${say("optional")}`;
  const input = (properties) => el("input", { name: id, required, ...properties });
  if (!choices.length) {
    return el("label", { className: "field" }, el("span", {}, title), input({ maxLength: 1000, value: given ?? "" }));
  }
  const options = choices.map((value) =>
    el("label", { className: "check" }, input({ type: "radio", value, checked: value === given }), value),
  );
  return el("fieldset", { className: "field" }, el("legend", {}, title), ...options);
}

async function questions(client, step) {
  const { form, fields, error } = show("questions");
  const answers = () => Object.fromEntries(new FormData(form));
  fields.append(...step.questions.map((question) => questionField(question, client.store.get("answers")?.[question.id])));
  form.oninput = () => client.store.set("answers", answers());
  for (;;) {
    await submitted(form);
    try {
      const reply = await client.call("questions/", { answers: answers() });
      client.store.remove("answers");
      return reply;
    } catch (refusal) {
      if (refusal.reason !== "bad_answer") throw refusal;
      error.textContent = explain(refusal);
    }
  }
}

async function pause() {
  if (frame.main.dataset.screen !== "wait") show("wait");
  await sleep(2 + 3 * Math.random());
}

/** Resolves only if the worker thinks better of declining. */
async function done(client, { outcome, code, code_withheld: isWithheld, redirect, fee }) {
  const parts = show("done");
  parts.sheet.dataset.outcome = outcome;
  parts.title.textContent = say(`${outcome}-title`);
  parts.message.textContent = say(`${outcome}-message`);
  parts.completion.hidden = !code || Boolean(config.has_account);
  parts.code.textContent = code;
  parts.paste.hidden = Boolean(redirect);
  parts.withheld.hidden = !isWithheld;
  parts.copy.onclick = async () => {
    getSelection().selectAllChildren(parts.code);
    await navigator.clipboard?.writeText(code).then(() => (parts.copy.textContent = say("copied")), () => {});
  };
  parts.reconsider.hidden = outcome !== "no_consent";
  parts.fee.hidden = !fee;
  parts.fee.textContent = fee && say("fee", { sum: fee });
  parts.giveBack.hidden = !(config.link === "prolific" && UNPAID.includes(outcome));
  if (parts.changeWorker) parts.changeWorker.onclick = leaveBrowser;
  if (parts.keepCode) parts.keepCode.hidden = !code;
  if (redirect) Object.assign(parts.redirect, { href: redirect, hidden: false });
  // Someone who declined may have done so by mistake, and the redirect would end their submission.
  if (redirect && outcome !== "no_consent") sleep(REDIRECT_SECONDS).then(() => location.assign(redirect));
  await new Promise((resolve) => (parts.reconsider.onclick = resolve));
  if (config.rehearsal) location.reload();
  // Agreeing to no version records nothing, and brings the text again.
  return client.call("consent/", { agree: true, version: "" });
}
