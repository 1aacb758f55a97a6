// A list's page: shows the inputs of the picked source, and the columns of a file as soon as it is chosen.

for (const form of document.querySelectorAll("[data-list-source]")) {
  const columns = form.querySelector("[data-columns]");
  let [latest, answered] = [0, 0];

  const show = () => {
    for (const part of form.querySelectorAll("[data-for]")) part.hidden = !part.dataset.for.split(" ").includes(form.elements.source.value);
  };

  const offerColumns = async () => {
    const [body, mine] = [new FormData(form), ++latest];
    const file = form.elements.file;
    if (file.files[0].size > file.dataset.most) {
      // The server hangs up on so large a request, and could not say why.
      [file.value, answered] = ["", mine];
      columns.replaceChildren(Object.assign(document.createElement("p"), { className: "notice error", textContent: file.dataset.tooLarge }));
      return;
    }
    body.set("offer", "");
    const answer = await fetch(location.pathname, { method: "POST", body }).catch(() => null);
    const page = answer?.ok && !answer.redirected && (await answer.text());
    if (mine !== latest) return;
    answered = mine;
    if (page) columns.innerHTML = page;
    else columns.textContent = columns.dataset.failed;
  };

  form.addEventListener("change", ({ target }) => {
    show();
    for (const box of columns.querySelectorAll("input")) box.setCustomValidity("");
    if (["file", "sheet"].includes(target.name) && form.elements.file.files.length) offerColumns();
  });
  form.addEventListener("submit", (event) => {
    // The server's refusal would come on a new page, which no longer has the file.
    const first = !columns.hidden && !columns.querySelector(":checked") && columns.querySelector("input:enabled");
    if (!columns.hidden && answered < latest) event.preventDefault(); // the columns are about to appear
    else if (first) {
      event.preventDefault();
      first.setCustomValidity(first.closest("[data-none]").dataset.none);
      first.reportValidity();
    } else form.querySelector("button").disabled = true; // a second click would be told that the name is taken
  });
  addEventListener("pageshow", () => (form.querySelector("button").disabled = false));
  show();
}
