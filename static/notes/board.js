// The grouping board: what its keys, buttons and drags do.
import { idOf, NoteList } from "./note-list.js";
import { isComposing, pick } from "./picker.js";
import { fetchPart, isBusy, queue, say, send } from "./server.js";

const board = document.getElementById("board");
const find = (selector) => board.querySelector(selector);
const canChange = "token" in board.dataset;
let list; // undefined on the overview and where there are no notes
let lastPlaced; // undo returns to it
let redraws = 0; // those that are asked for and not yet drawn
const heldKeys = [];

const here = () => find("#pane").dataset.place;
const thisGroup = () => groups().find((group) => group.id === Number(find("#pane").dataset.group));
const seen = () => Number(find("#sidebar").dataset.revision);

function groups() {
  return [...board.querySelectorAll("#sidebar [data-group]")].map((link) => ({
    id: Number(link.dataset.group),
    key: link.dataset.key,
    title: link.querySelector(".group-title").textContent,
    isNamed: !link.querySelector(".unnamed"),
    words: link.dataset.words,
  }));
}

// Drawing

function setUp(startAt) {
  list = find("#notes") ? new NoteList(find("#notes"), { startAt, onChange: showSelection }) : undefined;
  markPlace();
  focusNotes();
}

function focusNotes() {
  (list?.element ?? find("#pane")).focus({ preventScroll: true });
}

function markPlace() {
  const link = find(`#sidebar [data-place="${here()}"]`);
  link?.setAttribute("aria-current", "page");
  link?.scrollIntoView({ block: "nearest" });
}

function showSelection({ selected, chosen, element }) {
  if (!canChange || !element.isConnected) return;
  find("#selected").firstChild.textContent = selected.size ? `Deselect ${selected.size.toLocaleString("en")} ` : "Select all ";
  const placed = [...element.querySelectorAll("[data-placed]")].map(idOf);
  find("[data-do=release]").hidden = !placed.some((id) => chosen.includes(id));
}

async function draw(query = location.search, startAt = undefined) {
  const html = await fetchPart(board.dataset.url + query);
  const scrolled = find("#sidebar .groups").scrollTop;
  if (query !== location.search) history.pushState(null, "", board.dataset.url + query);
  document.querySelector("[data-job]:has([data-state=failed])")?.remove(); // it has been seen, and takes room
  board.innerHTML = html;
  find("#sidebar .groups").scrollTop = scrolled;
  setUp(startAt);
}

/** Keys that are pressed meanwhile are meant for what is about to be drawn, so they wait for it. */
function redrawing(work) {
  redraws += 1;
  return queue(work).then(() => {
    redraws -= 1;
    while (heldKeys.length && !redraws) {
      press(heldKeys.shift());
      if (document.activeElement.matches("input, textarea")) heldKeys.length = 0; // the rest was text
    }
  });
}

const go = (query) => redrawing(() => draw(query === "?" ? "" : query));

// Changes

/** For a change that the list already shows. Where it is refused, the list is drawn again as it really is. */
function changeInPlace(change, body) {
  return queue(async () => {
    try {
      const done = await send(change, body);
      const scrolled = find("#sidebar .groups").scrollTop;
      find("#sidebar").outerHTML = done.sidebar;
      find("#sidebar .groups").scrollTop = scrolled;
      markPlace();
      say(done.message);
    } catch (error) {
      if (!body.notes) throw error;
      list?.mark(body.notes, { text: "Not saved", isPlaced: false, hasLeft: false });
      await draw(location.search, body.notes[0]);
      throw error;
    }
  });
}

function changeAndDraw(change, body, { opensGroup = false, startAt = undefined } = {}) {
  return redrawing(async () => {
    let done;
    try {
      done = await send(change, change === "place" ? body : { ...body, seen: seen() });
      say(done.message);
    } finally {
      await draw(done && opensGroup ? `?group=${done.group}` : location.search, startAt);
    }
  });
}

function place(notes, group) {
  const hasLeft = Boolean(thisGroup()) && thisGroup().id !== group.id;
  const mark = { text: `Placed in ${group.title}`, isPlaced: true, home: group.id, hasLeft };
  list.mark(notes, mark);
  lastPlaced = notes[0];
  changeInPlace("place", group.id ? { notes, group: group.id } : { notes, name: group.title });
  // The next key may name the new group by its number.
  if (!group.id) redrawing(() => list?.mark(notes, { ...mark, home: groups().find((it) => it.title === group.title)?.id }));
  if (here() === "suggestions" && !find("#notes > :not([data-placed])")) go(location.search);
  else if (notes.includes(idOf(list.current))) list.step(1);
}

