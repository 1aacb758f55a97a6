// The print button, a test's scrolling, and saving a student's notes as they type. The pages' own buttons save without it.
(() => {
  document.querySelector("[data-print]")?.addEventListener("click", () => print());

  // The strip above a test grows and shrinks, which would push the latest reply out of sight.
  const scroller = document.getElementById("scroller");
  if (scroller) new ResizeObserver(() => (scroller.scrollTop = scroller.scrollHeight)).observe(scroller);

  const notes = document.querySelector("[data-autosave]");
  if (!notes) return;
  const status = document.getElementById("autosaved");
  let timer, saving, unsaved = false, failed = false;

  const show = (text, level) => Object.assign(status, { textContent: text, className: `notice saving ${level}`, hidden: false });
  const later = (delay) => {
    clearTimeout(timer);
    timer = setTimeout(save, delay);
  };
  // A new login in another tab replaces the token that this page was given.
  const renewToken = () => {
    const token = document.cookie.match(/(?:^|; )csrftoken=([^;]+)/)?.[1];
    if (token) notes.elements.csrfmiddlewaretoken.value = token;
  };

  async function send() {
    unsaved = false;
    renewToken();
    try {
      const body = new URLSearchParams(new FormData(notes));
      const keepalive = document.visibilityState === "hidden";
      const response = await fetch(notes.dataset.autosave, { method: "POST", body, keepalive, redirect: "manual" });
      if (!response.ok) throw response;
      const { stamps, trouble, notice } = await response.json();
      for (const [name, stamp] of Object.entries(stamps)) notes.elements[`${name}_stamp`].value = stamp;
      failed = Boolean(trouble);
      show(trouble || `${status.dataset.saved} ${notice}`, trouble ? "error" : notice ? "warning" : "");
    } catch (error) {
      const loggedOut = error.type === "opaqueredirect" || error.status === 403 || error.status === 404;
      show(loggedOut ? status.dataset.loggedOut : status.dataset.offline, "error");
      unsaved = failed = true;
      later(3000);
    }
  }
  // One at a time, since each save needs the stamps that the last one returned.
  function save() {
    if (saving) later(300);
    else if (unsaved) saving = send().finally(() => (saving = null));
  }

  notes.addEventListener("input", () => {
    unsaved = true;
    status.hidden = !failed;
    later(1500);
  });
  notes.addEventListener("submit", (event) => {
    renewToken();
    if (saving) {
      event.preventDefault();
      saving.then(() => notes.requestSubmit(event.submitter));
    } else unsaved = failed = false;
  });
  document.addEventListener("visibilitychange", save);
  addEventListener("beforeunload", (event) => failed && event.preventDefault());
})();
