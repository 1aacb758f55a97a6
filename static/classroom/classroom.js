// The pages work without this file. It adds the print button, and saves a student's notes as they type.
(() => {
  document.querySelector("[data-print]")?.addEventListener("click", () => print());

  const notes = document.querySelector("[data-autosave]");
  if (!notes) return;
  let timer;
  const save = () => {
    if (!timer) return;
    timer = clearTimeout(timer);
    const body = new URLSearchParams(new FormData(notes));
    body.set("typing", "");
    fetch(notes.action, { method: "POST", body, keepalive: true }).catch(() => (timer ||= setTimeout(save, 5000)));
  };
  notes.addEventListener("input", () => {
    clearTimeout(timer);
    timer = setTimeout(save, 1500);
  });
  notes.addEventListener("submit", () => (timer = clearTimeout(timer)));
  addEventListener("pagehide", save);
})();
