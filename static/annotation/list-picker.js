// Choosing from the categories themselves: one, or several where the version allows it.
import { categories, guideOnHover, kbd, meaning, namesOf, scheme, showInGuide } from "./categories.js";
import { announce, el, say } from "./dom.js";
import { keysFor, typist } from "./keys.js";

const areFew = categories.size <= 5; // few enough to explain all at once

export class ListPicker {
  #chosen = [];
  #controls = new Map();

  /** `change` is given each new answer, and `confirm` is called when the worker is ready to move on. */
  constructor({ choices, guide, remark }, change, confirm) {
    Object.assign(this, { guide, remark, change, confirm });
    const keys = keysFor(categories.size);
    const groups = new Map();
    scheme.categories.forEach((category, n) => {
      groups.set(category.group, [...(groups.get(category.group) ?? []), this.#option(category, keys[n])]);
    });
    choices.className = `choices ${areFew ? "few" : "many"}`;
    for (const [name, options] of groups) {
      choices.append(el("div", { className: "group" }, name && el("h2", {}, name), ...options));
    }
    this.press = typist(new Map(scheme.categories.map(({ code }, n) => [keys[n], () => this.#choose(code)])));
    showInGuide(guide, ...[...categories.keys()].slice(0, areFew ? undefined : 1));
  }

  start(answer) {
    this.remark.textContent = "";
    this.#mark(answer.labels ?? []);
  }

  back() {
    return false;
  }

  #option(category, key) {
    const { code, name, alone, excludes } = category;
    const rule = scheme.multiple && (alone ? say("alone") : excludes.length && say("not-with", { names: namesOf(excludes) }));
    const face = [
      kbd(key),
      el("span", { className: "name" }, name, code !== key && el("span", { className: "code" }, code)),
      rule && el("span", { className: "rule" }, rule),
      areFew && el("span", { className: "definition" }, category.definition),
    ];
    const control = scheme.multiple ? el("input", { type: "checkbox" }) : el("button", { className: "option" }, ...face);
    Object.assign(control, { value: code, ariaKeyShortcuts: key, onclick: () => this.#choose(code) });
    this.#controls.set(code, control);
    const option = el(
      "div",
      {},
      scheme.multiple ? el("label", { className: "option" }, ...face, control) : control,
      el("div", { className: "meaning" }, ...meaning(category)),
    );
    if (!areFew) guideOnHover(option, this.guide, code);
    return option;
  }

  #choose(code) {
    const [category, others] = [categories.get(code), this.#chosen.filter((other) => other !== code)];
    if (!scheme.multiple) {
      this.#mark([code]);
    } else if (this.#chosen.includes(code)) {
      this.#mark(others);
      this.remark.textContent = "";
    } else {
      const clashes = (other) => category.alone || categories.get(other).alone || category.excludes.includes(other);
      const dropped = others.filter(clashes);
      this.#mark([...others.filter((other) => !dropped.includes(other)), code]);
      this.remark.textContent = dropped.length ? say("replaced", { name: category.name, names: namesOf(dropped) }) : "";
      announce(namesOf(this.#chosen));
      if (!areFew) showInGuide(this.guide, code);
    }
    this.change({ labels: this.#chosen });
    if (!scheme.multiple) this.confirm();
  }

  #mark(codes) {
    this.#chosen = [...categories.keys()].filter((code) => codes.includes(code));
    for (const [code, control] of this.#controls) {
      control[scheme.multiple ? "checked" : "ariaPressed"] = codes.includes(code);
    }
  }
}
