document.getElementById("copy-link").addEventListener("click", ({ target }) => {
  document.getElementById("link").select();
  // navigator.clipboard is missing on plain http, which is how a local network is served.
  if (document.execCommand("copy")) target.textContent = target.dataset.done;
});
