// The editor's lists: finding a row's inputs, and adding, moving and removing rows.

export const rowOf = (element) => element.closest("[data-row]");
export const input = (row, name) => document.getElementById(`id_${row.dataset.row}-${name}`);
export const box = (row, name) => input(row, name).closest("[data-input]");
export const listOf = (within, name) => within.querySelector(`[data-list="${name}"]`);
export const rowsOf = (within, name) => [...listOf(within, name).querySelectorAll(":scope > [data-row]")];
export const partsOf = (row, selector) => [...row.querySelectorAll(selector)].filter((part) => rowOf(part) === row);
export const announce = (element) => element.dispatchEvent(new Event("input", { bubbles: true }));

function fromBlank(editor, name, fill = (html) => html) {
  const holder = document.createElement("template");
  holder.innerHTML = fill(editor.querySelector(`[data-blank="${name}"]`).innerHTML);
  return holder.content.firstElementChild;
}

export function addRow(list, after = null) {
  const id = `n${crypto.getRandomValues(new Uint32Array(2)).join("")}`;
  const row = fromBlank(list.closest("[data-editor]"), list.dataset.list, (html) =>
    html.replaceAll("__row__", id).replaceAll("__parent__", list.dataset.parent),
  );
  if (after) after.after(row);
  else list.append(row);
  return row;
}

// `values` is by the names of the row's inputs, as the server gives them.
export function fillRow(row, values) {
  for (const [name, value] of Object.entries(values)) {
    const control = input(row, name);
    if (control?.type === "checkbox") control.checked = Boolean(value);
    else if (control) control.value = value ?? "";
  }
  return row;
}

export function focusRow(row) {
  row.querySelector(":is(input, select, textarea):not([type=hidden], [data-input=occasions] *)").focus();
}

export function moveRow(row, step) {
  const rows = [...row.parentElement.querySelectorAll(":scope > [data-row]")];
  const other = rows[rows.indexOf(row) + step];
  // The neighbour moves, not the row, so the button that was pressed keeps the focus.
  if (other) row[step < 0 ? "after" : "before"](other);
  row.scrollIntoView({ block: "nearest" });
}

const removed = new WeakMap();

export function removeRow(row) {
  const typed = [...row.querySelectorAll("input[type=text], textarea")].find((each) => each.value.trim());
  const list = row.parentElement;
  if (!typed) {
    row.remove();
    list.nextElementSibling.focus();
    return;
  }
  const note = fromBlank(row.closest("[data-editor]"), "removed");
  note.querySelector("b").textContent = typed.value;
  removed.set(note, row);
  row.replaceWith(note);
  note.querySelector("button").focus();
}

export function putBack(note) {
  const row = removed.get(note);
  note.replaceWith(row);
  row.querySelector("summary, input:not([type=hidden]), select, textarea").focus();
}

export function allowDragging(list) {
  let dragged = null;
  list.addEventListener("dragstart", (event) => {
    if (!event.target.matches?.("summary")) return;
    dragged = rowOf(event.target);
    dragged.classList.add("ed-dragged");
    event.dataTransfer.setData("application/x-field", "");
  });
  list.addEventListener("dragover", (event) => {
    if (!dragged) return;
    event.preventDefault();
    const over = event.target.closest(".ed-field");
    if (!over || over === dragged) return;
    const { top, height } = over.getBoundingClientRect();
    over[event.clientY < top + height / 2 ? "before" : "after"](dragged);
  });
  list.addEventListener("dragend", () => {
    if (!dragged) return;
    dragged.classList.remove("ed-dragged");
    dragged = null;
    announce(list);
  });
}
