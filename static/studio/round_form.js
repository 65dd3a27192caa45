// Shows only the fields that apply to what is chosen, and says what the form would make.
const form = document.querySelector("form[data-forecast]");
const facts = JSON.parse(document.getElementById("round-facts").textContent);
const { turns, batch, version, fixed_panel: panel } = form.elements;
const batches = [...batch.options];

// A disabled field isn't sent, so a value that was left in a hidden one has no effect.
function offer(name, applies) {
  for (const input of form.querySelectorAll(`[name=${name}]`)) {
    input.disabled = !applies;
    input.closest(".field").hidden = !applies;
  }
}

function arrange() {
  const chosen = batch.value;
  const corpus = facts.corpusOf[turns.value];
  batch.replaceChildren(...batches.filter(({ value }) => !value || facts.corpusOfBatch[value] === corpus));
  batch.value = facts.corpusOfBatch[chosen] === corpus ? chosen : "";
  offer("batch", batch.length > 1);
  offer("target_rule", turns.value.startsWith("round:"));
  offer("uses_flow", facts.withFlow.includes(version.value));
  offer("stop_early", facts.breakdown.includes(version.value) && !panel?.checked);
  offer("dialogues_per_worker", !panel?.checked);
}

let request;
async function forecast() {
  request?.abort();
  request = new AbortController();
  const values = new URLSearchParams(new FormData(form));
  values.delete("csrfmiddlewaretoken");
  const html = await fetch(`${form.dataset.forecast}?${values}`, { signal: request.signal, redirect: "error" })
    .then((reply) => (reply.ok ? reply.text() : ""))
    .catch(() => null);
  if (html !== null) document.getElementById("forecast").innerHTML = html;
}

function update() {
  arrange();
  forecast();
}

form.addEventListener("input", update);
update();
