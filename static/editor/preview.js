// The preview chat. Each request carries the editor's unsaved inputs and every message so far; the server keeps nothing.

import { renewToken } from "./session.js";

const AS_STAFF = "\t"; // as in conversations/trials/preview.py
const PAUSE_MS = 500; // after the last key, before the preview follows an edit

function start(preview) {
  const editor = document.querySelector("[data-editor]");
  const typed = preview.querySelector("[data-say]").elements.text;
  const failure = preview.querySelector("[data-failed]");
  let steps = [];
  let queue = Promise.resolve();
  let timer;

  function show(html) {
    for (const part of new DOMParser().parseFromString(html, "text/html").querySelectorAll("[data-part]")) {
      const shown = preview.querySelector(`[data-part="${part.dataset.part}"]`);
      if (shown.innerHTML === part.innerHTML) continue;
      shown.replaceChildren(...part.childNodes);
      shown.scrollTop = shown.scrollHeight;
    }
  }

  // Gives the reason if the steps were not played.
  async function play(wanted, again = false) {
    const body = new URLSearchParams(new FormData(editor.closest("form")));
    for (const step of wanted) body.append("preview", step);
    const answer = await fetch(preview.dataset.previewUrl, { method: "POST", body, redirect: "error" });
    if (answer.status === 403 && !again && (await renewToken(editor))) return play(wanted, true);
    if (!answer.ok) return answer.status === 413 ? answer.text() : preview.dataset.unreachable;
    show(await answer.text());
    steps = wanted;
    return "";
  }

  function update(next = () => steps, unsent = "") {
    clearTimeout(timer);
    queue = queue.then(async () => {
      failure.textContent = await play(next()).catch(() => preview.dataset.unreachable);
      failure.hidden = !failure.textContent;
      if (!failure.hidden) typed.value ||= unsent;
    });
  }

  editor.addEventListener("input", () => {
    clearTimeout(timer);
    timer = setTimeout(update, PAUSE_MS);
  });
  typed.form.addEventListener("submit", (event) => {
    event.preventDefault();
    const text = typed.value.trim();
    typed.value = "";
    if (text) update(() => [...steps, text], text);
  });
  preview.querySelector('[data-part="staff"]').addEventListener("submit", (event) => {
    event.preventDefault();
    const isChanged = (control) => (control.options ? !control.selectedOptions[0].defaultSelected : control.value !== control.defaultValue);
    const edits = [...event.target.elements].filter((each) => each.name && isChanged(each)).map((each) => [each.name, each.value]);
    const step = AS_STAFF + new URLSearchParams(edits);
    if (edits.length) update(() => (steps.at(-1) === step ? steps : [...steps, step]));
  });
  preview.addEventListener("click", ({ target }) => {
    if ("step" in target.dataset) update(() => [...steps, target.dataset.step]);
    if ("restart" in target.dataset) update(() => []);
    if (target.closest(".ed-choices")) typed.focus({ preventScroll: true }); // the pressed button is about to go
  });
  update();
}

document.querySelectorAll("[data-preview-url]").forEach(start);
