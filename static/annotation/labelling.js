// Labelling one dialogue, turn by turn. All that the worker has done is in the draft, which is kept after each change.
import { namesOf, scheme } from "./categories.js";
import { announce, el, say, show, showProgress, showSaving, submitted } from "./dom.js";
import { FlowPicker } from "./flow-picker.js";
import { isComposing, useKeys } from "./keys.js";
import { ListPicker } from "./list-picker.js";
import { preferences } from "./store.js";
import { keepLastInView, LONG_TEXT, prose, scrollToLast, showTurns } from "./transcript.js";

/** A draft's `state` is "open", "finished" or "refused". It starts from the answers of `earlier`, if there is one. */
export function newDraft({ assignment, progress }, earlier) {
  const usable = earlier?.answers.filter((answer) => answer.path || !scheme.flow);
  const answerOn = (turn) => usable?.find((answer) => answer.turn === turn) ?? { turn, milliseconds: 0 };
  const answers = assignment.turns.filter((turn) => turn.target).map((turn) => answerOn(turn.index));
  return { assignment: { id: assignment.id }, progress, answers, at: 0, state: "open" };
}

/** Resolves when the worker sends the dialogue, or with `{ reason }` when they skip it. `signal` ends its listening. */
export function label(assignment, draft, keep, signal) {
  return new Promise((end) => new Labelling(assignment, draft, keep, end, signal));
}

class Labelling {
  #since = null; // when the present turn came into view
  #returnTo = null;

  constructor(assignment, draft, keep, end, signal) {
    Object.assign(this, { assignment, draft, keep, end, parts: show("label") });
    const { parts } = this;
    const { id, kind, context, turns } = assignment;
    parts.desk.dataset.assignment = id;
    showProgress(kind, draft.progress);
    keepLastInView(parts.log);
    parts.context.hidden = !context;
    parts.context.open = !assignment.is_prompt || context.length <= LONG_TEXT;
    parts.contextTitle.textContent = say(assignment.is_prompt ? "prompt" : "context");
    parts.contextText.append(prose(context, assignment.context_html));
    parts.desk.classList.toggle("wordy", turns.some((turn) => turn.text.length > LONG_TEXT));
    parts.skip.hidden = kind === "test";
    parts.kindNote.textContent = kind === "work" ? "" : say(`${kind}-note`);

    const Picker = scheme.flow ? FlowPicker : ListPicker;
    this.picker = new Picker(parts, (answer) => this.#change(answer), () => this.#confirm());
    parts.back.onclick = () => this.#back();
    parts.forward.onclick = () => this.#confirm();
    parts.goOn.onclick = () => this.#advance();
    parts.send.onclick = () => this.#send();
    parts.addComment.onclick = () => this.#openComment();
    parts.details.onclick = () => this.#showDetails(!preferences.get("details"));
    parts.skip.onclick = () => this.#skip();
    parts.comment.oninput = () => this.#change({ comment: parts.comment.value });
    parts.comment.onkeydown = (event) => {
      if (isComposing(event) || event.shiftKey || !["Enter", "Escape"].includes(event.key)) return;
      event.preventDefault();
      parts.prompt.focus();
    };
    useKeys((key) => this.#press(key), parts.log);
    document.addEventListener("visibilitychange", () => this.#countTime(), { signal });
    this.#showDetails(preferences.get("details") ?? false);
    this.#goTo(draft.at);
  }

  /** Undefined once every turn is labelled, while the worker looks the dialogue over. */
  get #answer() {
    return this.draft.answers[this.draft.at];
  }

  #press(key) {
    const step = this.parts.desk.dataset.step;
    const commands = {
      backspace: () => this.#back(),
      arrowleft: () => this.#back(),
      ...{
        choose: {
          enter: () => this.#confirm(),
          arrowright: () => this.#confirm(),
          c: () => this.#openComment(),
          d: () => this.parts.details.click(),
        },
        feedback: { enter: () => this.#advance(), arrowright: () => this.#advance() },
        review: { enter: () => this.#send() },
      }[step],
    };
    if (step === "sent") return false;
    commands[key]?.();
    return key in commands || (step === "choose" && this.picker.press(key));
  }

  #change(fields) {
    Object.assign(this.#answer, fields);
    this.parts.forward.disabled = !this.#answer.labels?.length;
    showSaving("");
    this.keep();
  }

  #confirm() {
    const { labels, turn } = this.#answer;
    if (!labels?.length) return;
    const known = this.assignment.key?.find((entry) => entry.turn === turn);
    if (known?.accept.length || known?.feedback) this.#giveFeedback(labels, known);
    else this.#advance();
  }

  #advance() {
    // A phone has no room for both the context and the dialogue, so once it has been read it folds away.
    if (!this.draft.at && matchMedia("(max-width: 36rem)").matches) this.parts.context.open = false;
    this.#goTo(this.#returnTo ?? this.draft.at + 1);
  }

  #back() {
    const step = this.parts.desk.dataset.step;
    if (step === "feedback") this.#goTo(this.draft.at);
    else if (!(step === "choose" && this.picker.back()) && this.draft.at) this.#goTo(this.draft.at - 1);
  }

