// Keyboard shortcuts, and the help dialog that lists them.
import { frame } from "./dom.js";
import { preferences } from "./store.js";

// Not c, d and m, which are commands, nor y and n, which answer a flow's question.
const SINGLE_KEYS = "1234567890qwertuiopasfghjklzxvb";
let screenKeys = { screen: null };

/** One key for each of `count` choices, or numbers of equal length where there are too many for that. */
export function keysFor(count) {
  const number = (n) => String(n + 1).padStart(String(count).length, "0");
  return Array.from({ length: count }, (_, n) => (count <= SINGLE_KEYS.length ? SINGLE_KEYS[n] : number(n)));
}

/** Returns a function that takes key presses, and runs the action whose keys they spell. It is true if it used one. */
export function typist(actions) {
  let typed = "";
  return (key) => {
    const action = actions.get(typed + key);
    typed = !action && [...actions.keys()].some((keys) => keys.startsWith(typed + key)) ? typed + key : "";
    action?.();
    return Boolean(action || typed);
  };
}

/** Gives `handle` each key while the present screen is shown. It returns true for a key that it used. */
export function useKeys(handle) {
  screenKeys = { screen: frame.main.firstElementChild, handle };
}

// Safari ends the composition before the keydown of the Enter that confirms it, but still gives it the code 229.
export const isComposing = (event) => event.isComposing || event.keyCode === 229;

document.addEventListener("keydown", (event) => {
  const inText = event.target.matches("textarea, select, input:not([type=checkbox], [type=radio])");
  if (inText || isComposing(event) || event.ctrlKey || event.metaKey || event.altKey) return;
  const key = event.key.normalize("NFKC").toLowerCase();
  const presses = (key === "enter" || key === " ") && event.target.matches("button, a, summary");
  if (event.repeat) {
    if (presses) event.preventDefault(); // a held Enter would press the button again and again
    return;
  }
  if (presses || (key.length === 1 && !frame.shortcuts.checked)) return;
  const dialog = document.querySelector("dialog[open]");
  if ((key === "m" || key === "?") && (!dialog || dialog === frame.help)) {
    if (dialog) dialog.close();
    else frame.help.showModal();
  } else if (!dialog && screenKeys.screen?.isConnected && screenKeys.handle(key)) event.preventDefault();
});

document.addEventListener("click", (event) => {
  if (event.target.closest("[data-opens-help]")) frame.help.showModal();
  if (event.target.closest("[data-closes]")) event.target.closest("dialog").close();
  if (event.target.closest("[data-prints]")) print();
});

frame.shortcuts.checked = preferences.get("shortcuts") ?? true;
frame.shortcuts.onchange = () => preferences.set("shortcuts", frame.shortcuts.checked);
