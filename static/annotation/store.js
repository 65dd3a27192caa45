// What survives a reload. Where the browser refuses storage, it lasts as long as the page.
import { config } from "./dom.js";

export class Store {
  #unstored = new Map();

  /** With no `area` ("localStorage" or "sessionStorage"), nothing is written to the browser. */
  constructor(area, prefix) {
    this.area = config.rehearsal ? null : area;
    this.prefix = `hatan/${prefix}/`;
  }

  get(name) {
    return this.#unstored.get(name) ?? this.#try((area) => JSON.parse(area.getItem(this.prefix + name)));
  }

  set(name, value) {
    this.#unstored.set(name, value);
    this.#try((area) => {
      area.setItem(this.prefix + name, JSON.stringify(value));
      this.#unstored.delete(name);
    });
  }

  remove(name) {
    this.#unstored.delete(name);
    this.#try((area) => area.removeItem(this.prefix + name));
  }

  /** Resolves when another tab changes this entry. */
  changedElsewhere(name, signal) {
    return new Promise((resolve) => {
      addEventListener("storage", ({ key }) => key === this.prefix + name && resolve(), { signal });
    });
  }

  names(start) {
    const stored = (this.#try(Object.keys) ?? []).filter((key) => key.startsWith(this.prefix));
    const names = [...stored.map((key) => key.slice(this.prefix.length)), ...this.#unstored.keys()];
    return [...new Set(names)].filter((name) => name.startsWith(start));
  }

  #try(use) {
    try {
      return this.area && use(window[this.area]);
    } catch {
      return null;
    }
  }
}

export const preferences = new Store("localStorage", "preferences");
