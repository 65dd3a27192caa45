// The worker API, for one worker. A call that doesn't get through is repeated until it does.
import { config, showSaving, sleep } from "./dom.js";
import { Store } from "./store.js";

const TIMEOUT_SECONDS = 20;
const LONGEST_PAUSE = 10;

/** The server's considered "no", which repeating won't change. */
export class Refusal extends Error {
  constructor({ detail, reason }, status) {
    super(detail);
    Object.assign(this, { reason, status });
  }
}

async function attempt(path, body, token) {
  try {
    const response = await fetch(config.api + path, {
      method: "POST",
      headers: { "Content-Type": "application/json", ...(token && { Authorization: `Bearer ${token}` }) },
      body: JSON.stringify(body, (_, value) => value?.toWellFormed?.() ?? value),
      signal: AbortSignal.timeout(TIMEOUT_SECONDS * 1000),
    });
    return { status: response.status, wait: Number(response.headers.get("Retry-After")), data: await response.json() };
  } catch {
    return {}; // no answer, or one that isn't Hatan's, such as a proxy's error page
  }
}

async function post(path, body, token, report) {
  for (let pause = 0.5; ; pause = Math.min(pause * 2, LONGEST_PAUSE)) {
    const { status, wait, data } = await attempt(path, body, token);
    if (status === 200) return data;
    if ([400, 401, 404].includes(status) && data?.detail) throw new Refusal(data, status);
    report();
    const online = new Promise((resolve) => addEventListener("online", resolve, { once: true }));
    await Promise.race([sleep(wait || pause * (0.75 + Math.random() / 2)), online]);
  }
}

export function randomSecret() {
  return [...crypto.getRandomValues(new Uint8Array(16))].map((byte) => byte.toString(16).padStart(2, "0")).join("");
}

function secretIn(store, name) {
  if (!store.get(name)) store.set(name, randomSecret());
  return store.get(name);
}

const site = new Store("localStorage", "site");

export class Client {
  /** `who` tells apart the people who use one link in one browser. Each has their own token and drafts. */
  constructor(who) {
    this.store = new Store("localStorage", `${config.code}/${encodeURIComponent(who)}`);
  }

  get hasJoined() {
    return Boolean(this.store.get("token"));
  }

  /** `home` is where this person's secret is kept, if other links are to know them by it too. */
  async join(arrival, home = this.store) {
    const device = this.store.get("device") ?? secretIn(home, "device");
    const { token } = await this.call("join/", { ...arrival, code: config.code, device, browser: secretIn(site, "browser") });
    this.store.set("token", token);
  }

  /** `trouble` is what the page shows while the call doesn't get through: a state of `showSaving`, or null for nothing. */
  async call(path, body = {}, trouble = "offline") {
    let wasShown = false;
    try {
      return await post(path, body, this.store.get("token"), () => trouble && ((wasShown = true), showSaving(trouble)));
    } catch (refusal) {
      if (refusal.status === 401) this.store.remove("token");
      throw refusal;
    } finally {
      if (wasShown) showSaving("");
    }
  }
}
