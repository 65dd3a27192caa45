// The board's requests. Those in the queue go one at a time, so changes are made in the order of the keys.
const board = document.getElementById("board");
let last = Promise.resolve();
let pending = 0;

export const isBusy = () => pending > 0;

export function say(message, isError = false) {
  const line = document.getElementById("said");
  line.textContent = message;
  line.classList.toggle("error", isError);
}

/** Gives whether the work succeeded. A failure is shown. */
export function queue(work) {
  pending += 1;
  board.setAttribute("aria-busy", true);
  last = last
    .then(work)
    .then(
      () => true,
      (error) => (say(error.message, true), false),
    )
    .finally(() => board.setAttribute("aria-busy", --pending > 0));
  return last;
}

async function request(url, options) {
  const reply = await fetch(url, { redirect: "manual", ...options }).catch(() => {
    throw new Error("Hatan can't be reached, so that was not done.");
  });
  if (reply.ok) return reply;
  if (reply.type === "opaqueredirect" || reply.status === 403) throw new Error("You are signed out. Reload the page.");
  const refusal = await reply.json().catch(() => null);
  throw new Error(refusal?.detail ?? `That failed with status ${reply.status}. Reload the page.`);
}

export async function fetchPart(url) {
  return (await request(url, { headers: { "X-Part": "1" } })).text();
}

/** Gives {message, group, sidebar}. */
export async function send(change, body) {
  const headers = { "Content-Type": "application/json", "X-CSRFToken": board.dataset.token };
  return (await request(`${board.dataset.url}change/${change}/`, { method: "POST", headers, body: JSON.stringify(body) })).json();
}
