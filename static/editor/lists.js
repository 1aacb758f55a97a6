// The drop-downs that pick a named list and its columns.

import { box, input } from "./rows.js";

const LISTS = new Map(Object.entries(JSON.parse(document.querySelector("[data-editor]").dataset.lists)));

// What is picked stays on offer, since a form may use a list that this author was not given.
function offer(select, names, picked = select.value) {
  const all = !picked || names.includes(picked) ? names : [...names, picked];
  if (select.dataset.drawn !== JSON.stringify(all)) {
    select.dataset.drawn = JSON.stringify(all);
    select.replaceChildren(select.options[0], ...all.map((name) => new Option(name, name)));
  }
  if (select.value !== picked) select.value = picked;
}

// Shows the columns of `list`, or hides the drop-down without one. Gives the column that is then picked.
export function fillColumn(row, name, list) {
  box(row, name).hidden = !list;
  if (list) offer(input(row, name), LISTS.get(list) ?? []);
  return list ? input(row, name).value : "";
}

// After the author picks a list: the column that has the field's own name, if there is one.
export function offerColumn(row, name, list, label) {
  const headings = LISTS.get(list) ?? [];
  offer(input(row, name), headings, headings.find((each) => each.toLowerCase() === label.toLowerCase()) ?? "");
}

export function fillList(row, field) {
  offer(input(row, "list"), [...LISTS.keys()]);
  fillColumn(row, "list_column", field.list);
  fillColumn(row, "id_column", field.type === "choice" && field.list);
  row.querySelector("[data-no-lists]").hidden = LISTS.size > 0 || Boolean(field.list);
}
