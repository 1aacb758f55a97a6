// The form editor: shows what fits each field, and answers its buttons and keys.

import { describeFields, example, fillCondition, fillDerivation, isTemporal, offerPairs } from "./pickers.js";
import { addRow, allowDragging, announce, box, focusRow, input, listOf, moveRow, putBack, removeRow, rowOf, rowsOf } from "./rows.js";

const root = { dataset: { row: "form" } };

function showField(row, field, words) {
  const shows = (name) => row.querySelector(`[data-shows="${name}"]`);
  const derived = Boolean(input(row, "source").value);
  shows("label").textContent = field.label;
  shows("type").textContent = input(row, "type").selectedOptions[0].text;
  shows("question").textContent = derived ? "" : input(row, "question").value;
  shows("optional").hidden = !input(row, "optional").checked;
  shows("on").hidden = !input(row, "on").value;
  shows("source").hidden = !derived;
  for (const part of row.querySelectorAll("[data-fits]")) part.hidden = !part.dataset.fits.split(" ").includes(field.type);
  box(row, "question").hidden = derived && !box(row, "question").querySelector(".errorlist");
  for (const name of ["min", "max"]) input(row, name).placeholder = isTemporal(field.type) ? example(field.type, words) : "";
}

function refreshField(row, fields, words) {
  showField(row, fields.get(row.dataset.row), words);
  fillCondition(row, fields, words);
  fillDerivation(row, fields, words);
}

function refresh(editor) {
  const [fields, words] = [describeFields(editor), editor.dataset];
  for (const row of rowsOf(editor, "fields")) refreshField(row, fields, words);
  for (const row of rowsOf(editor, "rules")) {
    fillCondition(row, fields, words);
    box(row, "keywords").hidden = Boolean(input(row, "on").value);
  }
  const webhook = editor.querySelector("[data-webhook]");
  if (webhook) webhook.hidden = input(root, "action").value !== "webhook";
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
    for (const option of found.options ?? []) {
      const line = addRow(listOf(row, "options"));
      input(line, "value").value = option.value;
      input(line, "synonyms").value = option.synonyms;
    }
  }
  offerOptions(row);
  announce(row);
}

function offerOptions(row) {
  if (!input(row, "type").value.endsWith("choice")) return;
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
    }
    if (name === "source") offerPairs(row, describeFields(editor));
    refresh(editor);
  });
  const unfolded = ({ target }) => target.open && refreshField(rowOf(target), describeFields(editor), editor.dataset);
  editor.addEventListener("toggle", unfolded, { capture: true });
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
  editor.closest("form").addEventListener("submit", () => delete editor.dataset.unsaved);
  window.addEventListener("beforeunload", (event) => "unsaved" in editor.dataset && event.preventDefault());
  allowDragging(listOf(editor, "fields"));
  typeOptions(editor);
  suggestShortName();
  refresh(editor);
  editor.querySelector("[data-mistakes]")?.focus();
}

document.querySelectorAll("[data-editor]").forEach(start);
