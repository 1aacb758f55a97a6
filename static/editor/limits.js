// Rules and limits as sentences with drop-downs, and a field's computation and days of the week.

import { fillColumn } from "./lists.js";
import { fillSource, fillValue, isStale, isTemporal, nameOps, picksIn, setPicks } from "./pickers.js";
import { addRow, box, fillRow, focusRow, input, listOf, rowsOf } from "./rows.js";

// A drop-down for each picked field, and one more to add another. With `count`, there are exactly so many.
function fillNames(row, name, fields, words, { among, count } = {}) {
  const holder = box(row, name);
  const [picker, said] = [holder.querySelector("[data-picker]"), holder.parentElement.dataset];
  const offered = [...fields].filter(([id, field]) => id !== row.dataset.row && (!among || among.includes(field.type)));
  const picks = picksIn(holder);
  input(row, name).hidden = true;
  if (!isStale(picker, offered.map(([id, field]) => [id, field.label]), picks, count)) return;
  const focused = [...picker.querySelectorAll("select")].indexOf(document.activeElement);
  const selects = Array.from({ length: count ?? picks.length + 1 }, (_, at) => {
    const [select, picked] = [document.createElement("select"), picks[at] ?? ""];
    const nothing = count || !picks.length ? said.nothing : picked ? said.none : said.another;
    select.append(new Option(nothing, ""), ...offered.map(([id, field]) => new Option(field.label, id)));
    if (picked && !offered.some(([id]) => id === picked)) select.append(new Option(fields.get(picked)?.label ?? words.gone, picked));
    select.value = picked;
    select.className = nothing === said.another ? "ed-another" : "";
    select.setAttribute("aria-label", `${input(row, name).labels[0].textContent} ${at + 1}`);
    select.disabled = at > picks.length; // the start comes before the end
    select.addEventListener("input", () => setPicks(holder, selects.map((each) => each.value)));
    return select;
  });
  picker.replaceChildren(...selects.flatMap((select, at) => (at && !select.className ? [count ? said.to : said.and, select] : [select])));
  selects[focused]?.focus();
}

export function fillComputation(row, fields, words) {
  const way = JSON.parse(row.querySelector("[data-computation]").dataset.computation)[input(row, "compute").value];
  box(row, "of").hidden = !way;
  if (way?.length) setPicks(box(row, "of"), picksIn(box(row, "of")).slice(0, 2));
  if (way) fillNames(row, "of", fields, words, { among: way.among, count: way.length ? 2 : undefined });
}

export function fillWeekdays(row, words) {
  fillValue(row, "weekdays", { options: JSON.parse(row.querySelector("[data-weekdays]").dataset.weekdays) }, true, words);
}

export function fillRule(row, fields, words) {
  const field = fillSource(input(row, "field"), fields, "", words);
  fillSource(input(row, "other"), fields, input(row, "field").value, words);
  if (field) nameOps(input(row, "op"), field.type, { ">": words.later, ">=": words.notEarlier, "<": words.earlier, "<=": words.notLater });
}

// One line for each option. That of a removed option only hides, since the option can be put back.
function fillPlaces(row, options) {
  const lines = new Map(rowsOf(row, "places").map((line) => [input(line, "option").value, line]));
  for (const line of lines.values()) line.hidden = true;
  for (const [id, text] of options) {
    const line = lines.get(id) ?? addRow(listOf(row, "places"));
    if (!lines.has(id)) [input(line, "option").value, input(line, "number").value] = [id, input(row, "max").value];
    input(line, "number").labels[0].textContent = text;
    line.hidden = false;
  }
}

// A limit on an items field is its stock. That has other words around the same inputs, and counts each line's own quantity.
const usualWords = new WeakMap();
function wordAsStock(row, stock) {
  const help = row.querySelector("[data-stock]");
  const words = [...help.dataset.stock.split(/\{\w+\}/), ` ${help.dataset.apart}`];
  const places = [...row.querySelectorAll('.ed-sentence > span[data-when*="capacity"]'), input(row, "apart").nextSibling];
  for (const [at, place] of places.entries()) {
    if (!usualWords.has(place)) usualWords.set(place, place.textContent);
    place.textContent = stock ? words[at] : usualWords.get(place);
  }
  help.hidden = !stock;
  row.classList.toggle("ed-stock", stock);
}

export function fillLimit(row, fields, words) {
  fillNames(row, "same", fields, words);
  wordAsStock(row, picksIn(box(row, "same")).some((id) => fields.get(id)?.type === "items"));
  for (const name of ["from", "to", "count"]) fillSource(input(row, name), fields, "", words);
  const first = fields.get(picksIn(box(row, "same"))[0]);
  const options = first?.type !== "boolean" && first?.options;
  const apart = Boolean(options) && input(row, "apart").checked;
  box(row, "apart").hidden = !options;
  const each = apart || Boolean(fillColumn(row, "max_column", first?.list));
  input(row, "max").hidden = each;
  box(row, "max").classList.toggle("ed-apart", each);
  fillPlaces(row, apart ? options : []);
}

const START = /开始|起始|出发|入住|借[用出]|\b(start|begin|from|first|check.?in|pick.?up|depart)/i;
const END = /结束|截止|终止|返[回程]|退房|离[店开]|归还|\b(end|finish|until|to$|last|check.?out|drop.?off|return)/i;

// A start, and the next field of its type if that is an end and no rule compares the two.
function obviousRule(editor, fields) {
  const compared = rowsOf(editor, "rules").map((row) => [input(row, "field").value, input(row, "other").value]);
  const timed = [...fields].filter(([, field]) => isTemporal(field.type));
  for (const [at, [other, start]] of timed.entries()) {
    const [field, end] = timed.slice(at + 1).find(([, each]) => each.type === start.type) ?? [];
    if (!end || !START.test(start.label) || !END.test(end.label)) continue;
    if (compared.some((pair) => pair.includes(field) && pair.includes(other))) continue;
    return { field, other, op: start.type === "date" ? ">=" : ">" };
  }
  return null;
}

export function offerRule(editor, fields) {
  const [offer, rule] = [editor.querySelector("[data-obvious]"), obviousRule(editor, fields)];
  offer.closest("details")?.before(offer); // its card may be folded
  offer.hidden = !rule;
  if (!rule) return;
  const labels = { end: fields.get(rule.field).label, start: fields.get(rule.other).label };
  offer.firstElementChild.textContent = offer.dataset[rule.op === ">" ? "after" : "notBefore"].replace(/\{(\w+)\}/g, (_, name) => labels[name]);
}

export function addObviousRule(editor, fields) {
  const [rule, row] = [obviousRule(editor, fields), addRow(listOf(editor, "rules"))];
  row.closest("details").open = true;
  fillRule(row, fields, editor.dataset);
  focusRow(fillRow(row, rule));
}
