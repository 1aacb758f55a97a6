"""The denylist's pages in the admin. Only superusers change it."""

from dataclasses import replace
from typing import Any

from django import forms
from django.contrib import admin, messages
from django.contrib.admin.widgets import AdminTextareaWidget
from django.db import models
from django.http import HttpRequest, HttpResponse
from django.utils.translation import get_language, gettext
from django.utils.translation import gettext_lazy as _

from slots import catalog
from slots.denylist import BUILT_IN, Denylist
from slots.models import Form
from slots.platform.database import writing
from slots.privacy import store
from slots.privacy.models import StoredEntry, listed
from slots.spec import FormSpec, Language
from slots.text import MAX_MESSAGE, clean, fold

_RULES = ("words", "cues", "examples", "digits")
_BUILT_IN_RULES = {
    "id_number": _("Built in: ID card, passport and social security numbers, by their shape or after a cue word."),
    "address": _("Built in: home addresses, by their structure or after words such as “I live at”."),
    "illness": _("Built in: anyone's illness, by its name or after words such as “diagnosed with”."),
}


def _trial(request: HttpRequest, denylist: Denylist) -> dict[str, Any]:
    """What the box for trying a sentence shows. The sentence is posted, so it is in no address and no log."""
    sentence = clean(request.POST.get("sentence", ""))[:MAX_MESSAGE]
    language: Language = "zh" if (get_language() or "").startswith("zh") else "en"
    result = denylist.redact(sentence)
    names = [denylist.name(kind, language) for kind in result.kinds]
    return {"sentence": sentence, "kept": result.text, "names": names, "limit": MAX_MESSAGE}


def _live_forms() -> list[FormSpec]:
    return [catalog.live(form).spec for form in Form.objects.all()]


def _allows(form: FormSpec, kind: str) -> bool:
    return any(allowance.kind == kind for allowance in form.allow)


class EntryForm(forms.ModelForm):
    def is_valid(self) -> bool:
        # The admin saves a valid form and shows any other again, which is what trying a sentence needs.
        return super().is_valid() and "_try" not in self.data

    def clean(self) -> None:
        super().clean()
        if self.instance.built_in or self.errors:
            return
        names = {fold(self.cleaned_data[name]) for name in ("name_zh", "name_en")} - {""}
        others = [entry for entry in store.current().entries if entry.kind != self.instance.kind]
        if not names and "_try" not in self.data:
            self.add_error("name_zh", gettext("Give the entry a name, in Chinese or in English."))
        if any(fold(name) in names for entry in others for name in entry.names):
            self.add_error(None, gettext("Another entry has this name. Add your words to that one."))
        if not any(listed(self.cleaned_data[name]) for name in _RULES):
            self.add_error(None, gettext("Say what to cut: give words, cue words or the shape of a number."))


@admin.register(StoredEntry)
class EntryAdmin(admin.ModelAdmin):
    form = EntryForm
    actions = None
    list_display = ["title", "summary", "active"]
    formfield_overrides = {models.TextField: {"widget": AdminTextareaWidget({"rows": 3})}}

    @admin.display(description=_("never kept"))
    def title(self, entry: StoredEntry) -> str:
        return str(entry)

    @admin.display(description=_("what is cut"))
    def summary(self, entry: StoredEntry) -> str:
        own = [item for name in ("words", "cues", "examples") for item in listed(getattr(entry, name))]
        if entry.digits:
            own.insert(0, gettext("numbers of %s digits") % entry.digits.removesuffix("digits").strip("位 "))
        return f"{_BUILT_IN_RULES.get(entry.kind, '')} {' · '.join(own[:8])}{' …' if own[8:] else ''}".strip()

    def get_ordering(self, request: HttpRequest) -> list[Any]:
        places = [models.When(kind=entry.kind, then=place) for place, entry in enumerate(BUILT_IN.entries)]
        return [models.Case(*places, default=len(places)).asc(), "kind"]

    def get_readonly_fields(self, request: HttpRequest, obj: StoredEntry | None = None) -> list[str]:
        return ["kind"]

    def get_fieldsets(self, request: HttpRequest, obj: StoredEntry | None = None) -> list[Any]:
        if obj and obj.built_in:
            about = f"{_BUILT_IN_RULES[obj.kind]} {gettext('It is always in force. You can add to it here.')}"
            return [(None, {"fields": [*_RULES, "exceptions", "kind"], "description": about})]
        return [
            (None, {"fields": ["name_zh", "name_en", "active", *(["kind"] if obj else [])]}),
            (_("What to cut (fill in at least one)"), {"fields": [*_RULES, "exceptions"]}),
        ]

    def has_add_permission(self, request: HttpRequest) -> bool:
        return bool(request.user.is_superuser)

    def has_change_permission(self, request: HttpRequest, obj: StoredEntry | None = None) -> bool:
        return self.has_add_permission(request)

    def has_delete_permission(self, request: HttpRequest, obj: StoredEntry | None = None) -> bool:
        return self.has_add_permission(request) and not (obj and obj.built_in)

    def changelist_view(self, request: HttpRequest, extra_context: dict[str, Any] | None = None) -> HttpResponse:
        shown = {"title": gettext("Denylist"), "trial": _trial(request, store.current())}
        return super().changelist_view(request, {**shown, **(extra_context or {})})

    # These two views open a transaction of their own, so the write lock has to be taken outside them.
    def changeform_view(self, *args: Any, **kwargs: Any) -> HttpResponse:
        with writing():
            return super().changeform_view(*args, **kwargs)

    def delete_view(self, *args: Any, **kwargs: Any) -> HttpResponse:
        with writing():
            return super().delete_view(*args, **kwargs)

    def render_change_form(
        self, request: HttpRequest, context: dict[str, Any], *args: Any, **kwargs: Any
    ) -> HttpResponse:
        form = context["adminform"].form
        if not form.errors:
            draft = form.instance.as_entry()
            draft = replace(draft, active=True, names=draft.names if any(draft.names) else (gettext("this entry"), ""))
            others = [entry for entry in store.current().entries if entry.kind != draft.kind]
            context["trial"] = _trial(request, Denylist((draft, *others)))
        else:
            context["trial"] = {**_trial(request, Denylist(())), "kept": ""}
        return super().render_change_form(request, context, *args, **kwargs)

    def save_model(self, request: HttpRequest, obj: StoredEntry, form: forms.ModelForm, change: bool) -> None:
        super().save_model(request, obj, form, change)
        alone = Denylist((obj.as_entry(),))
        warning = gettext(
            "The form “%(form)s” asks for this in: %(fields)s. Those answers will be cut. "
            "Remove the field, or allow this entry in that form and give a reason."
        )
        for spec in _live_forms():
            labels = [field.label for field in spec.fields if alone.asked_by(field)]
            if labels and not _allows(spec, obj.kind):
                messages.warning(request, warning % {"form": spec.title, "fields": ", ".join(labels)})

    def delete_model(self, request: HttpRequest, obj: StoredEntry) -> None:
        warning = gettext("The form “%s” still allows the deleted entry. Remove that when you next edit the form.")
        for spec in _live_forms():
            if _allows(spec, obj.kind):
                messages.warning(request, warning % spec.title)
        super().delete_model(request, obj)
