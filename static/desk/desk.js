// Editing in place, and keeping a refresh away from what is being typed.
(() => {
  const BUSY = ".editor, .opening, details.holds[open], .pick:checked, .stage-form:not(.refused) .typed-in";
  const on = (name, handler) => document.addEventListener(name, handler);
  const refresh = () => htmx.trigger(document.body, "changed");
  const transcript = document.querySelector(".transcript");
  let owed = false; // a refresh passed over a part that was being edited
  const carried = []; // what was typed for a change of stage that was refused: its panel is refreshed around it
  let atEnd = true;

  on("htmx:oobBeforeSwap", (event) => {
    const { target } = event.detail;
    if (!target.querySelector(BUSY)) return void carried.push(...target.querySelectorAll(".typed-in"));
    event.preventDefault();
    owed = true;
  });
  on("htmx:oobAfterSwap", () => carried.splice(0).forEach((input) => document.getElementById(input.id)?.replaceWith(input)));
  on("htmx:configRequest", ({ detail }) => {
    if (detail.elt.id !== "live" || !owed || document.querySelector(BUSY)) return;
    delete detail.headers["X-Seen"];
    owed = false;
  });
  // A refresh between the click and the editor's arrival would leave the editor no cell to go into.
  on("htmx:beforeRequest", (event) => {
    const { elt } = event.detail;
    if (!elt.matches(".cell")) return;
    if (elt.closest("td").matches(".opening, :has(.editor)")) return event.preventDefault();
    elt.closest("td").classList.add("opening");
  });
  on("htmx:afterRequest", ({ detail: { elt, xhr, successful } }) => {
    if (elt.id === "live") return void document.body.classList.toggle("offline", !successful);
    elt.closest(".opening")?.classList.remove("opening");
    if (elt.matches(".stage-form")) {
      if (successful) for (const input of elt.querySelectorAll(".typed-in")) input.classList.remove("typed-in");
      else elt.classList.add("refused");
      return refresh();
    }
    if (xhr.status !== 204 || !elt.matches("form:not(.editor)")) return;
    elt.reset();
    elt.closest("details")?.removeAttribute("open");
    if (elt.matches(".reply")) {
      atEnd = true;
      elt.elements.reply_id.value = crypto.getRandomValues(new Uint32Array(4)).join("");
      document.getElementById("cut").replaceChildren();
    }
    if (elt.querySelector("#do-claim, #do-take")) document.getElementById("reply").focus();
  });
  on("htmx:afterSettle", ({ target }) => {
    if (target.matches(".editor")) target.querySelector("input[name=value]:not([type])")?.select();
    if (target.id === "cut") target.scrollIntoView({ block: "nearest" });
    if (transcript && atEnd) transcript.scrollTop = transcript.scrollHeight;
  });
  if (transcript) {
    transcript.scrollTop = transcript.scrollHeight;
    transcript.addEventListener("scroll", () => (atEnd = transcript.scrollHeight - transcript.scrollTop - transcript.clientHeight < 40));
  }

  function cancel(editor) {
    const cell = editor.closest("td");
    if (!cell) return;
    editor.remove();
    cell.querySelector("a").focus();
    refresh();
  }
  on("click", ({ target }) => target.matches("[data-cancel]") && cancel(target.closest(".editor")));
  // The page may have been refreshed between the two clicks of a double click, with another button in the same place.
  on("click", (event) => event.detail > 1 && event.target.closest("button") && event.preventDefault());
  on("input", ({ target }) => {
    target.closest(".stage-form [id^=staff-]")?.classList.add("typed-in");
    if (target.id === "reply") document.getElementById("cut").replaceChildren();
  });
  on("change", ({ target }) => target.matches(".filters select") && target.form.requestSubmit());

  function neighbour(cell, key) {
    const row = cell.parentElement;
    if (key === "ArrowLeft") return cell.previousElementSibling;
    if (key === "ArrowRight") return cell.nextElementSibling;
    return (key === "ArrowUp" ? row.previousElementSibling : row.nextElementSibling)?.cells[cell.cellIndex];
  }
  on("keydown", (event) => {
    const { target, key } = event;
    if (event.isComposing) return;
    const editor = target.closest(".editor");
    if (editor && key === "Escape") return cancel(editor);
    if (key === "Enter" && (target.matches(".editor select") || (target.matches(".reply *, .editor *") && (event.ctrlKey || event.metaKey)))) {
      event.preventDefault();
      return target.form.requestSubmit();
    }
    if (!key.startsWith("Arrow") || event.altKey || !target.matches("tbody :is(td, th) > a")) return;
    let cell = target.parentElement;
    do cell = neighbour(cell, key);
    while (cell && !cell.querySelector(":scope > a"));
    event.preventDefault();
    cell?.querySelector("a").focus();
  });
})();
