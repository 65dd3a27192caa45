// How a category is shown, in a list and in a flow, and what makes an answer.
import { el, embedded, say } from "./dom.js";
import { bubble } from "./transcript.js";

export const scheme = embedded("scheme");
export const categories = new Map(scheme.categories.map((category) => [category.code, category]));
export const namesOf = (codes) => codes.map((code) => categories.get(code).name).join(say("comma"));

export const needsNote = ({ labels }) =>
  Boolean(scheme.notes_only ? scheme.all_broke_down : labels?.some((code) => scheme.needing_notes.includes(code)));

/** A turn of a round that takes only notes gets its empty `labels` when the worker moves on from it. */
export const isComplete = (answer) =>
  Boolean((scheme.notes_only ? answer.labels : answer.labels?.length) && (answer.comment?.trim() || !needsNote(answer)));

/** An answer in a few words, in the colour of its rank where the labels are ordered. */
export function chip(tag, { labels, comment }) {
  const note = comment?.trim() ? `✎ ${comment.trim()}` : say("no-note");
  const text = scheme.notes_only ? note : namesOf(labels) + (comment ? " ✎" : "");
  const element = el(tag, { className: "chip" }, text);
  if (scheme.ordered) element.dataset.rank = scheme.categories.findIndex(({ code }) => code === labels[0]);
  return element;
}

export function kbd(key) {
  return el("kbd", { ariaHidden: "true" }, key.toUpperCase());
}

export function meaning({ definition, example }) {
  const turns = example && el("div", { className: "example" }, ...example.turns.map(bubble));
  const note = example?.note && el("p", { className: "muted" }, example.note);
  return [definition && el("p", { className: "definition" }, definition), turns, note];
}

/** Keeps the guide on the category that `element` stands for, while it is pointed at or focused. */
export function guideOnHover(element, guide, code) {
  element.onpointerenter = () => showInGuide(guide, code);
  element.addEventListener("focusin", element.onpointerenter);
}

export function showInGuide(guide, ...codes) {
  const title = ({ code, name }) => el("h2", {}, el("span", { className: "code" }, code), name);
  const shown = codes.map((code) => categories.get(code)).filter(Boolean);
  guide.replaceChildren(...shown.flatMap((category) => [title(category), ...meaning(category)]).filter(Boolean));
}
