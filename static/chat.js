// The page works without this file. It adds Enter to send, scrolling, and keeps a message that could not be sent.
(() => {
  const composer = document.getElementById("composer");
  const box = document.getElementById("text");
  const scroller = document.getElementById("scroller");
  const toEnd = () => (scroller.scrollTop = scroller.scrollHeight);
  const newId = () => Array.from(crypto.getRandomValues(new Uint32Array(4)), (part) => part.toString(16)).join("");
  const lastReply = () => Array.from(scroller.querySelectorAll(".bubble:not(.user)")).pop().textContent;
  let unanswered = null; // sent again with the same id, so that a lost answer never doubles a turn

  if (matchMedia("(max-width: 46rem)").matches) document.getElementById("ticket-fold").open = false;
  toEnd();

  box.addEventListener("keydown", (event) => {
    // While a Chinese input method is composing, Enter picks a word. Safari reports that only as key code 229.
    if (event.key !== "Enter" || event.shiftKey || event.isComposing || event.keyCode === 229) return;
    event.preventDefault();
    if (box.value.trim()) composer.requestSubmit();
  });

  composer.addEventListener("htmx:configRequest", (event) => {
    const text = box.value;
    if (!text.trim()) return event.preventDefault();
    unanswered = unanswered?.text === text ? unanswered : { text, id: newId() };
    event.detail.parameters.message_id = unanswered.id;
    box.value = "";
  });

  composer.addEventListener("htmx:afterRequest", ({ detail }) => {
    if (detail.successful) unanswered = null;
    else box.value = [unanswered.text, box.value].filter(Boolean).join("\n");
  });

  let atEnd = true;
  document.addEventListener("htmx:beforeSwap", ({ detail }) => {
    atEnd = detail.requestConfig.verb === "post" || scroller.scrollHeight - scroller.scrollTop - scroller.clientHeight < 80;
  });
  document.addEventListener("htmx:afterSettle", () => {
    if (atEnd) toEnd();
    const spoken = document.getElementById("spoken");
    if (spoken.textContent !== lastReply()) spoken.textContent = lastReply();
    // A pressed button is gone after the swap. On a phone, focusing the box would raise the keyboard.
    if (document.activeElement === document.body && matchMedia("(hover: hover)").matches) box.focus();
  });
})();
