// Inside the chat box: says who is writing, on every request, from what box.js put in the address.
(() => {
  // Only a listed website can frame this page. A bare link could put its reader into the sender's conversation.
  const given = new URLSearchParams(parent === window ? "" : location.hash.slice(1));
  const who = given.has("user") ? { "Slotsheet-User": encodeURIComponent(given.get("user")) } : { "Slotsheet-Guest": given.get("guest") || "" };
  const [myData, whole] = ["my-data", "whole-picture"].map((id) => document.getElementById(id));
  document.addEventListener("htmx:configRequest", ({ detail: { headers } }) => {
    Object.assign(headers, who);
    delete headers["HX-Current-URL"]; // it would repeat the fragment
  });
  document.addEventListener("keydown", (event) => {
    if (event.key === "Escape" && !event.isComposing && !document.querySelector("dialog[open]")) parent.postMessage("close", "*");
  });
  myData.addEventListener("htmx:afterSwap", () => myData.open || myData.showModal());
  // A plain link or picture cannot say who is asking, so what it names is fetched first.
  const thumbnails = new Map();
  document.addEventListener("htmx:afterSettle", () => {
    for (const picture of document.querySelectorAll("img[data-src]:not([src])")) {
      const address = picture.dataset.src;
      if (!thumbnails.has(address)) thumbnails.set(address, fetch(address, { headers: who }).then((answer) => answer.blob()).then(URL.createObjectURL));
      thumbnails.get(address).then((src) => (picture.src = src), () => thumbnails.delete(address));
    }
  });
  document.addEventListener("click", async (event) => {
    const link = event.target.closest("a[download], a.file");
    if (!link) return;
    event.preventDefault();
    const answer = await fetch(link.href, { headers: who }).catch(() => null);
    if (!answer?.ok) return link.after(" ", answer ? await answer.text() : document.getElementById("trouble").dataset.offline);
    const href = URL.createObjectURL(await answer.blob());
    if (link.querySelector("img")) {
      URL.revokeObjectURL(whole.firstElementChild.src);
      whole.firstElementChild.src = href;
      return whole.open || whole.showModal();
    }
    const [, plain, encoded] = answer.headers.get("Content-Disposition").match(/filename(?:="(.+)"|\*=utf-8''(.+))/);
    Object.assign(document.createElement("a"), { href, download: plain ?? decodeURIComponent(encoded) }).click();
  });
  whole.addEventListener("click", () => whole.close());
  // The notice of a failed request lies behind an open dialog.
  myData.addEventListener("htmx:afterRequest", ({ detail }) => detail.successful || myData.close());
  if (matchMedia("(hover: hover)").matches) document.getElementById("text").focus();
})();