function keep() {
  const byHome = Map.groupBy(list.chosen, (id) => Number(list.row(id)?.dataset.home || thisGroup()?.id));
  const homes = [...byHome].map(([id, notes]) => [notes, groups().find((group) => group.id === id)]);
  if (homes.some(([, group]) => !group)) return say("Choose a group, with M or its number.", true);
  for (const [notes, group] of homes) place(notes, group);
}

function merge(group, into) {
  if (group.id !== into.id) changeAndDraw("merge", { groups: [group.id], into: into.id }, { opensGroup: here() !== "overview" });
}

function stepThroughPlaces(by) {
  const links = [...board.querySelectorAll("#sidebar a")];
  const link = links[links.findIndex((it) => it.dataset.place === here()) + by];
  if (link) go(link.getAttribute("href"));
}

const onNotes = (action) => () => list && action();
const onGroup = (action) => () => thisGroup() && action(thisGroup());
const READING = {
  down: onNotes(() => list.step(1)),
  up: onNotes(() => list.step(-1)),
  next: () => stepThroughPlaces(1),
  previous: () => stepThroughPlaces(-1),
  search: () => (find("[name=search]") ? find("[name=search]").select() : go("?show=all").then(() => find("[name=search]")?.select())),
  help: () => document.getElementById("keys").showModal(),
};
const CHANGING = {
  selectDown: onNotes(() => list.step(1, true)),
  selectUp: onNotes(() => list.step(-1, true)),
  toggle: onNotes(() => list.toggle()),
  all: onNotes(() => list.select(list.ids, !list.selected.size)),
  none: onNotes(() => list.select(list.ids, false)),
  keep: onNotes(keep),
  move: onNotes(() => {
    const notes = list.chosen;
    const question = `Place ${notes.length > 1 ? `${notes.length.toLocaleString("en")} notes` : "the note"} in`;
    pick(question, groups(), { allowsNew: true }, (group) => place(notes, group));
  }),
  release: onNotes(() => {
    const notes = list.chosen;
    list.mark(notes, { text: "", isPlaced: false });
    changeInPlace("release", { notes });
  }),
  rename: () => find("input[name=name]")?.select(),
  define: () => find("[name=definition]")?.focus(),
  merge: onGroup((group) => {
    const others = groups().filter((it) => it.id !== group.id);
    pick(`Merge “${group.title}” into`, others, { allowsNew: false }, (into) => merge(group, into));
  }),
  split: onGroup((group) => changeAndDraw("split", { group: group.id }, { opensGroup: true })),
  dissolve: onGroup((group) => changeAndDraw("dissolve", { group: group.id })),
  add: () => pick("New group", [], { allowsNew: true }, ({ title }) => changeInPlace("place", { notes: [], name: title })),
  follow: () => changeAndDraw("follow", {}),
  undo: () => changeAndDraw("undo", {}, { startAt: lastPlaced }),
  redo: () => changeAndDraw("redo", {}, { startAt: lastPlaced }),
};
const ACTIONS = canChange ? { ...READING, ...CHANGING } : READING;

// Keys

const KEYS = {
  ArrowDown: "down", j: "down", ArrowUp: "up", k: "up", ArrowRight: "next", l: "next", ArrowLeft: "previous", h: "previous",
  "Shift+ArrowDown": "selectDown", "Shift+j": "selectDown", "Shift+ArrowUp": "selectUp", "Shift+k": "selectUp",
  " ": "toggle", x: "toggle", a: "all", Escape: "none", Enter: "keep", m: "move", p: "release",
  r: "rename", d: "define", g: "merge", s: "split", n: "add", "/": "search", "?": "help",
  u: "undo", "Ctrl+z": "undo", "Shift+u": "redo", "Ctrl+Shift+z": "redo",
};
const REPEATING = ["down", "up", "selectDown", "selectUp"];

function nameOf(event) {
  // Some layouts need Shift for a digit or a sign.
  const isShifted = event.shiftKey && /^([a-z]|Arrow.*)$/i.test(event.key);
  const key = event.key.length === 1 ? event.key.toLowerCase() : event.key;
  return `${event.ctrlKey || event.metaKey ? "Ctrl+" : ""}${isShifted ? "Shift+" : ""}${key}`;
}

