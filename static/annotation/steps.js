// The path that labelling and chatting share: consent, questions, waiting, and the completion code.
import { changeWorker } from "./arrival.js";
import { Refusal } from "./client.js";
import { el, explain, frame, say, show, sleep, submitted } from "./dom.js";
import "./keys.js";

const REDIRECT_SECONDS = 3;

/**
 * Takes a worker from arrival to their code. `begin` resolves with their client, and the other functions with a step:
 * `resume` finishes what an earlier visit left, and `work` does the work of one step. `next` is the path to ask at.
 */
export async function run({ begin, next, resume, work }) {
  try {
    const client = await begin();
    const screens = { consent, questions, wait: pause, work };
    let step = await resume(client);
    while (step?.state !== "done") {
      step = await (screens[step?.state]?.(client, step) ?? client.call(next));
    }
    done(client, step);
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

function done(client, { outcome, code, code_withheld: isWithheld, redirect }) {
  const parts = show("done");
  parts.sheet.dataset.outcome = outcome;
  parts.title.textContent = say(`${outcome}-title`);
  parts.message.textContent = say(`${outcome}-message`);
  parts.completion.hidden = !code;
  parts.code.textContent = code;
  parts.paste.hidden = Boolean(redirect);
  parts.withheld.hidden = !isWithheld;
  parts.copy.onclick = async () => {
    getSelection().selectAllChildren(parts.code);
    await navigator.clipboard?.writeText(code).then(() => (parts.copy.textContent = say("copied")), () => {});
  };
  parts.reconsider.hidden = outcome !== "no_consent";
  parts.reconsider.onclick = () => {
    client.store.remove("token"); // joining again asks again
    location.reload();
  };
  if (parts.changeWorker) parts.changeWorker.onclick = changeWorker;
  if (!redirect) return;
  Object.assign(parts.redirect, { href: redirect, hidden: false });
  // Someone who declined may have done so by mistake, and the redirect would end their submission.
  if (outcome !== "no_consent") sleep(REDIRECT_SECONDS).then(() => location.assign(redirect));
}
