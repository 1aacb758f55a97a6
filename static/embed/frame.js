// Inside the chat box: says who is writing, on every request, from what box.js put in the address.
(() => {
  // Only a listed website can frame this page. A bare link could put its reader into the sender's conversation.
  const given = new URLSearchParams(parent === window ? "" : location.hash.slice(1));
  document.addEventListener("htmx:configRequest", ({ detail: { headers } }) => {
    if (given.has("user")) headers["Slotsheet-User"] = encodeURIComponent(given.get("user"));
    else headers["Slotsheet-Guest"] = given.get("guest") || "";
    delete headers["HX-Current-URL"]; // it would repeat the fragment
  });
  document.addEventListener("keydown", (event) => {
    if (event.key === "Escape" && !event.isComposing) parent.postMessage("close", "*");
  });
  if (matchMedia("(hover: hover)").matches) document.getElementById("text").focus();
})();
