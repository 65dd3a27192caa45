// The page's frame. Screens and words come from the templates, already translated. Users' text only ever becomes text nodes.
export const embedded = (id) => JSON.parse(document.getElementById(id).textContent);
export const config = embedded("config");
export const sleep = (seconds) => new Promise((resolve) => setTimeout(resolve, seconds * 1000));

export function el(tag, properties = {}, ...children) {
  const element = Object.assign(document.createElement(tag), properties);
  element.append(...children.filter(Boolean));
  return element;
}

export function say(word, values = {}) {
  const text = document.querySelector(`[data-word="${word}"]`).textContent;
  return text.replace(/\{(\w+)\}/g, (_, name) => values[name]);
}

/** A refusal in the worker's language, where the page knows its reason. */
export function explain({ reason, message }) {
  return document.querySelector(`[data-word="${reason}"]`) ? say(reason) : `${say("refused")} (${message})`;
}

/** The elements under `root` by their data-part names. */
function partsOf(root) {
  return Object.fromEntries([...root.querySelectorAll("[data-part]")].map((part) => [part.dataset.part, part]));
}

export const frame = partsOf(document.body);

/** Replaces the screen, moves the focus to its heading, and returns its parts. */
export function show(name) {
  frame.main.replaceChildren(document.getElementById(`screen-${name}`).content.cloneNode(true));
  frame.main.dataset.screen = name;
  frame.main.scrollTop = 0;
  frame.main.querySelector("h1").focus({ preventScroll: true });
  frame.progress.textContent = "";
  return partsOf(frame.main);
}

/** For screen readers only. */
export function announce(text) {
  frame.announcer.textContent = text;
}

/** `state` is "saving", "saved", "unsent", "offline", or "" for none. */
export function showSaving(state) {
  frame.saving.dataset.state = state;
  frame.saving.textContent = state && say(state);
}

export function showProgress(kind, { done, total }) {
  const counted = say(total ? "dialogue-of" : "dialogue", { number: done + 1, total });
  frame.progress.textContent = kind === "work" ? counted : say(kind);
}

export function submitted(form) {
  return new Promise((resolve) => {
    form.onsubmit = (event) => {
      event.preventDefault();
      resolve(event.submitter?.value);
    };
  });
}