function press(key) {
  const group = groups().find((it) => it.key === key);
  if (!group) ACTIONS[KEYS[key]]?.();
  else if (list && canChange) place(list.chosen, group);
  else go(`?group=${group.id}`);
}

function typeInField(event) {
  const field = event.target;
  if (!field.matches("#pane :is([name=name], [name=definition], [name=search])")) return;
  if (event.key === "Escape") field.value = field.defaultValue;
  else if (event.key !== "Enter" || event.shiftKey || field.name === "search") return;
  event.preventDefault();
  focusNotes();
}

document.addEventListener("keydown", (event) => {
  if (!event.key || isComposing(event) || event.altKey || document.querySelector("dialog[open]")) return;
  if (event.target.matches("input:not([type=checkbox]), textarea, select")) return typeInField(event);
  const key = nameOf(event);
  if (!(KEYS[key] in ACTIONS) && !/^\d$/.test(key)) return;
  if (["Enter", " "].includes(key) && event.target.matches("a, button, input, summary")) return;
  const scrolls = ["ArrowDown", "ArrowUp", " "].includes(key) && ((!list && !redraws) || event.target.id === "turn");
  if (scrolls) return;
  event.preventDefault();
  if (event.repeat && !REPEATING.includes(KEYS[key])) return;
  if (redraws) heldKeys.push(key);
  else press(key);
});

// The mouse and the forms

document.addEventListener("click", (event) => {
  const button = event.target.closest("button[data-do]");
  const link = event.target.closest('#board a[href^="?"]');
  if (button) {
    // A double click on Split or Undo means it once. Clicks on Keep come quickly, and each counts.
    if (redraws || (event.detail > 1 && !["keep", "undo", "redo"].includes(button.dataset.do))) return;
    focusNotes();
    ACTIONS[button.dataset.do]();
  } else if (link && !event.ctrlKey && !event.metaKey && !event.shiftKey) {
    event.preventDefault();
    go(link.getAttribute("href"));
  }
});

board.addEventListener("change", ({ target: field }) => {
  if (field.name === "least") field.form.requestSubmit();
  if (field.name === "grain") changeAndDraw("regroup", { grain: Number(field.value) }).then(() => find("[name=grain]")?.focus());
});

board.addEventListener("focusout", ({ target: field }) => {
  if (!["name", "definition"].includes(field.name) || field.value === field.defaultValue) return;
  const { value } = field;
  const body = { group: Number(field.closest("#pane").dataset.group), [field.name]: value };
  changeInPlace("describe", body).then((isSaved) => {
    if (!isSaved) return;
    field.defaultValue = value;
    field.parentElement.querySelector(".badge")?.remove();
  });
});

board.addEventListener("submit", (event) => {
  if (!event.target.matches("[role=search]")) return;
  event.preventDefault();
  go(`?${new URLSearchParams([...new FormData(event.target)].filter(([, value]) => value))}`);
});

let dropOn; // what to do with the group on which the drag ends
const groupUnder = (event) => dropOn && event.target.closest?.("a[data-group]");
const groupOf = (link) => groups().find((group) => group.id === Number(link.dataset.group));

board.addEventListener("dragstart", (event) => {
  const [row, link] = ["[data-note]", "a[data-group]"].map((selector) => event.target.closest?.(selector));
  if (!canChange || redraws) return;
  if (row) dropOn = (group) => place(list.selected.has(idOf(row)) ? list.chosen : [idOf(row)], group);
  if (link) dropOn = (group) => merge(groupOf(link), group);
});
board.addEventListener("dragover", (event) => {
  find(".drop-here")?.classList.remove("drop-here");
  groupUnder(event)?.classList.add("drop-here");
  if (groupUnder(event)) event.preventDefault();
});
board.addEventListener("drop", (event) => {
  if (!groupUnder(event)) return;
  event.preventDefault();
  dropOn(groupOf(groupUnder(event)));
  dropOn = undefined;
});
board.addEventListener("dragend", () => {
  dropOn = undefined;
  find(".drop-here")?.classList.remove("drop-here");
});

addEventListener("popstate", () => go(location.search));
addEventListener("beforeunload", (event) => {
  const field = document.activeElement;
  if (isBusy() || (field.matches("#pane .naming *") && field.value !== field.defaultValue)) event.preventDefault();
});
setUp();
