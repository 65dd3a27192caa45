// Labelling one dialogue, turn by turn. All that the worker has done is in the draft, which is kept after each change.
import { chip, isComplete, namesOf, needsNote, scheme } from "./categories.js";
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

/** Resolves when the worker sends the dialogue, or with `{ reason }` when they skip it. `signal` ends its listening.
 * A draft of answers that were sent before has `wasSent`, and `locked` is the reason if they can only be read. */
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
    if (draft.progress) showProgress(kind, draft.progress);
    keepLastInView(parts.log);
    parts.context.hidden = !context;
    parts.context.open = !assignment.is_prompt || context.length <= LONG_TEXT;
    parts.contextTitle.textContent = say(assignment.is_prompt ? "prompt" : "context");
    parts.contextText.append(prose(context, assignment.context_html));
    parts.desk.classList.toggle("wordy", turns.some((turn) => turn.text.length > LONG_TEXT));
    parts.skip.hidden = kind === "test" || Boolean(draft.wasSent);
    parts.kindNote.textContent = kind === "work" ? "" : say(`${kind}-note`);

    if (draft.wasSent) this.#lookBack();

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
      event.stopPropagation(); // or the button that gets the focus would be asked about the same key
      if (event.repeat) return;
      if (event.key === "Enter" && this.#isAskedWhy) this.#confirm();
      else parts.prompt.focus();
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

  get #isAskedWhy() {
    return Boolean(this.#answer && (scheme.notes_only || needsNote(this.#answer)));
  }

  #lookBack() {
    const { draft, parts } = this;
    parts.desk.classList.add(draft.locked ? "locked" : "correcting");
    parts.kindNote.textContent = draft.locked ? say(draft.locked) : "";
    parts.sendText.textContent = say(draft.locked ? "back-to-answers" : "save-corrections");
    parts.reviewTitle.textContent = say("your-answers");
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
    this.#drawNote();
    showSaving("");
    this.keep();
  }

  #drawNote() {
    const [{ comment, commentTitle, forward }, answer] = [this.parts, this.#answer ?? {}];
    comment.required = needsNote(answer);
    commentTitle.textContent = say(comment.required ? "why" : scheme.notes_only ? "why-if-any" : "comment");
    this.#showComment(this.#isAskedWhy || Boolean(answer.comment) || document.activeElement === comment);
    forward.disabled = !scheme.notes_only && !answer.labels?.length;
  }

  #confirm() {
    if (scheme.notes_only) this.#change({ labels: [] });
    const { labels, turn } = this.#answer;
    if (!isComplete(this.#answer)) return this.#isAskedWhy && this.#openComment();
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
    if (this.draft.locked) return;
    if (step === "feedback") this.#goTo(this.draft.at);
    else if (!(step === "choose" && this.picker.back()) && this.draft.at) this.#goTo(this.draft.at - 1);
  }

  #goTo(at, returnTo = null) {
    const { draft, parts } = this;
    const isEarlier = at < draft.at;
    // This also ends an IME's composition, whose text would otherwise land on the next turn.
    if (document.activeElement === parts.comment) parts.prompt.focus({ preventScroll: true });
    this.#countTime();
    // A turn whose ticks or whose required note were taken off can't be passed.
    const open = draft.locked ? -1 : draft.answers.findIndex((answer) => !isComplete(answer));
    draft.at = open < 0 ? at : Math.min(at, open);
    this.#returnTo = returnTo;
    this.keep();

    const [answer, total] = [this.#answer, draft.answers.length];
    parts.position.textContent = say(answer ? "turn-of" : "all-labelled", { number: draft.at + 1, total });
    Object.assign(parts.bar, { max: total, value: draft.at });
    parts.comment.value = answer?.comment ?? "";
    this.#drawNote();
    if (answer) this.picker.start(answer);
    this.#setStep(answer ? "choose" : "review", !answer ? parts.send : scheme.notes_only && parts.comment);
    this.#drawTurns();
    announce(`${parts.position.textContent} ${isEarlier ? parts.log.lastChild.textContent : ""}`);
  }

  #setStep(step, focus) {
    const { desk, panelBody, prompt } = this.parts;
    desk.dataset.step = step;
    panelBody.scrollTop = 0;
    const active = document.activeElement;
    const isLost = active === document.body || !active.offsetParent || active.disabled || active.matches(".chip");
    (focus || (isLost ? prompt : null))?.focus({ preventScroll: true });
  }

  #drawTurns() {
    const { assignment, parts: { log } } = this;
    const { answers, at, locked } = this.draft;
    const positions = new Map(assignment.turns.map((turn, position) => [turn.index, position]));
    showTurns(log, assignment.turns.slice(0, positions.get((this.#answer ?? answers.at(-1)).turn) + 1));
    answers.slice(0, at + 1).forEach((answer, n) => {
      const element = log.children[positions.get(answer.turn)];
      const mark = n === at ? el("span", { className: "pointer" }, say("this-turn")) : chip(locked ? "span" : "button", answer);
      element.classList.toggle("judged", n === at);
      if (element.lastChild.textContent === mark.textContent && element.lastChild.matches(".chip, .pointer")) return;
      element.querySelector(".chip, .pointer")?.remove();
      const revisit = () => this.#goTo(n, Math.max(this.draft.at, this.#returnTo));
      element.append(mark.matches("button") ? Object.assign(mark, { title: say("change"), onclick: revisit }) : mark);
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

  #showComment(isShown) {
    this.parts.commentBox.hidden = !isShown;
    this.parts.desk.classList.toggle("noting", isShown);
  }

  #openComment() {
    this.#showComment(true);
    this.parts.choices.querySelector("[aria-pressed=true], :checked")?.scrollIntoView({ block: "nearest" });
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
