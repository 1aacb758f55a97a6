// A list's page: shows the inputs of the picked source, and the columns of a file as soon as it is chosen.

for (const form of document.querySelectorAll("[data-list-source]")) {
  const columns = form.querySelector("[data-columns]");
  let latest = 0;

  const show = () => {
    for (const part of form.querySelectorAll("[data-for]")) part.hidden = !part.dataset.for.split(" ").includes(form.elements.source.value);
  };

  const offerColumns = async () => {
    const [body, mine] = [new FormData(form), ++latest];
    const file = form.elements.file;
    if (file.files[0].size > file.dataset.most) {
      // The server hangs up on so large a request, and could not say why.
      file.value = "";
      columns.replaceChildren(Object.assign(document.createElement("p"), { className: "notice error", textContent: file.dataset.tooLarge }));
      return;
    }
    body.set("offer", "");
    const answer = await fetch(location.pathname, { method: "POST", body }).catch(() => null);
    const page = answer?.ok && !answer.redirected && (await answer.text());
    if (mine !== latest) return;
    if (page) columns.innerHTML = page;
    else columns.textContent = columns.dataset.failed;
  };

  form.addEventListener("change", ({ target }) => {
    show();
    if (["file", "sheet"].includes(target.name) && form.elements.file.files.length) offerColumns();
  });
  // A second click would be told that the name is taken, by the first.
  form.addEventListener("submit", () => (form.querySelector("button").disabled = true));
  addEventListener("pageshow", () => (form.querySelector("button").disabled = false));
  show();
}
