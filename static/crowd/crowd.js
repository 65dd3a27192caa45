// <input type="checkbox" data-tick-all="name"> ticks or clears every box of that name in its form.
document.addEventListener("change", ({ target }) => {
  if (!target.dataset.tickAll) return;
  for (const box of target.form.querySelectorAll(`[name=${target.dataset.tickAll}]`)) box.checked = target.checked;
});

// <form data-refreshes="id"> downloads a file and then redraws that element, which a plain download would leave as it was.
document.addEventListener("submit", async (event) => {
  const { target: form, submitter } = event;
  if (!form.dataset.refreshes) return;
  event.preventDefault();
  const body = new FormData(form, submitter);
  submitter.disabled = true;
  const reply = await fetch(form.action, { method: "POST", body, redirect: "manual" }).catch(() => null);
  const [, encoded, plain] = reply?.headers.get("Content-Disposition")?.match(/filename\*=utf-8''(.+)|filename="(.+)"/) ?? [];
  if (!encoded && !plain) return location.reload(); // refused: the page says why
  const href = URL.createObjectURL(await reply.blob());
  Object.assign(document.createElement("a"), { href, download: plain ?? decodeURIComponent(encoded) }).click();
  const page = new DOMParser().parseFromString(await (await fetch(location.href)).text(), "text/html");
  document.getElementById(form.dataset.refreshes).replaceWith(page.getElementById(form.dataset.refreshes));
});
