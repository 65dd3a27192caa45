// Shows only the fields that apply to what is chosen, and says what the form would make.
const form = document.querySelector("form[data-forecast]");
const facts = JSON.parse(document.getElementById("round-facts").textContent);
const { turns, batch, version, notes, overlap, fixed_panel: panel, according_to: judge } = form.elements;
const offered = new Map([batch, judge].filter(Boolean).map((select) => [select, [...select.options]]));

// A disabled field isn't sent, so a value that was left in a hidden one has no effect.
function offer(name, applies) {
  for (const input of form.querySelectorAll(`[name=${name}]`)) {
    input.disabled = !applies;
    input.closest(".field").hidden = !applies;
  }
}

// Leaves a list the options that belong to this corpus, and says whether there are any.
function narrow(select, corpusOf, corpus) {
  const chosen = select.value;
  select.replaceChildren(...offered.get(select).filter(({ value }) => !value || corpusOf[value] === corpus));
  select.value = corpusOf[chosen] === corpus ? chosen : "";
  return select.length > 1;
}

function arrange() {
  const corpus = facts.corpusOf[turns.value];
  const hasOverlap = Boolean(overlap?.value);
  const onlyNotes = notes?.value === "only";
  offer("batch", narrow(batch, facts.corpusOfBatch, corpus));
  const hasJudges = judge && narrow(judge, facts.corpusOfJudge, corpus);
  for (const name of ["most_suspect", "according_to"]) offer(name, hasJudges);
  offer("seed", Boolean(form.elements.sample?.value));
  offer("tool_calls", turns.value.startsWith("corpus:"));
  offer("overlap", hasOverlap || !panel?.checked);
  offer("fixed_panel", !hasOverlap);
  offer("target_rule", turns.value.startsWith("round:"));
  offer("uses_flow", facts.withFlow.includes(version.value) && !onlyNotes);
  offer("stop_early", facts.breakdown.includes(version.value) && !panel?.checked && !hasOverlap && !onlyNotes);
  offer("dialogues_per_worker", hasOverlap || !panel?.checked);
}

let request;
async function forecast() {
  request?.abort();
  request = new AbortController();
  const values = new URLSearchParams(new FormData(form));
  const headers = { "X-CSRFToken": values.get("csrfmiddlewaretoken") };
  // A POST, since a list of ids is too long for an address.
  const html = await fetch(form.dataset.forecast, { method: "POST", headers, body: values, signal: request.signal, redirect: "error" })
    .then((reply) => (reply.ok ? reply.text() : ""))
    .catch(() => null);
  if (html !== null) document.getElementById("forecast").innerHTML = html;
}

function update(event) {
  if (event?.target.name === "aim") {
    for (const [name, value] of Object.entries(facts.aims[event.target.value])) {
      form.elements[name][typeof value === "boolean" ? "checked" : "value"] = value;
    }
  }
  arrange();
  forecast();
}

form.addEventListener("input", update);
update();
