// The page works without this file. It adds Enter to send, scrolling, and a queue that shows a message at once,
// sends messages one by one, and keeps any that could not be sent.
(() => {
  // The second half of a double tap comes within half a second, and must not press the next question's button.
  const SETTLE_MS = 600;
  const UPLOAD_MS = 600_000; // 20 MB on a weak mobile signal
  const [composer, box, scroller, sender, outbox, unsent] = ["composer", "text", "scroller", "sender", "outbox", "unsent"].map((id) => document.getElementById(id));
  const toEnd = () => (scroller.scrollTop = scroller.scrollHeight);
  const newId = () => Array.from(crypto.getRandomValues(new Uint32Array(4)), (part) => part.toString(16)).join("");
  const lastReply = () => Array.from(scroller.querySelectorAll(".bubble:not(.user)")).pop().textContent;
  let sending = null; // the bubble whose request is under way
  let movedTo = null; // the page of the form that a message switched to, opened once the queue is empty
  let settling = null;
  let atEnd = true;

  if (matchMedia("(max-width: 46rem)").matches) document.querySelectorAll(".side details").forEach((fold) => (fold.open = false));
  offerFiles();
  toEnd();

  function offerFiles() {
    document.getElementById("attach").hidden = !document.querySelector("#thread [data-takes-files]");
  }

  function lockButtons() {
    for (const button of document.querySelectorAll(".says button, button[form=buttons]")) button.disabled = Boolean(settling || outbox.firstChild || chatFiles.any());
  }

  function sendNext() {
    lockButtons();
    if (sending) return;
    unsent.hidden = true;
    sending = outbox.firstChild;
    if (!sending) return movedTo && location.assign(movedTo);
    sender.setAttribute("hx-encoding", sending.files.length ? "multipart/form-data" : "");
    htmx.trigger(sender, "send");
  }

  // A message keeps its id on every try, so a lost answer never doubles a turn.
  function queue(text, id, files = []) {
    const bubble = Object.assign(document.createElement("p"), { className: "bubble user sending", textContent: text, text, files });
    if (files.length) {
      const previews = Object.assign(document.createElement("span"), { className: "files" });
      previews.append(...files.map(chatFiles.preview));
      bubble.append(previews, Object.assign(document.createElement("progress"), { value: 0 }));
    }
    bubble.dataset.id = id;
    outbox.append(bubble);
    sendNext();
    toEnd();
  }

  box.addEventListener("keydown", (event) => {
    // While a Chinese input method is composing, Enter picks a word. Safari reports that only as key code 229.
    if (event.key !== "Enter" || event.shiftKey || event.isComposing || event.keyCode === 229) return;
    event.preventDefault();
    if (box.value.trim() || chatFiles.any()) composer.requestSubmit();
  });

  document.addEventListener("submit", (event) => {
    const form = event.target;
    if (form !== composer && !form.matches(".says")) return;
    event.preventDefault();
    if (form !== composer) {
      if (matchMedia("(max-width: 46rem)").matches) form.closest("details")?.removeAttribute("open");
      return queue(event.submitter.value, form.elements.message_id.value);
    }
    const [first = [], ...more] = chatFiles.take();
    if (box.value.trim() || first.length) queue(box.value, newId(), first);
    for (const files of more) queue("", newId(), files);
    box.value = "";
  });

  sender.addEventListener("htmx:configRequest", ({ detail }) => {
    Object.assign(detail.parameters, { text: sending.text, message_id: sending.dataset.id });
    for (const file of sending.files) detail.formData.append("file", file);
    if (sending.files.length) detail.timeout = UPLOAD_MS;
    detail.path = movedTo || detail.path;
  });
  sender.addEventListener("htmx:beforeSend", ({ detail: { xhr } }) => {
    const bar = sending.querySelector("progress");
    if (bar) xhr.upload.addEventListener("progress", ({ loaded, total }) => (bar.value = total ? loaded / total : 0));
  });
  sender.addEventListener("htmx:beforeOnLoad", (event) => {
    const page = event.detail.xhr.getResponseHeader("HX-Redirect");
    if (!page) return;
    event.preventDefault();
    movedTo = page;
    event.detail.successful = true;
  });
  sender.addEventListener("htmx:afterRequest", ({ detail: { xhr, successful } }) => {
    const bubble = sending;
    const explained = (xhr.getResponseHeader("Content-Type") || "").startsWith("text/plain");
    // Sending the same again cannot help. Files that the server has no room for must not hold up later words either.
    const refused = xhr.status === 400 || xhr.status === 413 || (!successful && explained && bubble.files.length > 0);
    sending = null;
    if (!successful && !refused) {
      unsent.hidden = false;
      return toEnd();
    }
    if (refused) box.value = [bubble.text, box.value].filter(Boolean).join("\n");
    if (refused && bubble.files.length) {
      chatFiles.add(bubble.files, explained ? xhr.responseText : "");
      if (explained) setTimeout(() => (document.getElementById("trouble").hidden = true)); // the tray says it already
    }
    bubble.remove();
    setTimeout(sendNext); // htmx still holds this request
  });
  // Confirming while a photo still waits for Send would submit the ticket without it.
  document.addEventListener("tray-changed", () => {
    lockButtons();
    toEnd();
  });
  unsent.querySelector("button").addEventListener("click", sendNext);
  addEventListener("online", sendNext);

  document.addEventListener("htmx:beforeSwap", ({ detail }) => {
    atEnd = detail.elt === sender || scroller.scrollHeight - scroller.scrollTop - scroller.clientHeight < 80;
  });
  document.getElementById("thread").addEventListener("htmx:afterSwap", () => {
    // A poll may bring a message whose own answer was lost.
    for (const { dataset } of document.querySelectorAll("#thread [data-id]")) outbox.querySelector(`[data-id="${CSS.escape(dataset.id)}"]`)?.remove();
    unsent.hidden ||= !outbox.firstChild;
    clearTimeout(settling);
    settling = setTimeout(() => {
      settling = null;
      lockButtons();
    }, SETTLE_MS);
    lockButtons();
    offerFiles();
    if (atEnd) toEnd();
    const spoken = document.getElementById("spoken");
    if (spoken.textContent !== lastReply()) spoken.textContent = lastReply();
    // A pressed button is gone after the swap. On a phone, focusing the box would raise the keyboard.
    if (document.activeElement === document.body && matchMedia("(hover: hover)").matches) box.focus();
  });
})();
