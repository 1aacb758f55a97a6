"""The language model's help for authors: a form drafted from a sentence, and a tab of wordings to accept or not."""

import json
from collections.abc import Callable
from dataclasses import astuple
from typing import TypeVar

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from botadmin.admin.pages import page
from conversations.background import rates
from conversations.turns.assist import current_settings
from conversations.turns.assist.records import explained
from slots.catalog import live, save_form
from slots.checks import FormError, checked
from slots.document import to_document
from slots.editor import links
from slots.editor.tabs import author_page
from slots.models import Form
from slots.platform.database import writing
from slots.platform.refusals import Refused
from slots.privacy import store as denylists
from slots.spec import FormSpec, Language
from slots.text import clean
from understanding.model import ModelError, Settings, authoring

T = TypeVar("T")
MAX_DESCRIPTION = 2000
CALLS_AN_HOUR = 60  # of one author: each costs the organisation money

links.register(gettext_lazy("Suggested wordings"), "admin:slots_form_suggestions")


def _with_model(request: HttpRequest, call: Callable[[Settings], T]) -> T:
    if (settings := current_settings()) is None:
        raise Refused(_("No language model is in use. An administrator can set one up."))
    if rates.book(f"authoring {request.user.pk}", CALLS_AN_HOUR, 3600):
        raise Refused(_("You have asked the model %d times within an hour. Try again later.") % CALLS_AN_HOUR)
    try:
        return call(settings)
    except ModelError as error:
        raise Refused(explained(error.cause)) from None


def drafted(request: HttpRequest, description: str, language: Language) -> FormSpec:
    """A form for the editor, which stores nothing until its author saves. Raises `Refused`."""
    if not 0 < len(description := clean(description)) <= MAX_DESCRIPTION:
        raise Refused(_("Describe the form in at most %d characters.") % MAX_DESCRIPTION)
    redacted = denylists.current().redact(description).text
    return _with_model(request, lambda model: authoring.draft_form(model, redacted, language))


@author_page
def suggestions(request: HttpRequest, form: Form) -> HttpResponse:
    spec, found, refusal = live(form).spec, None, ""
    try:
        if "accept" in request.POST:
            found = _ticked(request)
            _accept(request, form, found)
            return redirect(request.path)
        if request.method == "POST":
            found = _with_model(request, lambda model: authoring.suggest_wordings(model, spec))
    except Refused as refused:
        refusal = str(refused)
    labels = {field.key: f"{field.label}: " for field in spec.fields}
    rows = [
        {
            "subject": labels.get(each.field, "") + each.subject,
            "words": each.words,
            "id": json.dumps(astuple(each), ensure_ascii=False),
        }
        for each in found or ()
    ]
    context = {"model": current_settings(), "has_subjects": bool(authoring.subjects_of(spec)), "refusal": refusal}
    return page(request, "suggestions", _("Suggested wordings"), form, rows=rows, asked=found == [], **context)


def _ticked(request: HttpRequest) -> list[authoring.Suggestion]:
    try:
        return [authoring.Suggestion(*map(str, json.loads(each))) for each in request.POST.getlist("wording")]
    except (ValueError, TypeError, RecursionError):
        raise Refused(_("The form has changed. Choose again.")) from None


def _accept(request: HttpRequest, form: Form, accepted: list[authoring.Suggestion]) -> None:
    """Adds to the form as it is now, so that a colleague's change of a moment ago stays."""
    with writing():
        before = live(Form.objects.select_for_update().get(pk=form.pk)).spec
        try:
            document = to_document(authoring.with_suggestions(before, accepted), secrets=True)
            after = checked(document, denylists.current())
        except FormError as error:
            raise Refused(str(error)) from error
        save_form(after, request.user.get_username())
    if after == before:
        messages.info(request, _("Nothing new was added."))
    else:
        messages.success(request, _("The wordings were added. You can change them in the editor."))
