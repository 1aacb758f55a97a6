// The preview chat. Each request carries the editor's unsaved inputs and the chat so far, so the server keeps nothing.

const PAUSE_MS = 500; // after the last key, before the preview follows an edit

function start(preview) {
  const editor = document.querySelector("[data-editor]");
  const say = preview.querySelector("[data-say]");
  let queue = Promise.resolve();
  let timer;

  async function exchange(sent) {
    const body = new URLSearchParams(new FormData(editor.closest("form")));
    body.set("preview-chat", preview.querySelector("[data-chat]")?.dataset.chat ?? "");
    for (const [name, value] of Object.entries(sent)) body.set(`preview-${name}`, value);
    const answer = await fetch(preview.dataset.previewUrl, { method: "POST", body, redirect: "error" });
    if (!answer.ok) throw new Error(answer.status);
    const parts = new DOMParser().parseFromString(await answer.text(), "text/html").querySelectorAll("[data-part]");
    for (const part of parts) {
      const shown = preview.querySelector(`[data-part="${part.dataset.part}"]`);
      if (shown.innerHTML === part.innerHTML) continue;
      shown.replaceChildren(...part.childNodes);
      shown.scrollTop = shown.scrollHeight;
    }
    return !preview.querySelector("[data-unsent]");
  }

  function send(sent = {}) {
    clearTimeout(timer);
    queue = queue.then(async () => {
      const taken = await exchange(sent).catch(() => null);
      preview.querySelector("[data-failed]").hidden = taken !== null;
      if (!taken && sent.text) say.elements.text.value ||= sent.text;
    });
  }

  editor.addEventListener("input", () => {
    clearTimeout(timer);
    timer = setTimeout(send, PAUSE_MS);
  });
  say?.addEventListener("submit", (event) => {
    event.preventDefault();
    const text = say.elements.text.value.trim();
    say.reset();
    if (text) send({ text });
  });
  preview.addEventListener("click", ({ target }) => {
    const button = target.closest("[data-send]");
    if (!button) return;
    send({ [button.dataset.send]: button.value });
    if (button.closest("[data-part]")) say.elements.text.focus({ preventScroll: true });
  });
  send();
}

document.querySelectorAll("[data-preview-url]").forEach(start);
