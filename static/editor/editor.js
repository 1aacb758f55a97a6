// The form editor: shows what fits each field, and answers its buttons and keys.

import { addObviousRule, fillComputation, fillLimit, fillRule, fillWeekdays, offerRule } from "./limits.js";
import { fillList, offerColumn } from "./lists.js";
import { describeFields, example, fillCondition, fillDerivation, isNumeric, isTemporal, offerPairs, takes } from "./pickers.js";
import { addRow, allowDragging, announce, fillRow, focusRow, input, listOf, moveRow, partsOf, putBack, removeRow, rowOf, rowsOf } from "./rows.js";
import { guardSaving } from "./session.js";
import { allowQuoting, allowTests, fillNotice, fillQuotes, useSet } from "./stages.js";

const root = { dataset: { row: "form" } };

const valueOf = (control) => (control.type === "checkbox" ? (control.checked ? "on" : "") : control.value);

// A setting is shown while the inputs that it depends on have certain values, and while it has a mistake.
function showWhatFits(row) {
  for (const part of partsOf(row, "[data-when]")) {
    const fits = Object.entries(JSON.parse(part.dataset.when)).every(([name, values]) => values.includes(valueOf(input(row, name))));
    part.hidden = !fits && !part.querySelector(".errorlist");
  }
}

function showField(row, field, words) {
  const shows = (name) => row.querySelector(`[data-shows="${name}"]`);
  const [derived, staff] = [Boolean(input(row, "source").value || input(row, "compute").value), input(row, "staff").checked];
  shows("label").textContent = field.label;
  shows("type").textContent = input(row, "type").selectedOptions[0].text;
  shows("question").textContent = derived || staff ? "" : input(row, "question").value;
  shows("optional").hidden = staff || !input(row, "optional").checked;
  shows("on").hidden = !input(row, "on").value;
  shows("source").hidden = !derived;
  shows("staff").hidden = !staff;
  for (const part of row.querySelectorAll("[data-takes]")) part.hidden = !takes(field.type, part.dataset.takes) || Boolean(field.list);
  fillList(row, field);
  for (const name of ["min", "max"]) input(row, name).placeholder = isTemporal(field.type) ? example(field.type, words) : "";
}

function refreshRow(row, fields, words) {
  const has = (selector) => partsOf(row, selector).length;
  if (fields.has(row.dataset.row)) showField(row, fields.get(row.dataset.row), words);
  if (has("[data-condition]")) fillCondition(row, fields, words);
  if (has("[data-derivation]")) fillDerivation(row, fields, words);
  if (has("[data-occasions]")) fillNotice(row, fields, words);
  if (has("[data-computation]")) fillComputation(row, fields, words);
  if (has("[data-weekdays]")) fillWeekdays(row, words);
  if (row.parentElement.dataset.list === "rules") fillRule(row, fields, words);
  if (row.parentElement.dataset.list === "limits") fillLimit(row, fields, words);
  fillQuotes(row, fields);
  showWhatFits(row);
}

function refresh(editor) {
  const fields = describeFields(editor);
  for (const row of editor.querySelectorAll('[data-parent="form"] > [data-row]')) refreshRow(row, fields, editor.dataset);
  offerRule(editor, fields);
  showWhatFits(editor);
}

// Leaving a name by a click asks for a suggestion. Were it shown in mid-click, the button would move from under the mouse.
let clickOver = Promise.resolve();
document.addEventListener("pointerdown", () => {
  clickOver = new Promise((resolve) => {
    document.addEventListener("click", resolve, { once: true });
    setTimeout(resolve, 3000); // opening a drop-down may give no click
  });
});

// Fills a new field's untouched inputs from its name.
async function suggest(editor, row) {
  const name = input(row, "label").value.trim();
  if (!name || input(row, "key").value || "typeChosen" in row.dataset) return;
  const query = new URLSearchParams({ name, language: input(root, "language").value });
  const found = await fetch(`${editor.dataset.suggestUrl}?${query}`).then((answer) => answer.ok && answer.json()).catch(() => null);
  await clickOver;
  if (!found || !row.isConnected || "typeChosen" in row.dataset || input(row, "label").value.trim() !== name) return;
  for (const setting of ["type", "question", "unit"]) {
    const target = input(row, setting);
    if (target.value !== (target.dataset.suggested ?? (setting === "type" ? "text" : ""))) continue;
    target.value = target.dataset.suggested = found[setting];
    if (target === document.activeElement) target.select?.(); // so that typing replaces it
  }
  // The name may have carried a note, as in "Size (S/M/L)".
  input(row, "label").value = found.label;
  input(row, "optional").checked ||= Boolean(found.optional);
  if (!rowsOf(row, "options").length) {
    for (const option of Object.values(found.options ?? {})) fillRow(addRow(listOf(row, "options")), option);
  }
  offerOptions(row);
  announce(row);
}

