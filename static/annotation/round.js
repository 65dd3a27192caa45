// The page of a round. A draft stays in the browser until the server has said that it is saved.
import { arrive, everyoneHere } from "./arrival.js";
import { Refusal } from "./client.js";
import { config, showSaving } from "./dom.js";
import { label, newDraft } from "./labelling.js";
import { rehearse } from "./rehearsal.js";
import { run } from "./steps.js";

const nameOf = (assignment) => `draft/${assignment.id}`;
// A dialogue is kept apart from its draft, which is written on each key and must fit even where the dialogue doesn't.
const dialogueName = (assignment) => `dialogue/${assignment.id}`;
const LARGEST_KEPT = 1_000_000;
const draftsOf = (client) => client.store.names("draft/").map((name) => client.store.get(name));
const warnOnLeaving = (event) => event.preventDefault();

function forget(client, assignment) {
  client.store.remove(nameOf(assignment));
  client.store.remove(dialogueName(assignment));
}

/** Sends a finished or skipped draft. One that is refused is kept, to start from if the dialogue comes again. */
async function deliver(client, draft, { goOn, trouble }) {
  const [name, path] = [nameOf(draft.assignment), `assignments/${draft.assignment.id}/`];
  const { answers, skip } = draft;
  try {
    const reply = await client.call(...(skip ? [`${path}skip/`, skip] : [path, { answers, continue: goOn }]), trouble);
    forget(client, draft.assignment);
    return reply;
  } catch (refusal) {
    if (refusal instanceof Refusal && refusal.status !== 401) client.store.set(name, { ...draft, state: "refused" });
    throw refusal;
  }
}

async function send(client, draft, goOn) {
  showSaving("saving");
  addEventListener("beforeunload", warnOnLeaving);
  let reply;
  try {
    return (reply = await deliver(client, draft, { goOn, trouble: "unsent" }));
  } finally {
    removeEventListener("beforeunload", warnOnLeaving);
    showSaving(reply?.saved && !config.rehearsal ? "saved" : "");
  }
}

async function complete(client, assignment, draft) {
  const keep = () => client.store.set(nameOf(draft.assignment), draft);
  const listening = new AbortController();
  // Of two tabs on one dialogue, the one left behind stops, or it would write its older draft over the newer.
  const overtaken = client.store.changedElsewhere(nameOf(draft.assignment), listening.signal).then(() => {
    throw new Refusal({ reason: "elsewhere" });
  });
  draft.skip = await Promise.race([label(assignment, draft, keep, listening.signal), overtaken]).finally(() => listening.abort());
  draft.state = "finished";
  keep();
  return send(client, draft, true);
}

function work(client, step) {
  const kept = client.store.get(nameOf(step.assignment));
  const isSmall = JSON.stringify(step.assignment).length < LARGEST_KEPT;
  if (isSmall) client.store.set(dialogueName(step.assignment), step.assignment);
  return complete(client, step.assignment, kept?.state === "open" ? kept : newDraft(step, kept));
}

/** Work that was begun is finished first, even if its lease has lapsed or the round has closed: it is still paid. */
async function resume(client) {
  for (const draft of draftsOf(client)) {
    if (draft.state === "finished") await send(client, draft, false);
  }
  let step = await client.call("next/");
  for (const draft of draftsOf(client)) {
    if (draft.state !== "open" || draft.assignment.id === step.assignment?.id) continue;
    const assignment = { ...draft.assignment, ...client.store.get(dialogueName(draft.assignment)) };
    if (!draft.answers.some((answer) => answer.labels || answer.comment)) forget(client, assignment);
    else if (assignment.turns) step = await complete(client, assignment, draft);
  }
  return step;
}

// What anyone left unsent in this browser goes out with their own token, whoever opens the link next.
for (const client of everyoneHere().filter((client) => client.hasJoined)) {
  for (const draft of draftsOf(client).filter((draft) => draft.state === "finished")) {
    deliver(client, draft, { goOn: false, trouble: null }).catch(() => {});
  }
}

const looksBack = config.looks_back && new URLSearchParams(location.search).has("answers");
const lookBack = async (client) => (await import("./corrections.js")).lookBack(client);
run({ begin: config.rehearsal ? rehearse : arrive, next: "next/", resume: looksBack ? lookBack : resume, work });
