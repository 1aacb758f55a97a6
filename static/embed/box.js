// Runs on another website, and adds a button that opens the chat in a frame. It sets no cookie.
(() => {
  const script = document.currentScript;
  const chat = new URL(script.dataset.chat, script.src);
  const make = (tag, properties) => Object.assign(document.createElement(tag), properties);

  // Kept in the website's own storage, which browsers allow where they deny a frame any.
  function guest() {
    const bytes = crypto.getRandomValues(new Uint8Array(32));
    const fresh = Array.from(bytes, (byte) => byte.toString(16).padStart(2, "0")).join("");
    try {
      return (localStorage.slotsheetGuest ||= fresh);
    } catch {
      return fresh; // storage is switched off, so the conversation lasts as long as the page
    }
  }

  const label = script.dataset.label || "Chat";
  const button = make("button", { type: "button", textContent: label });
  const frame = make("iframe", { title: label, hidden: true });
  const box = make("slotsheet-chat", { hidden: true });
  const sheet = make("link", { rel: "stylesheet", href: new URL("box.css", script.src) });
  sheet.onload = sheet.onerror = () => (box.hidden = false);
  box.attachShadow({ mode: "open" }).append(sheet, button, frame);

  function show(open) {
    if (open && !frame.src) {
      chat.search = new URLSearchParams({ site: location.origin });
      // A browser sends no fragment to a server, so this stays out of every access log.
      chat.hash = new URLSearchParams(script.dataset.user ? { user: script.dataset.user } : { guest: guest() });
      frame.src = chat;
    }
    frame.hidden = !open;
    button.setAttribute("aria-expanded", open);
    (open ? frame : button).focus();
  }

  button.setAttribute("aria-expanded", false);
  button.addEventListener("click", () => show(frame.hidden));
  addEventListener("message", ({ source, data }) => source === frame.contentWindow && data === "close" && show(false));
  if (document.body) document.body.append(box);
  else addEventListener("DOMContentLoaded", () => document.body.append(box));
})();
