// The lists that conditions and derivations are picked from. They follow the fields as they are typed.
// What is picked lives in hidden inputs, which change only when the author picks something.

import { fillColumn, offerColumn } from "./lists.js";
import { addRow, announce, box, input, listOf, rowsOf } from "./rows.js";

const EQUALITIES = ["=", "!=", "in"];
const TYPES = JSON.parse(document.querySelector("[data-editor]").dataset.types);

export const takes = (type, setting) => TYPES[type].takes.includes(setting);
const isOrdered = (type) => takes(type, "bounds") && !takes(type, "options");
export const isNumeric = (type) => ["integer", "number", "money"].includes(type);
export const isTemporal = (type) => ["date", "time", "datetime"].includes(type);
export const example = (type, words) => TYPES[type].example + (type.startsWith("date") ? ` / ${words.today}` : "");

// Each field by its row's id: its name, its type, and the [id, text] of its options if it has any.
export function describeFields(editor) {
  const words = editor.dataset;
  return new Map(
    rowsOf(editor, "fields").map((row) => {
      const type = input(row, "type").value;
      let options = null;
      if (takes(type, "phrases")) options = [["yes", words.yes], ["no", words.no]];
      const list = takes(type, "options") ? input(row, "list").value : "";
      if (takes(type, "options") && !list) {
        options = rowsOf(row, "options").map((each) => [each.dataset.row, input(each, "value").value.trim()]);
        options = options.filter(([, text]) => text);
      }
      return [row.dataset.row, { label: input(row, "label").value.trim() || words.unnamed, type, options, list }];
    }),
  );
}

// Rebuilding a list that has not changed would close it under the author's hand.
export function isStale(element, ...content) {
  const drawn = JSON.stringify(content);
  if (element.dataset.drawn === drawn) return false;
  element.dataset.drawn = drawn;
  return true;
}

export function fillSource(select, fields, ownId, words) {
  const picked = select.value;
  const folded = select.closest("details:not([open])"); // listing every field in every field makes a long form slow
  const fits = (id, type) => id !== ownId && (!select.dataset.among || select.dataset.among.split(" ").includes(type));
  const choices = [...fields].filter(([id, field]) => id === picked || (!folded && fits(id, field.type))).map(([id, field]) => [id, field.label]);
  if (picked && !fields.has(picked)) choices.push([picked, words.gone]);
  if (isStale(select, choices)) {
    select.replaceChildren(select.options[0], ...choices.map(([id, text]) => new Option(text, id)));
    select.value = picked;
  }
  return fields.get(picked);
}

export const picksIn = (holder) => [...holder.querySelectorAll("[data-picks] input")].map((each) => each.value);

export function setPicks(holder, ids) {
  const store = holder.querySelector("[data-picks]");
  const hidden = (value) => Object.assign(document.createElement("input"), { type: "hidden", name: store.dataset.picks, value });
  store.replaceChildren(...ids.filter(Boolean).map(hidden));
}

function checkboxes(options, picked) {
  const group = Object.assign(document.createElement("div"), { className: "ed-checks", role: "group" });
  for (const [value, text] of options) {
    const label = Object.assign(document.createElement("label"), { className: "ed-check" });
    const checked = picked.includes(value);
    label.append(Object.assign(document.createElement("input"), { type: "checkbox", value, checked }), text);
    group.append(label);
  }
  return group;
}

function dropDown(options, picked, words) {
  const select = document.createElement("select");
  select.append(new Option(words.choose, ""), ...options.map(([id, text]) => new Option(text, id, false, id === picked[0])));
  return select;
}

// A value of `field`: picked from its options if it has any, otherwise typed.
export function fillValue(row, name, field, several, words) {
  const [typed, holder] = [input(row, name), box(row, name)];
  const picker = holder.querySelector("[data-picker]");
  typed.hidden = Boolean(field.options);
  typed.placeholder = field.options ? "" : TYPES[field.type].example;
  if (!isStale(picker, field.options, several)) return;
  picker.replaceChildren();
  if (!field.options) return;
  const control = (several ? checkboxes : dropDown)(field.options, picksIn(holder), words);
  control.setAttribute("aria-label", typed.labels[0].textContent);
  control.addEventListener("input", () => setPicks(holder, [...control.querySelectorAll(":checked")].map((each) => each.value)));
  picker.append(control);
}

// Leaves the comparisons that this type has, and for dates and times gives them the words `inTime`.
export function nameOps(op, type, inTime) {
  for (const option of op.options) {
    option.dataset.plain ??= option.text;
    const text = (isTemporal(type) && inTime[option.value]) || option.dataset.plain;
    if (option.text !== text) option.text = text;
    option.hidden = option.disabled = !isOrdered(type) && !EQUALITIES.includes(option.value);
  }
  if (op.selectedOptions[0].disabled) op.value = "=";
}

const testsInTime = (words) => ({ ">": words.after, ">=": words.notBefore, "<": words.before, "<=": words.notAfter });

export function fillCondition(row, fields, words) {
  const tested = fillSource(input(row, "on"), fields, row.dataset.row, words);
  box(row, "op").hidden = box(row, "value").hidden = !tested;
  if (!tested) return;
  const op = input(row, "op");
  nameOps(op, tested.type, testsInTime(words));
  fillValue(row, "value", tested, op.value === "in", words);
}

export function fillDerivation(row, fields, words) {
  const source = fillSource(input(row, "source"), fields, row.dataset.row, words);
  const own = fields.get(row.dataset.row);
  const column = fillColumn(row, "derive_column", source?.type === "choice" && source.list);
  row.querySelector("[data-derivation]").hidden = !source || Boolean(column);
  if (!source) return;
  for (const pair of rowsOf(row, "pairs")) {
    box(pair, "op").hidden = !isOrdered(source.type);
    nameOps(input(pair, "op"), source.type, testsInTime(words));
    fillValue(pair, "given", source, source.type === "multichoice", words);
    fillValue(pair, "result", own, own.type === "multichoice", words);
  }
}

// After the author picks the field to derive from: one line for each of its options.
export function offerPairs(row, fields) {
  const source = fields.get(input(row, "source").value);
  if (!source) return;
  if (source.type === "choice" && source.list) offerColumn(row, "derive_column", source.list, fields.get(row.dataset.row).label);
  const list = listOf(row, "pairs");
  const ids = source.options?.map(([id]) => id) ?? [""];
  const given = (pair) => picksIn(box(pair, "given"))[0] ?? "";
  for (const pair of rowsOf(row, "pairs")) if (!ids.includes(given(pair))) pair.remove();
  const present = rowsOf(row, "pairs").map(given);
  for (const id of ids) if (!present.includes(id)) setPicks(box(addRow(list), "given"), [id]);
  announce(list);
}
