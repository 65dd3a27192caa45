// What any of Hatan's admin pages can ask for with an attribute.

// A form or its button with data-confirm="Delete it?" asks before it is sent.
document.addEventListener("submit", (event) => {
  const question = event.submitter?.dataset.confirm ?? event.target.dataset.confirm;
  if (question && !confirm(question)) event.preventDefault();
});

// <button data-copy="id"> copies the value or the text of the element with that id.
document.addEventListener("click", async (event) => {
  const button = event.target.closest("button[data-copy]");
  if (!button) return;
  const source = document.getElementById(button.dataset.copy);
  button.dataset.label ??= button.textContent;
  try {
    await navigator.clipboard.writeText(source.value ?? source.textContent);
    button.textContent = "Copied";
  } catch {
    // Browsers keep the clipboard from a page that is served over plain HTTP.
    if (source.select) source.select();
    else getSelection().selectAllChildren(source);
    button.textContent = "Press Ctrl+C";
  }
  setTimeout(() => (button.textContent = button.dataset.label), 2000);
});

// Unfold would write each chosen file's name into whichever text field is nearest. It passes over inputs with this mark.
HTMLInputElement.prototype.hasChangeListener = true;
