// Changes a report's view in place.
let loading;

// Replaces each [data-live] part with its namesake in the page at `url`.
async function show(url) {
  loading?.abort();
  loading = new AbortController();
  try {
    const reply = await fetch(url, { signal: loading.signal, redirect: "error" });
    if (!reply.ok) throw new Error(reply.statusText);
    const page = new DOMParser().parseFromString(await reply.text(), "text/html");
    const focused = [...document.querySelectorAll("a[data-swap]")].indexOf(document.activeElement);
    for (const part of document.querySelectorAll("[data-live]")) {
      part.replaceChildren(...page.getElementById(part.id).childNodes);
    }
    document.querySelectorAll("a[data-swap]")[focused]?.focus();
    history.replaceState(null, "", url);
  } catch (error) {
    if (error.name !== "AbortError") location.assign(url);
  }
}

document.addEventListener("click", (event) => {
  const link = event.target.closest("a[data-swap]");
  if (!link || event.ctrlKey || event.metaKey || event.shiftKey) return;
  event.preventDefault();
  show(link.href);
});

const form = document.querySelector("[data-threshold]");
let busy = false;
form?.addEventListener("submit", (event) => event.preventDefault());
form?.addEventListener("input", async ({ target }) => {
  if (!target.checkValidity()) return;
  for (const input of form.elements) if (input !== target) input.value = target.value;
  if (busy) return;
  // One request at a time while the slider is dragged, and a last one for where it stops.
  busy = true;
  for (let shown; shown !== form.threshold.value && form.checkValidity(); ) {
    const url = new URL(location);
    url.searchParams.set("threshold", (shown = form.threshold.value));
    url.searchParams.delete("page");
    await show(url);
  }
  busy = false;
});
