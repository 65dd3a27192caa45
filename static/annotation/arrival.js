// Finding out who is at the keyboard, and joining as them.
import { Client, randomSecret, Refusal } from "./client.js";
import { config, explain, show, submitted } from "./dom.js";
import { Store } from "./store.js";

const PROLIFIC_QUERY = { worker: "PROLIFIC_PID", study: "STUDY_ID", session: "SESSION_ID", prolific_token: "prolific_token" };
const thisTab = new Store("sessionStorage", config.code);
const thisBrowser = new Store("localStorage", config.code);

// Only a reload goes straight on. A new tab, or Back, may be the next person at a shared computer.
const how = document.wasDiscarded ? "reload" : performance.getEntriesByType("navigation")[0]?.type;
if (how !== "reload") thisTab.remove("who");
addEventListener("pageshow", ({ persisted }) => persisted && changeWorker());

export const everyoneHere = () => (thisBrowser.get("people") ?? []).map((who) => new Client(who));

function changeWorker() {
  thisTab.remove("who");
  location.reload();
}

/** Leaves nothing here that would show the next person this one's code or drafts. */
export function leaveBrowser() {
  const who = thisTab.get("who");
  const { store } = new Client(who);
  for (const name of store.names("")) store.remove(name);
  thisBrowser.set("people", othersThan(who));
  thisBrowser.set("vacated", true);
  changeWorker();
}

const othersThan = (who) => (thisBrowser.get("people") ?? []).filter((other) => other !== who);

function remember(who) {
  thisTab.set("who", who);
  thisBrowser.set("people", [...othersThan(who), who]);
  thisBrowser.remove("vacated");
  return new Client(who);
}

/** Resolves with the client of a worker who has joined and seen the instructions. */
export async function arrive() {
  const known = thisTab.get("who") && new Client(thisTab.get("who"));
  if (config.link === "link") return known?.hasJoined ? known : arriveByLink();
  const client = await (config.link === "prolific" ? arriveFromProlific(known) : arriveInvited());
  if (!client.store.get("welcomed")) await submitted(show("welcome").form);
  client.store.set("welcomed", true);
  return client;
}

async function arriveInvited() {
  const client = remember("invited");
  if (!client.hasJoined) await client.join({});
  return client;
}

async function arriveFromProlific(known) {
  const query = new URLSearchParams(location.search);
  // The ids must not stay in the history, where Back would bring them to the next person.
  const dropIds = () => history.replaceState(null, "", location.pathname);
  if (how === "back_forward" || !query.has("PROLIFIC_PID")) {
    dropIds();
    if (known?.hasJoined) return known;
    throw new Refusal({ reason: "bad_arrival" });
  }
  const arrival = Object.fromEntries(Object.entries(PROLIFIC_QUERY).map(([key, name]) => [key, query.get(name) ?? ""]));
  try {
    // At once, since Prolific's signature soon expires. One person is the same in every study that leads here.
    await new Client(arrival.worker).join(arrival, new Store("localStorage", `prolific/${encodeURIComponent(arrival.worker)}`));
  } finally {
    dropIds();
  }
  return remember(arrival.worker);
}

async function arriveByLink() {
  const { form, error, someoneElse } = show("welcome");
  const last = thisBrowser.get("vacated") ? null : thisBrowser.get("people")?.at(-1);
  if (someoneElse) someoneElse.hidden = !last;
  for (;;) {
    const choice = await submitted(form);
    const worker = form.elements.worker?.value.normalize("NFKC").trim();
    const client = remember(worker === undefined ? (choice === "new" || !last ? randomSecret() : last) : asKnownHere(worker));
    try {
      await client.join({ worker });
      return client;
    } catch (refusal) {
      if (!(refusal instanceof Refusal)) throw refusal;
      error.textContent = explain(refusal);
    }
  }
}

/** Case makes no difference to an id, so a worker who types theirs another way keeps their drafts and their code. */
function asKnownHere(typed) {
  const people = thisBrowser.get("people") ?? [];
  return people.find((who) => who === typed) ?? people.find((who) => who.toLowerCase() === typed.toLowerCase()) ?? typed;
}
