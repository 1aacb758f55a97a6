// The channels' set-up pages: buttons that copy a value, that ask first, and that take a while.
document.addEventListener("click", (event) => {
  const { copy, done, confirm: question } = event.target.dataset;
  if (question && !confirm(question)) event.preventDefault();
  if (!copy) return;
  document.getElementById(copy).select();
  // navigator.clipboard is missing on plain http.
  if (document.execCommand("copy")) event.target.textContent = done;
});

// A test can take many seconds. The button says so, and a second press sends nothing.
document.addEventListener("submit", (event) => {
  const button = event.submitter;
  if (!button?.dataset.busy) return;
  if (button.ariaBusy) event.preventDefault();
  button.ariaBusy = "true";
  button.textContent = button.dataset.busy;
});
