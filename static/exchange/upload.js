// The upload form: suggests a name, refuses a file that is too large, and sends a chosen folder as one zip.
import { zipOf } from "./zip.js";

const form = document.querySelector("[data-upload]");
const { file, name } = form.elements;
const folder = form.querySelector("[data-folder]");
const status = form.querySelector("[role=status]");
const mostBytes = Number(file.dataset.mostBytes);
const wanted = [...file.accept.split(",").filter((ending) => ![".zip", ".txt"].includes(ending)), ".log.context"];
let suggested = "";

file.addEventListener("change", () => {
  const [chosen] = file.files;
  status.textContent = "";
  file.setCustomValidity(chosen?.size > mostBytes ? file.dataset.tooLarge : "");
  if (!chosen || !file.reportValidity() || name.value !== suggested) return;
  const stem = chosen.name.normalize().replace(/(\.log)?\.\w+(\.gz)?$/, "");
  name.value = suggested = stem.replace(/[^\p{L}\p{N}_ .+()-]+/gu, " ").replace(/^[ .+()-]+/, "").slice(0, name.maxLength).trim();
});

form.querySelector("[data-choose-folder]").addEventListener("click", () => folder.click());

folder.addEventListener("change", async () => {
  const files = [...folder.files].filter((it) => wanted.some((ending) => it.name.toLowerCase().endsWith(ending)));
  folder.value = "";
  if (!files.length) {
    status.textContent = "That folder holds nothing to import.";
  } else if (files.length >= 0xffff || files.reduce((sum, it) => sum + it.size, 0) > mostBytes) {
    status.textContent = "That folder is too large to send as it is. Zip it first.";
  } else {
    status.textContent = "Reading the folder…";
    const transfer = new DataTransfer();
    transfer.items.add(new File(await zipOf(files), `${files[0].webkitRelativePath.split("/")[0]}.zip`));
    file.files = transfer.files;
    file.dispatchEvent(new Event("change"));
    status.textContent = `${files.length.toLocaleString("en")} files, sent as one zip.`;
  }
});
