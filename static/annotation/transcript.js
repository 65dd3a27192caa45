// The chat view, for labelling and for chatting.
import { el, say } from "./dom.js";

export const LONG_TEXT = 400; // a prompt or an instruction that is longer starts folded

/** `html` comes from corpus/display.py, which leaves markup in the text as text. */
export function prose(text, html) {
  const form = html ? { className: "markdown", innerHTML: html } : { className: "plain", textContent: text };
  return el("div", { ...form, dir: "auto" });
}

const fold = (title, content, open = false) => el("details", { className: "fold", open }, el("summary", {}, ...title), content);
const result = (name, text, html) =>
  fold(
    [say("result"), name && " ", name && el("code", {}, name)],
    el("pre", { tabIndex: 0, ...(html ? { innerHTML: html } : { textContent: text || say("empty") }) }),
  );

function call({ name, arguments: given, result: answer }) {
  const rows = Object.entries(given).flatMap(([key, value]) => [el("dt", {}, key), el("dd", {}, value)]);
  return el(
    "div",
    { className: "call" },
    el("p", {}, say("call"), " ", el("code", {}, name)),
    rows.length && el("dl", {}, ...rows),
    answer !== undefined && result("", answer),
  );
}

export function bubble({ speaker, kind, text, html, calls = [], name, reasoning }) {
  if (kind === "result") return el("div", { className: "turn aside" }, result(name, text, html));
  if (kind === "instruction") {
    return el("div", { className: "turn aside" }, fold([say("instruction")], prose(text, html), text.length <= LONG_TEXT));
  }
  const words = text.trim() ? prose(text, html) : !calls.length && el("i", { className: "empty" }, say("empty"));
  return el(
    "div",
    { className: `turn ${speaker}` },
    el("span", { className: "speaker" }, say(speaker)),
    reasoning && fold([say("reasoning")], prose(reasoning)),
    el("div", { className: "text" }, words, ...calls.map(call)),
  );
}

/** Shows exactly `turns`. Those that are there already stay, so a screen reader reads only the new ones. */
export function showTurns(log, turns) {
  while (log.children.length > turns.length) log.lastChild.remove();
  for (const turn of turns.slice(log.children.length)) log.append(bubble(turn));
}

/** A phone's keyboard, a banner or a turn of the screen would otherwise push the last turn out of view. */
export function keepLastInView(log) {
  new ResizeObserver(() => scrollToLast(log)).observe(log);
}

/** Scrolls to the last turn: to its end, or if it is long, to its start and a glimpse of the turn before. */
export function scrollToLast(log) {
  const { offsetTop = 0, offsetHeight = 0 } = log.lastChild ?? {};
  log.scrollTop = offsetTop - (offsetHeight > Math.max(200, log.clientHeight / 2) ? log.clientHeight / 5 : 8);
}
