// Keeps the part marked data-live up to date from its URL while data-changing is "yes", and then reloads the page.
const PAUSE = 3000;
const part = document.querySelector("[data-changing]");

while (part.dataset.changing === "yes") {
  await new Promise((resolve) => setTimeout(resolve, PAUSE));
  if (document.hidden) continue;
  const html = await fetch(part.dataset.live, { redirect: "error" }).then((reply) => reply.text()).catch(() => "");
  const fresh = new DOMParser().parseFromString(html, "text/html").querySelector("[data-changing]");
  if (!fresh) continue;
  if (fresh.innerHTML !== part.innerHTML) part.innerHTML = fresh.innerHTML;
  part.dataset.changing = fresh.dataset.changing;
  if (part.dataset.changing !== "yes") location.reload();
}
