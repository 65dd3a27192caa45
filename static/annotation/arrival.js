// Finding out who is at the keyboard, and joining as them.
import { Client, randomSecret, Refusal } from "./client.js";
import { config, explain, show, submitted } from "./dom.js";
import { Store } from "./store.js";

// A reload goes straight on. A new tab asks first, since it may be the next person at a shared computer.
const thisTab = new Store("sessionStorage", config.code);
const thisBrowser = new Store("localStorage", config.code);

export const everyoneHere = () => (thisBrowser.get("people") ?? []).map((who) => new Client(who));

export function changeWorker() {
  thisTab.remove("who");
  location.reload();
}

function remember(who) {
  thisTab.set("who", who);
  thisBrowser.set("people", [...(thisBrowser.get("people") ?? []).filter((other) => other !== who), who]);
  return new Client(who);
}

/** Resolves with the client of a worker who has joined and seen the instructions. */
export async function arrive() {
  const known = thisTab.get("who");
  if (config.link === "link") {
    return known && new Client(known).hasJoined ? new Client(known) : arriveByLink();
  }
  const query = new URLSearchParams(location.search);
  const given = (name) => query.get(name) ?? "";
  const client = remember(config.link === "prolific" ? given("PROLIFIC_PID") || known || "" : "invited");
  if (query.has("PROLIFIC_PID") || !client.hasJoined) {
    // At once, since Prolific's signature soon expires.
    await client.join({
      worker: given("PROLIFIC_PID"),
      study: given("STUDY_ID"),
      session: given("SESSION_ID"),
      prolific_token: given("prolific_token"),
    });
  }
  if (!client.store.get("welcomed")) await submitted(show("welcome").form);
  client.store.set("welcomed", true);
  return client;
}

async function arriveByLink() {
  const { form, error, someoneElse } = show("welcome");
  const last = thisBrowser.get("people")?.at(-1);
  if (someoneElse) someoneElse.hidden = !last;
  for (;;) {
    const choice = await submitted(form);
    const worker = form.elements.worker?.value.normalize("NFKC").trim();
    const client = remember(worker ?? (choice === "new" || !last ? randomSecret() : last));
    try {
      await client.join({ worker });
      return client;
    } catch (refusal) {
      if (!(refusal instanceof Refusal)) throw refusal;
      error.textContent = explain(refusal);
    }
  }
}
