// The chat view, for labelling and for chatting.
import { el, say } from "./dom.js";

export function bubble({ speaker, text, tool }) {
  return el(
    "div",
    { className: `turn ${tool ? "tool" : speaker}` },
    el("span", { className: "speaker" }, say(tool ? "tool" : speaker)),
    el("p", { className: text.trim() ? "text" : "text empty", dir: "auto" }, text.trim() ? text : say("empty")),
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

/** Scrolls to the last turn: to its end, or to its start if it doesn't fit. */
export function scrollToLast(log) {
  log.scrollTop = Math.min(log.scrollHeight, (log.lastChild?.offsetTop ?? 0) - 8);
}
