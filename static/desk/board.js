// Ticking tickets for a change of stage. A dragged card is ticked too, so it goes through the same bar and button.
(() => {
  const on = (name, handler) => document.addEventListener(name, handler);
  const filters = document.querySelector(".filters").elements;
  // A month and a range of days are two ways to say the same thing, so setting one clears the other.
  filters.month.addEventListener("change", () => (filters.first.value = filters.last.value = ""));
  for (const day of [filters.first, filters.last]) day.addEventListener("change", () => (filters.month.value = ""));

  const bulk = document.getElementById("bulk");
  if (!bulk) return;
  const picks = () => Array.from(document.querySelectorAll(".pick"));
  const recount = () => (bulk.querySelector("output").value = picks().filter((pick) => pick.checked).length);
  let dragged = null;

  on("change", ({ target }) => {
    if (target.matches(".pick-all")) for (const pick of picks()) pick.checked = target.checked;
    recount();
  });
  bulk.addEventListener("reset", () => document.querySelectorAll(".pick-all").forEach((all) => (all.checked = false)));
  bulk.addEventListener("submit", ({ submitter }) => setTimeout(() => (submitter.disabled = true)));
  addEventListener("pageshow", () => {
    bulk.querySelector(".primary").disabled = false;
    recount();
  });

  on("dragstart", ({ target }) => (dragged = target.closest?.(".lane .card"))?.classList.add("opening"));
  on("dragend", () => {
    dragged?.classList.remove("opening");
    dragged = null;
  });
  const laneUnder = (event) => dragged && event.target.closest(".lane[data-stage]:not(:has(.opening))");
  on("dragover", (event) => laneUnder(event) && event.preventDefault());
  on("drop", (event) => {
    const lane = laneUnder(event);
    if (!lane) return;
    event.preventDefault();
    dragged.querySelector(".pick").checked = true;
    bulk.elements.stage.value = lane.dataset.stage;
    recount();
    (bulk.querySelector("textarea") || bulk.querySelector(".primary")).focus();
  });
})();
