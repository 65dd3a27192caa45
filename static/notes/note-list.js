// A list of notes with a current one and a selection. It keeps its order, so nothing shifts under the reader.
import { fetchPart, say } from "./server.js";

const ROWS_AT_ONCE = 50;
const board = document.getElementById("board");

export class NoteList {
  selected = new Set();
  #marks = new Map(); // by id, also for rows that are not loaded yet
  #turns = new Map();
  #loading = false;

  constructor(element, { startAt, onChange }) {
    this.element = element;
    this.ids = element.dataset.ids.split(" ").map(Number);
    this.loaded = Math.min(ROWS_AT_ONCE, this.ids.length);
    this.onChange = onChange;
    element.addEventListener("click", (event) => this.#click(event));
    element.addEventListener("scroll", () => this.#loadMore());
    this.point(this.row(startAt) ?? element.firstElementChild);
  }

  row(id) {
    return this.element.querySelector(`[data-note="${id}"]`);
  }

  /** What an action applies to: the selection, or else the current note. */
  get chosen() {
    return this.selected.size ? [...this.selected] : [idOf(this.current)];
  }

  point(row) {
    this.current?.classList.remove("current");
    this.current = row;
    row.classList.add("current");
    this.element.setAttribute("aria-activedescendant", row.id);
    row.scrollIntoView({ block: "nearest" });
    this.#showTurn(row);
    this.onChange(this);
  }

  step(by, isSelecting = false) {
    const next = by > 0 ? this.current.nextElementSibling : this.current.previousElementSibling;
    if (isSelecting) this.select([this.current, next ?? this.current].map(idOf));
    if (next) this.point(next);
  }

  select(ids, isSelected = true) {
    for (const id of ids) this.selected[isSelected ? "add" : "delete"](id);
    for (const row of this.element.children) row.setAttribute("aria-selected", this.selected.has(idOf(row)));
    this.onChange(this);
  }

  toggle() {
    this.select([idOf(this.current)], !this.selected.has(idOf(this.current)));
  }

  /** Shows a change at once, before the server has it. */
  mark(ids, mark) {
    for (const id of ids) this.#marks.set(id, mark);
    this.#drawMarks();
    this.select(ids, false);
  }

  #drawMarks() {
    for (const row of this.element.children) {
      const mark = this.#marks.get(idOf(row));
      if (!mark) continue;
      row.querySelector(".where").textContent = mark.text;
      row.toggleAttribute("data-placed", mark.isPlaced);
      if ("home" in mark) row.dataset.home = mark.home ?? "";
      if ("hasLeft" in mark) row.classList.toggle("moved", mark.hasLeft);
    }
  }

  #click(event) {
    const row = event.target.closest("[data-note]");
    if (!row) return;
    const [from, to] = [this.current, row].map((it) => this.ids.indexOf(idOf(it))).sort((a, b) => a - b);
    this.point(row);
    if (!board.dataset.token) return;
    if (event.shiftKey) this.select(this.ids.slice(from, to + 1));
    else if (event.ctrlKey || event.metaKey || event.target.matches(".tick")) this.toggle();
  }

  async #loadMore() {
    const { element } = this;
    const isNearTheEnd = element.scrollTop + 3 * element.clientHeight > element.scrollHeight;
    if (this.#loading || !isNearTheEnd || this.loaded >= this.ids.length) return;
    this.#loading = true;
    const query = new URLSearchParams(this.ids.slice(this.loaded, this.loaded + ROWS_AT_ONCE).map((id) => ["note", id]));
    if (element.closest("[data-group]")) query.set("group", "");
    try {
      element.insertAdjacentHTML("beforeend", await fetchPart(`${board.dataset.url}rows/?${query}`));
      this.loaded += ROWS_AT_ONCE;
      this.#drawMarks();
      this.select([]);
    } catch (error) {
      say(error.message, true);
    }
    this.#loading = false;
  }

  async #showTurn(row) {
    const pane = this.element.nextElementSibling;
    if (!this.#turns.has(idOf(row))) {
      pane.replaceChildren();
      await new Promise((resolve) => setTimeout(resolve, 60)); // a held key passes many notes
      if (row !== this.current) return;
    }
    const html = await this.#fetchTurn(idOf(row));
    if (row !== this.current) return;
    pane.innerHTML = html;
    // The turn's start, with as much as fits of what it answers.
    pane.scrollTop = (pane.querySelector(".focus")?.offsetTop ?? 0) - pane.clientHeight / 2;
    if (row.nextElementSibling) this.#fetchTurn(idOf(row.nextElementSibling));
  }

  #fetchTurn(id) {
    if (!this.#turns.has(id)) {
      const failed = () => (this.#turns.delete(id), '<p class="muted">The turn could not be loaded.</p>');
      this.#turns.set(id, fetchPart(`${board.dataset.notesUrl}${id}/turn/`).catch(failed));
    }
    return this.#turns.get(id);
  }
}

export const idOf = (row) => Number(row.dataset.note);
