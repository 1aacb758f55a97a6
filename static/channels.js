// The channels' set-up pages: buttons that copy a value, and buttons that ask first.
document.addEventListener("click", (event) => {
  const { copy, done, confirm: question } = event.target.dataset;
  if (question && !confirm(question)) event.preventDefault();
  if (!copy) return;
  document.getElementById(copy).select();
  // navigator.clipboard is missing on plain http.
  if (document.execCommand("copy")) event.target.textContent = done;
});
