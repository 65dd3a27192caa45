// An invited annotator looks back over their answers, at `?answers`, and corrects a dialogue's, at `?answers=ID`.
import { chip } from "./categories.js";
import { el, say, show, showSaving } from "./dom.js";
import { label, newDraft } from "./labelling.js";

const essence = ({ labels, path, comment }) => JSON.stringify([labels, path ?? [], comment?.trim() ?? ""]);

async function correct(client, id) {
  const { assignment, answers, locked } = await client.call(`assignments/${id}/answers/`);
  const sent = newDraft({ assignment }, { answers }).answers.map((answer) => ({ labels: [], ...answer, milliseconds: 0 }));
  const kept = client.store.get("correction");
  const fresh = { answers: structuredClone(sent), at: sent.length, id, wasSent: true, locked };
  const draft = kept?.id === id && !kept.locked && !locked ? kept : fresh;
  const listening = new AbortController();
  await label(assignment, draft, () => client.store.set("correction", draft), listening.signal);
  listening.abort();
  const changed = draft.answers.filter((answer, n) => essence(answer) !== essence(sent[n]));
  if (!changed.length) return;
  showSaving("saving");
  await client.call(`assignments/${id}/correct/`, { answers: changed }, "unsent").finally(() => showSaving(""));
  showSaving("saved");
}

function row({ id, number, excerpt, answers, locked }) {
  const title = el("strong", {}, say("dialogue", { number }), locked && el("span", { className: "code" }, say("read-only")));
  const chips = el("span", { className: "chips" }, ...answers.map((answer) => chip("span", answer)));
  return el("li", {}, el("a", { href: `?answers=${id}` }, title, el("span", { className: "excerpt", dir: "auto" }, excerpt), chips));
}

export async function lookBack(client) {
  const id = Number(new URLSearchParams(location.search).get("answers"));
  if (Number.isSafeInteger(id) && id > 0) await correct(client, id);
  history.replaceState(null, "", "?answers");
  client.store.remove("correction");
  const { list, none, more } = show("answers");
  for (let page = 1; ; page++) {
    const { dialogues, has_more: hasMore } = await client.call("answers/", { page });
    list.append(...dialogues.map(row));
    none.hidden = list.children.length > 0;
    more.hidden = !hasMore;
    await new Promise((resolve) => (more.onclick = resolve));
  }
}
