// The keys of the queue and of a turn's page, and what a reviewer has typed but not sent.
const form = document.querySelector("[data-review]");
const picks = [...document.querySelectorAll("[data-pick]")];
const SECOND_DIGIT_MS = 1000;
const unsent = `review:${location.pathname}`;
let lastDigit = { key: "", at: -Infinity };
let isSent = false;

function pickedCodes() {
  return picks.filter((it) => it.checked).map((it) => it.value);
}

function showPicked() {
  const label = pickedCodes().join("+");
  for (const it of form.querySelectorAll("[data-picked]")) it.textContent = label && ` ${it.dataset.picked || "on"} ${label}`;
  for (const button of form.querySelectorAll("[data-needs-label]")) button.disabled = !label;
}

// 1 and then 2 is 12, where there is one. The 1 is then taken back.
function typeDigit({ key, timeStamp }) {
  const keyed = (text) => picks.find((it) => it.dataset.pick === text);
  const longer = timeStamp - lastDigit.at < SECOND_DIGIT_MS && keyed(lastDigit.key + key);
  if (longer?.type === "checkbox") keyed(lastDigit.key)?.click();
  (longer || keyed(key))?.click();
  lastDigit = { key: longer ? lastDigit.key + key : key, at: timeStamp };
}

document.addEventListener("keydown", (event) => {
  if (event.isComposing || event.altKey) return;
  if (form && event.target === form.note) {
    if (event.key === "Escape") form.note.blur();
    if (event.key === "Enter" && (event.ctrlKey || event.metaKey)) form.querySelector("[data-post]").click();
    return;
  }
  if (event.ctrlKey || event.metaKey) return;
  if (event.target.closest("input:not([data-pick]), textarea, select")) return;
  const control = [...document.querySelectorAll("[data-key]")].find(({ dataset }) => dataset.key.toLowerCase() === event.key.toLowerCase());
  // On a label, the browser's own ← and → would pick another.
  if (control || (picks.includes(event.target) && ["ArrowLeft", "ArrowRight"].includes(event.key))) event.preventDefault();
  if (event.repeat || isSent) return;
  if (/^\d$/.test(event.key)) typeDigit(event);
  else if (control?.matches("textarea")) control.focus();
  else control?.click();
});

if (form) {
  const keep = (labels) => sessionStorage.setItem(unsent, JSON.stringify({ note: form.note.value, labels }));
  const kept = JSON.parse(sessionStorage.getItem(unsent));
  if (kept && !("refused" in form.dataset)) {
    form.note.value = kept.note;
    if (kept.labels) for (const it of picks) it.checked = kept.labels.includes(it.value);
  }
  keep();
  showPicked();
  form.addEventListener("input", () => (keep(), showPicked()));
  form.addEventListener("submit", ({ submitter }) => {
    if (submitter.formMethod === "dialog") return;
    isSent = true;
    // A verdict or a remark takes the note along. After all but a verdict the page comes back, with the same label picked.
    const note = submitter.hasAttribute("formaction") ? form.note.value : "";
    sessionStorage.setItem(unsent, JSON.stringify({ note, labels: submitter.name === "verdict" ? null : pickedCodes() }));
  });
  addEventListener("pageshow", () => (isSent = false));
}