  #goTo(at, returnTo = null) {
    const { draft, parts } = this;
    const isEarlier = at < draft.at;
    this.#countTime();
    // A turn whose ticks were all taken off can't be passed.
    const open = draft.answers.findIndex((answer) => !answer.labels?.length);
    draft.at = open < 0 ? at : Math.min(at, open);
    this.#returnTo = returnTo;
    this.keep();

    const [answer, total] = [this.#answer, draft.answers.length];
    parts.position.textContent = say(answer ? "turn-of" : "all-labelled", { number: draft.at + 1, total });
    Object.assign(parts.bar, { max: total, value: draft.at });
    parts.commentBox.hidden = !answer?.comment;
    parts.comment.value = answer?.comment ?? "";
    parts.forward.disabled = !answer?.labels?.length;
    if (answer) this.picker.start(answer);
    this.#setStep(answer ? "choose" : "review", answer ? null : parts.send);
    this.#drawTurns();
    announce(`${parts.position.textContent} ${isEarlier ? parts.log.lastChild.textContent : ""}`);
  }

  #setStep(step, focus) {
    const { desk, panelBody, prompt } = this.parts;
    desk.dataset.step = step;
    panelBody.scrollTop = 0;
    const active = document.activeElement;
    const isLost = active === document.body || !active.offsetParent || active.disabled || active.matches(".chip");
    (focus ?? (isLost ? prompt : null))?.focus({ preventScroll: true });
  }

  #drawTurns() {
    const { assignment, parts: { log } } = this;
    const { answers, at } = this.draft;
    const positions = new Map(assignment.turns.map((turn, position) => [turn.index, position]));
    showTurns(log, assignment.turns.slice(0, positions.get((this.#answer ?? answers.at(-1)).turn) + 1));
    answers.slice(0, at + 1).forEach(({ turn, labels, comment }, n) => {
      const element = log.children[positions.get(turn)];
      const text = n === at ? say("this-turn") : namesOf(labels) + (comment ? " ✎" : "");
      element.classList.toggle("judged", n === at);
      if (element.lastChild.textContent === text && element.lastChild.matches(".chip, .pointer")) return;
      element.querySelector(".chip, .pointer")?.remove();
      const revisit = () => this.#goTo(n, Math.max(this.draft.at, this.#returnTo));
      const chip = el("button", { className: "chip", title: say("change"), onclick: revisit }, text);
      if (scheme.ordered) chip.dataset.rank = scheme.categories.findIndex(({ code }) => code === labels?.[0]);
      element.append(n === at ? el("span", { className: "pointer" }, text) : chip);
    });
    scrollToLast(log);
  }

  #giveFeedback(labels, { accept, feedback }) {
    const { parts } = this;
    const isRight = !accept.length || labels.every((code) => accept.includes(code));
    parts.feedback.className = `feedback ${isRight ? "good" : "warn"}`;
    parts.verdict.textContent = accept.length ? say(isRight ? "right" : "wrong") : "";
    parts.given.textContent = say("given", { names: namesOf(labels) });
    parts.accepted.textContent = accept.length ? say("accepted", { names: namesOf(accept) }) : "";
    parts.explanation.textContent = feedback ?? "";
    this.#setStep("feedback", parts.goOn);
  }

  /** Adds the time since the last call to the present turn. Time in another tab is not counted. */
  #countTime() {
    const now = performance.now();
    if (this.#since !== null && this.#answer) this.#answer.milliseconds += Math.round(now - this.#since);
    this.#since = document.hidden ? null : now;
    this.keep();
  }

  #openComment() {
    this.parts.commentBox.hidden = false;
    this.parts.comment.focus();
  }

  #showDetails(isOn) {
    preferences.set("details", isOn);
    this.parts.details.ariaPressed = isOn;
    this.parts.desk.classList.toggle("detailed", isOn);
  }

  async #skip() {
    const { skipDialog, skipForm } = this.parts;
    skipDialog.showModal();
    await submitted(skipForm);
    skipDialog.close();
    const { why, more } = skipForm.elements;
    this.#finish({ reason: [why.value, more.value.trim()].filter(Boolean).join(": ") });
  }

  #send() {
    this.#finish(null);
  }

  #finish(result) {
    this.parts.desk.dataset.step = "sent";
    this.parts.log.inert = true;
    this.end(result);
  }
}
