// The dialog in which a group is chosen, or a new one named, by typing.
const dialog = document.getElementById("picker");
const field = dialog.querySelector("input");
const list = dialog.querySelector("ul");
let asked, offered, position;

// An IME's Enter confirms a word. Safari reports it after the composition, with this key code.
export const isComposing = (event) => event.isComposing || event.keyCode === 229;

/** Calls `then` with one of `groups`, each {id, title, words}, or with {title} for a new one. */
export function pick(question, groups, { allowsNew }, then) {
  asked = { groups, allowsNew, then };
  dialog.querySelector("h3").textContent = question;
  field.value = "";
  field.placeholder = !allowsNew ? "Type to find it" : groups.length ? "Type to find it, or name a new one" : "Its name";
  offer();
  dialog.showModal();
}

function offer() {
  const title = field.value.trim();
  const typed = title.toLowerCase();
  const [same, likely, related] = [[], [], []];
  for (const group of asked.groups) {
    const name = group.title.toLowerCase();
    // One of an unnamed group's telling words, typed in full, is more likely the name of a new group.
    const isMeant = name.includes(typed) && (group.isNamed || !name.split(/,? /).includes(typed));
    if (name === typed) same.push(group);
    else if (isMeant) likely.push(group);
    else if (`${name} ${group.words}`.includes(typed)) related.push(group);
  }
  offered = [...same, ...likely, ...(asked.allowsNew && title && !same.length ? [{ title }] : []), ...related];
  list.replaceChildren(
    ...offered.map((group, number) => {
      const option = document.createElement("li");
      option.id = `picker-option-${number}`;
      option.setAttribute("role", "option");
      option.textContent = group.id ? group.title : `New group “${group.title}”`;
      option.onclick = () => choose(group);
      return option;
    }),
  );
  point(0);
}

function point(number) {
  position = Math.max(0, Math.min(number, offered.length - 1));
  [...list.children].forEach((option, it) => option.setAttribute("aria-selected", it === position));
  list.children[position]?.scrollIntoView({ block: "nearest" });
  field.setAttribute("aria-activedescendant", list.children[position]?.id ?? "");
}

function choose(group) {
  dialog.close();
  asked.then(group);
}

field.addEventListener("input", offer);
field.addEventListener("keydown", (event) => {
  if (isComposing(event) || !["ArrowDown", "ArrowUp", "Enter"].includes(event.key)) return;
  event.preventDefault();
  event.stopPropagation();
  if (event.key !== "Enter") point(position + (event.key === "ArrowDown" ? 1 : -1));
  else if (offered.length) choose(offered[position]);
});
dialog.addEventListener("click", (event) => {
  const box = dialog.getBoundingClientRect();
  const isOutside = event.clientX < box.left || event.clientX > box.right || event.clientY < box.top || event.clientY > box.bottom;
  if (event.target === dialog && isOutside) dialog.close();
});
