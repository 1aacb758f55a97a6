// Keeps the number of waiting tickets current, in the top bar and in the tab's title. The admin has no htmx.
(() => {
  const title = document.title;
  const badge = () => document.getElementById("handoff-count");
  const retitle = () => (document.title = badge().hidden ? title : `(${badge().textContent}) ${title}`);
  retitle();
  document.addEventListener("htmx:afterSettle", retitle);
  setInterval(async () => {
    const answer = await fetch(badge().dataset.url, { redirect: "manual" }).catch(() => null);
    if (!answer?.ok) return;
    const { waiting } = await answer.json();
    Object.assign(badge(), { textContent: waiting, hidden: !waiting });
    retitle();
  }, 5000);
})();
