// A researcher's preview. The page holds all of its steps, and plays them without a call to the server.
import { config, show, submitted } from "./dom.js";
import { Store } from "./store.js";

class Rehearsal {
  store = new Store(null, "rehearsal");
  #steps = [...config.rehearsal.steps];
  #marks = [];

  async call(path, { agree, answers } = {}) {
    const { endings, test_keys: testKeys, pass_mark: passMark } = config.rehearsal;
    if (agree === false) return endings.no_consent;
    if (path !== "next/") {
      const key = testKeys[this.#steps.shift().assignment?.id] ?? [];
      for (const { turn, accept } of key.filter((entry) => entry.accept.length)) {
        this.#marks.push(answers.find((answer) => answer.turn === turn).labels.every((code) => accept.includes(code)));
      }
    }
    const [step] = this.#steps;
    const hasFailed = this.#marks.filter(Boolean).length / this.#marks.length < passMark;
    return hasFailed && step?.assignment?.kind !== "test" ? endings.screened_out : (step ?? endings.completed);
  }
}

export async function rehearse() {
  if (config.rehearsal.has_welcome) await submitted(show("welcome").form);
  return new Rehearsal();
}
