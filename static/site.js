// Shows failed requests. A plain-text answer is the server's own explanation; polls marked data-quiet fail silently.
(() => {
  const trouble = document.getElementById("trouble");
  let timer;
  document.addEventListener("htmx:afterRequest", ({ detail: { elt, xhr, successful } }) => {
    if (elt.hasAttribute("data-quiet")) return;
    trouble.hidden = Boolean(successful);
    if (successful) return;
    const explained = (xhr.getResponseHeader("Content-Type") || "").startsWith("text/plain");
    trouble.textContent = explained ? xhr.responseText : xhr.status ? trouble.dataset.failed : trouble.dataset.offline;
    clearTimeout(timer);
    timer = setTimeout(() => (trouble.hidden = true), 10000);
  });
})();
