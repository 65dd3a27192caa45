// How a category is shown, in a list and in a flow.
import { el, embedded, say } from "./dom.js";
import { bubble } from "./transcript.js";

export const scheme = embedded("scheme");
export const categories = new Map(scheme.categories.map((category) => [category.code, category]));
export const namesOf = (codes) => codes.map((code) => categories.get(code).name).join(say("comma"));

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
