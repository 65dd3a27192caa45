// A decision flow as a ladder: the present question, and under it those that would follow if the worker went on.
// Each way off the ladder has a key that never changes, and taking it answers the questions above it too.
import { categories, guideOnHover, kbd, meaning, scheme, showInGuide } from "./categories.js";
import { announce, el, say } from "./dom.js";
import { keysFor, typist } from "./keys.js";

const questions = new Map(scheme.flow?.questions.map((question) => [question.id, question]));
const stepOf = (question, choice) => `${question.id}:${choice.id}`;

/** The rungs from question `id` down. Each has the path that reaches it, and the choice that goes on to the next. */
function ladderFrom(id, path) {
  const rungs = [];
  // A draft's flow may still hold a loop.
  for (let question = questions.get(id); question && !rungs.some((rung) => rung.question === question); ) {
    const onward = question.choices.findLast((choice) => questions.has(choice.question));
    rungs.push({ question, onward, path, exits: question.choices.filter((choice) => choice !== onward) });
    path = onward && [...path, stepOf(question, onward)];
    question = questions.get(onward?.question);
  }
  return rungs;
}

export class FlowPicker {
  #trail = []; // each place that the worker has been on this turn
  #earlier = [];

  constructor({ choices, guide }, change, confirm) {
    Object.assign(this, { choices, guide, change, confirm });
    choices.className = "choices flow";
  }

  start(answer) {
    this.#earlier = answer.path ?? [];
    this.#trail = [{ rungs: ladderFrom(scheme.flow.start, []), at: 0 }];
    this.#draw();
  }

  back() {
    if (this.#trail.length === 1) return false;
    this.#trail.pop();
    this.#draw({ aloud: true });
    return true;
  }

  #go(place) {
    this.#trail.push(place);
    this.#draw({ aloud: true });
  }

  #leave(rung, choice) {
    const path = [...rung.path, stepOf(rung.question, choice)];
    if (questions.has(choice.question)) {
      this.#go({ rungs: ladderFrom(choice.question, path), at: 0, after: `${rung.question.text} ${choice.text}` });
    } else if (categories.has(choice.category)) {
      this.change({ labels: [choice.category], path });
      this.confirm();
    }
  }

  #draw({ aloud = false } = {}) {
    const { rungs, at, after } = this.#trail.at(-1);
    const keys = keysFor(rungs.flatMap((rung) => rung.exits).length).values();
    const actions = new Map();
    const rows = rungs.map((rung, n) => {
      const button = (choice, key, action) => {
        // Y and N answer the present question, whichever way they lead.
        const letter = n === at && { yes: "y", no: "n" }[choice.id];
        actions.set(key, action).set(letter || key, action);
        return this.#button(rung, choice, key, action);
      };
      const answers = rung.question.choices.map((choice) =>
        choice === rung.onward
          ? n === at && button(choice, choice.id === "yes" ? "y" : "n", () => this.#go({ rungs, at: at + 1, after }))
          : button(choice, keys.next().value, () => this.#leave(rung, choice)),
      );
      return this.#row(rung, answers, n < at ? "passed" : n === at ? "present" : "ahead");
    });
    const hadFocus = this.choices.contains(document.activeElement);
    this.choices.replaceChildren(...(after ? [el("p", { className: "after" }, after)] : []), ...rows);
    this.press = typist(actions);
    showInGuide(this.guide, rungs[at].exits.find((choice) => choice.category)?.category);
    if (hadFocus) rows[at].focus({ preventScroll: true });
    else if (aloud) announce(rungs[at].question.text);
    if (aloud) rows[at].scrollIntoView({ block: "nearest" });
  }

  #button(rung, choice, key, action) {
    const step = stepOf(rung.question, choice);
    const category = categories.get(choice.category);
    const isExit = choice !== rung.onward;
    const further = !questions.has(choice.question) ? "dead-end" : isExit ? "more-questions" : "next-question";
    const button = el(
      "button",
      { className: "option", value: step, onclick: action, ariaKeyShortcuts: key },
      kbd(key),
      el("span", { className: "name" }, choice.text),
      el("span", { className: "leads" }, category?.name ?? say(further)),
    );
    if (isExit) button.ariaPressed = this.#earlier.includes(step);
    if (category) guideOnHover(button, this.guide, category.code);
    return button;
  }

  #row({ question, exits }, answers, className) {
    const meanings = exits.filter((choice) => categories.has(choice.category)).map((choice) => categories.get(choice.category));
    return el(
      "div",
      { className: `rung ${className}`, role: "group", ariaLabel: question.text, tabIndex: -1 },
      el("p", { className: "question" }, question.text),
      className === "present" && question.hint && el("p", { className: "hint" }, question.hint),
      el("div", { className: "answers" }, ...answers),
      ...meanings.map((category) => el("div", { className: "meaning" }, ...meaning(category))),
    );
  }
}
