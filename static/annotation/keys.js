// Keyboard shortcuts, the help dialog that lists them, and keeping a double tap from doing two things.
import { frame } from "./dom.js";
import { preferences } from "./store.js";

// Not c, d and m, which are commands, nor y and n, which answer a flow's question.
const SINGLE_KEYS = "1234567890qwertuiopasfghjklzxvb";
const SCROLLS = { arrowup: -0.2, arrowdown: 0.2, pageup: -0.85, pagedown: 0.85 }; // in heights of the view
const DOUBLE_TAP_MILLISECONDS = 400;
let lastTap = -Infinity;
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

/** Gives `handle` each key while the present screen is shown. It returns true for a key that it used. ↑ and ↓ scroll `log`. */
export function useKeys(handle, log) {
  screenKeys = { screen: frame.main.firstElementChild, handle, log };
}

// Safari ends the composition before the keydown of the Enter that confirms it, but still gives it the code 229.
export const isComposing = (event) => event.isComposing || event.keyCode === 229;

document.addEventListener("keydown", (event) => {
  const inText = event.target.matches("textarea, select, input:not([type=checkbox], [type=radio])");
  if (inText || isComposing(event) || event.ctrlKey || event.metaKey || event.altKey) return;
  const key = event.key.normalize("NFKC").toLowerCase();
  const presses = (key === "enter" || key === " ") && event.target.matches("button, a, summary");
  const { log } = screenKeys;
  if (key in SCROLLS && log?.isConnected && !event.target.closest("dialog, [tabindex='0']")) {
    event.preventDefault();
    return log.scrollBy(0, SCROLLS[key] * log.clientHeight);
  }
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

// A button puts the next turn or step under the finger, so the second half of a double tap would answer it unread.
// The stylesheet keeps taps off the controls meanwhile, and the times catch one that a slow phone delivers late.
document.addEventListener(
  "click",
  (event) => {
    if (!event.detail) return; // the keyboard's
    if (event.timeStamp - lastTap < DOUBLE_TAP_MILLISECONDS && event.target.closest("button, label")) {
      event.preventDefault();
      event.stopPropagation();
    } else if (event.target.closest("button")) {
      lastTap = event.timeStamp;
      document.body.classList.add("just-tapped");
      setTimeout(() => document.body.classList.remove("just-tapped"), DOUBLE_TAP_MILLISECONDS);
    }
  },
  { capture: true },
);

// A clicked button or fold doesn't take the focus, or Enter would press it again instead of moving on.
// Nor does a second tap take it out of the note that the first one opened.
document.addEventListener("mousedown", (event) => {
  const isSecond = event.timeStamp - lastTap < DOUBLE_TAP_MILLISECONDS;
  if (isSecond || event.target.closest(":is(.desk, .top) :is(button, summary)")) event.preventDefault();
});

document.addEventListener("click", (event) => {
  if (event.target.closest("[data-opens-help]")) frame.help.showModal();
  if (event.target.closest("[data-closes]")) event.target.closest("dialog").close();
  if (event.target.closest("[data-prints]")) print();
});

frame.shortcuts.checked = preferences.get("shortcuts") ?? true;
frame.shortcuts.onchange = () => preferences.set("shortcuts", frame.shortcuts.checked);
