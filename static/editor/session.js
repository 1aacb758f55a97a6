// A login can expire while a form is being edited. Saving then must not leave the page, which holds the only copy.

// Whether the author is logged in. Logging in again changes the CSRF token, so the form gets the present one.
export async function renewToken(editor) {
  if (!editor.dataset.sessionUrl) return true;
  const answer = await fetch(editor.dataset.sessionUrl, { redirect: "error" }).catch(() => null);
  if (answer?.ok) editor.closest("form").elements.csrfmiddlewaretoken.value = await answer.text();
  return Boolean(answer?.ok);
}

export function guardSaving(editor) {
  const [form, warning] = [editor.closest("form"), editor.querySelector("[data-logged-out]")];
  let step = "editing";
  window.addEventListener("pageshow", () => (step = "editing"));
  window.addEventListener("beforeunload", (event) => "unsaved" in editor.dataset && step !== "sent" && event.preventDefault());
  editor.addEventListener("input", () => (step = "editing"));
  form.addEventListener("submit", async (event) => {
    if (step === "cleared") {
      step = "sent";
      return;
    }
    event.preventDefault();
    if (step !== "editing") return; // a double click
    step = "asking";
    warning.hidden = await renewToken(editor);
    step = warning.hidden ? "cleared" : "editing";
    if (warning.hidden) setTimeout(() => form.requestSubmit(event.submitter));
    else warning.focus();
  });
}
