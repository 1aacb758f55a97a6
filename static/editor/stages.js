// What follows submission: ready sets of stages, answers quoted in their messages, and notices.

import { fillSource, fillValue, isStale } from "./pickers.js";
import { addRow, announce, fillRow, input, listOf, partsOf, rowOf, rowsOf, removeRow } from "./rows.js";
import { renewToken } from "./session.js";

// Replaces the stages by those of `set`, if there is one, and adds the staff fields that the form lacks.
export function useSet(editor, set) {
  const stages = Object.values(set?.stages ?? {});
  const present = new Map(rowsOf(editor, "stages").map((row) => [input(row, "name").value.trim(), row]));
  for (const row of rowsOf(editor, "stages")) {
    if (!stages.some((stage) => present.get(stage.name) === row)) removeRow(row);
  }
  const list = listOf(editor, "stages");
  for (const stage of stages) {
    const row = list.appendChild(present.get(stage.name) ?? fillRow(addRow(list), stage));
    row.querySelector(".ed-more").open = Boolean(row.querySelector(".ed-more :checked"));
  }
  const labels = rowsOf(editor, "fields").map((row) => input(row, "label").value.trim());
  for (const field of Object.values(set?.fields ?? {}).filter((each) => !labels.includes(each.label))) {
    const row = fillRow(addRow(listOf(editor, "fields")), { ...field, key: "" });
    row.dataset.typeChosen = "";
    row.querySelector("details").open = false;
    row.querySelector(".ed-more").open = true;
  }
}

export function fillQuotes(row, fields) {
  for (const select of partsOf(row, "[data-quote]")) {
    const labels = [...fields.values()].map((field) => field.label);
    if (isStale(select, labels)) select.replaceChildren(select.options[0], ...labels.map((label) => new Option(label)));
  }
}

// A message quotes a field by its name, and follows when that is changed.
export function allowQuoting(editor) {
  editor.addEventListener("change", ({ target }) => {
    if (!target.matches("[data-quote]") || !target.value) return;
    const text = target.parentElement.querySelector("textarea");
    if (!("visited" in text.dataset)) text.selectionStart = text.value.length;
    text.setRangeText(`{${target.value}}`, text.selectionStart, text.selectionEnd, "end");
    target.value = "";
    text.focus();
    announce(text);
  });
  editor.addEventListener("focusin", ({ target }) => (target.dataset.visited = target.value));
  editor.addEventListener("change", ({ target }) => {
    if (!target.closest('[data-input="label"]') || !target.dataset.visited) return;
    for (const select of editor.querySelectorAll("[data-quote]")) {
      const text = select.parentElement.querySelector("textarea");
      text.value = text.value.replaceAll(`{${target.dataset.visited.trim()}}`, () => `{${target.value.trim()}}`);
    }
    announce(editor);
  });
}

export function fillNotice(row, fields, words) {
  const stages = rowsOf(row.closest("[data-editor]"), "stages").map((each) => [each.dataset.row, input(each, "name").value.trim()]);
  const occasions = JSON.parse(row.querySelector("[data-occasions]").dataset.occasions);
  fillValue(row, "occasions", { options: [...occasions, ...stages.filter(([, name]) => name)] }, true, words);
  const [via, address, typed] = [input(row, "via").value, row.querySelector("[data-address]"), input(row, "to")];
  fillSource(input(row, "holder"), fields, "", words);
  address.hidden = ["email", "chat"].includes(via) && Boolean(input(row, "holder").value);
  typed.readOnly = "fixed" in address.dataset;
  typed.placeholder = address.dataset.fixed ?? { email: "name@example.com", chat: words.member }[via] ?? "https://…";
}

export function allowTests(editor) {
  editor.addEventListener("click", async ({ target: button }) => {
    if (!button.dataset.test) return;
    const said = button.nextElementSibling;
    [button.disabled, said.textContent] = [true, "…"];
    await renewToken(editor);
    const body = new URLSearchParams(new FormData(editor.closest("form")));
    body.set("notice", rowOf(button).dataset.row);
    const answer = await fetch(button.dataset.test, { method: "POST", body, redirect: "error" }).catch(() => null);
    said.textContent = [200, 422].includes(answer?.status) ? await answer.text() : editor.dataset.unreachable;
    said.className = answer?.ok ? "" : "ed-failed";
    button.disabled = false;
  });
}