function offerOptions(row) {
  if (!takes(input(row, "type").value, "options")) return;
  while (rowsOf(row, "options").length < 2) addRow(listOf(row, "options"));
}

function makeSecret() {
  input(root, "secret").value = `whsec_${btoa(String.fromCharCode(...crypto.getRandomValues(new Uint8Array(24))))}`;
  input(root, "secret").select();
}

function press(editor, button) {
  const actions = {
    up: () => moveRow(rowOf(button), -1),
    down: () => moveRow(rowOf(button), 1),
    remove: () => removeRow(rowOf(button)),
    undo: () => putBack(button.closest("li")),
    secret: makeSecret,
    rule: () => addObviousRule(editor, describeFields(editor)),
    set: () => useSet(editor, JSON.parse(button.parentElement.dataset.sets)[input(root, "language").value][button.value]),
  };
  if (button.dataset.add) focusRow(addRow(button.previousElementSibling));
  else actions[button.dataset.do]();
  announce(editor);
}

function goTo(id) {
  const holder = document.getElementById(id)?.closest("[data-input]");
  if (!holder) return;
  for (let part = holder; (part = part.parentElement.closest("details")); ) part.open = true;
  holder.scrollIntoView({ block: "center" });
  holder.querySelector(":is(input, select, textarea):not([hidden], [type=hidden])")?.focus({ preventScroll: true });
}

function typeOptions(editor) {
  const optionOf = (target) => target.matches('[data-list="options"] input') && rowOf(target);
  editor.addEventListener("keydown", (event) => {
    // Enter also ends a word in a Chinese input method.
    if (event.key !== "Enter" || event.isComposing || !event.target.matches("input")) return;
    event.preventDefault();
    const row = optionOf(event.target);
    if (!row) return;
    const next = row.nextElementSibling;
    focusRow(next?.dataset.row && !input(next, "value").value ? next : addRow(row.parentElement, row));
  });
  editor.addEventListener("paste", (event) => {
    let row = optionOf(event.target);
    const lines = event.clipboardData.getData("text").split(/[\r\n]+/).filter((line) => line.trim());
    if (!row || lines.length < 2 || event.target !== input(row, "value")) return;
    event.preventDefault();
    for (const line of lines) {
      if (input(row, "value").value) row = addRow(row.parentElement, row);
      const [value, ...synonyms] = line.trim().split("\t");
      input(row, "value").value = value;
      input(row, "synonyms").value ||= synonyms.join(", ");
    }
    announce(editor);
  });
}

function suggestShortName() {
  const [title, slug] = [input(root, "title"), input(root, "slug")];
  const show = () => {
    slug.placeholder = (title.value.normalize("NFKC").toLowerCase().match(/[\p{L}\p{N}_]+/gu) ?? []).join("-").slice(0, 60);
  };
  if (!slug) return;
  title.addEventListener("input", show);
  show();
}

function start(editor) {
  editor.addEventListener("input", (event) => {
    editor.dataset.unsaved = "";
    const [name, row] = [event.target.closest("[data-input]")?.dataset.input, rowOf(event.target)];
    if (name === "type") {
      row.dataset.typeChosen = "";
      offerOptions(row);
      if (!isNumeric(event.target.value)) input(row, "compute").value = "";
    }
    if (name === "list") offerColumn(row, "list_column", event.target.value, input(row, "label").value.trim());
    if (name === "source") offerPairs(row, describeFields(editor));
    refresh(editor);
  });
  const unfolded = (row) => (row === editor ? refresh(editor) : refreshRow(row, describeFields(editor), editor.dataset));
  editor.addEventListener("toggle", ({ target }) => target.open && unfolded(rowOf(target)), { capture: true });
  editor.addEventListener("change", (event) => {
    if (event.target.closest('[data-input="label"]')) suggest(editor, rowOf(event.target));
  });
  document.addEventListener("click", (event) => {
    const [button, link] = [event.target.closest("[data-do], [data-add]"), event.target.closest("[data-goto]")];
    if (button && editor.contains(button)) press(editor, button);
    if (link) {
      event.preventDefault();
      goTo(link.hash.slice(1));
    }
  });
  guardSaving(editor);
  allowDragging(listOf(editor, "fields"));
  allowQuoting(editor);
  allowTests(editor);
  typeOptions(editor);
  suggestShortName();
  refresh(editor);
  editor.closest("form").querySelector("[data-mistakes]")?.focus();
}

document.querySelectorAll("[data-editor]").forEach(start);
