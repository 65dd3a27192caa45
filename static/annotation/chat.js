// The page of a collection. A message stays in the browser until the server has stored it.
import { arrive } from "./arrival.js";
import { explain, say, show, showProgress, sleep, submitted } from "./dom.js";
import { isComposing } from "./keys.js";
import { run } from "./steps.js";
import { keepLastInView, scrollToLast, showTurns } from "./transcript.js";

class Room {
  #act = () => {}; // hands the worker's "send" or "leave" to the loop, while it waits for one
  #isLeaving = false;

  constructor(client, { assignment: chat, progress }) {
    Object.assign(this, { client, chat, path: `chats/${chat.id}/`, kept: `message/${chat.id}`, parts: show("chat") });
    const { form, message, remark, leave, leaveDialog, leaveNow } = this.parts;
    showProgress("work", progress);
    keepLastInView(this.parts.log);
    // The field has no maxLength, which would cut a paste without a word.
    const fits = () => {
      const length = [...message.value.trim()].length;
      remark.textContent = length > chat.longest ? `${say("bad_message")} (${length} / ${chat.longest})` : "";
      return length <= chat.longest;
    };
    message.value = client.store.get(this.kept)?.typed ?? "";
    fits();
    message.oninput = () => {
      this.#keep({ typed: message.value });
      fits();
    };
    message.onkeydown = (event) => {
      if (event.key !== "Enter" || event.shiftKey || isComposing(event)) return;
      event.preventDefault();
      form.requestSubmit();
    };
    form.onsubmit = (event) => {
      event.preventDefault();
      if (message.value.trim() && fits()) this.#act("send");
    };
    leave.onclick = () => leaveDialog.showModal();
    leaveNow.onclick = () => {
      this.#isLeaving = true;
      this.#act("leave");
    };
    message.focus();
  }

  async converse() {
    const { chat, client, parts } = this;
    while (chat.state === "active" || chat.state === "waiting") {
      const { unsent } = client.store.get(this.kept) ?? {};
      this.#draw(unsent);
      if (unsent) {
        await this.#deliver(unsent);
      } else if (this.#isLeaving) {
        Object.assign(chat, await client.call(`${this.path}leave/`));
      } else if (chat.state === "waiting") {
        await sleep(chat.ask_again_in);
        Object.assign(chat, await client.call(this.path));
      } else if ((await new Promise((act) => (this.#act = act))) === "send") {
        this.#keep({ unsent: { position: chat.turns.length, text: parts.message.value.trim() }, typed: "" });
        parts.message.value = parts.remark.textContent = "";
        parts.message.focus();
      }
    }
    await this.#end();
  }

  async #deliver(unsent) {
    const { chat, client, parts } = this;
    try {
      Object.assign(chat, await client.call(`${this.path}messages/`, unsent, "unsent"));
    } catch (refusal) {
      if (refusal.status !== 400) throw refusal;
      parts.remark.textContent = explain(refusal);
      parts.message.value = `${unsent.text} ${parts.message.value}`.trim();
      parts.log.replaceChildren();
      Object.assign(chat, await client.call(this.path));
    }
    this.#keep({ unsent: null, typed: parts.message.value });
  }

  #keep(fields) {
    this.client.store.set(this.kept, { ...this.client.store.get(this.kept), ...fields });
  }

  #draw(unsent) {
    const { chat, parts } = this;
    const isPending = unsent?.position === chat.turns.length;
    const turns = isPending ? [...chat.turns, { speaker: "user", text: unsent.text }] : chat.turns;
    const hasGrown = turns.length !== parts.log.children.length;
    showTurns(parts.log, turns);
    parts.log.lastChild?.classList.toggle("unsent", isPending);
    parts.log.lastChild?.previousSibling?.classList.remove("unsent");
    if (hasGrown) scrollToLast(parts.log);

    const sent = turns.filter((turn) => turn.speaker === "user").length;
    const mayWrite = chat.state === "active" && !unsent;
    const awaiting = chat.state === "waiting" && (chat.is_retrying ? "retrying" : "writing");
    const activity = awaiting || (mayWrite && !turns.length && "you-first");
    const text = activity ? say(activity) : "";
    if (parts.activity.textContent !== text) parts.activity.textContent = text; // or it is read out at each poll
    parts.room.dataset.state = unsent ? "sending" : chat.state;
    parts.send.disabled = !mayWrite;
    parts.position.textContent = say("message-of", { number: mayWrite ? sent + 1 : sent, total: chat.exchanges });
    Object.assign(parts.bar, { max: chat.exchanges, value: sent });
  }

  async #end() {
    const { chat, parts } = this;
    this.#draw(null);
    parts.outcome.textContent = say(`chat-${chat.state}`, { cause: chat.failure && say(`failure-${chat.failure}`) });
    parts.form.hidden = parts.tools.hidden = true;
    parts.ending.hidden = false;
    parts.goOn.focus();
    scrollToLast(parts.log);
    await submitted(parts.ending);
    this.client.store.remove(this.kept);
  }
}

async function work(client, step) {
  client.store.set("chat", step);
  await new Room(client, step).converse();
  client.store.remove("chat");
}

/** A chat that ended while the page was away is shown once more, so that the worker learns how it ended. */
async function resume(client) {
  const last = client.store.get("chat");
  const chat = last && (await client.call(`chats/${last.assignment.id}/`).catch(() => null));
  if (!chat || chat.state === "active" || chat.state === "waiting") return;
  await work(client, { ...last, assignment: { ...last.assignment, ...chat } });
}

run({ begin: arrive, next: "chats/next/", resume, work });
