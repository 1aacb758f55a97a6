"""What an owner fills in about procedures."""

import re
from typing import Any

from django import forms
from django.utils.translation import gettext_lazy as _

from desk.views.ticket import options_of
from memory.episodes import steps
from memory.episodes.models import MOST_STEPS, Policy
from memory.episodes.procedures import Draft, context_fields
from memory.episodes.wording import key_of
from slots.spec import FormSpec

_WHEN = "when-"


class PolicyForm(forms.ModelForm):
    class Meta:
        model = Policy
        fields = ["high_risk", "successes"]


class DraftForm(forms.Form):
    name = forms.CharField(label=_("Name"), max_length=100)
    steps = forms.CharField(label=_("Steps, one on each line"), max_length=20_000, widget=forms.Textarea({"rows": 6}))
    keywords = forms.CharField(
        label=_("Its text has one of these words"), max_length=500, required=False, help_text=_("Separate with commas.")
    )

    def __init__(self, spec: FormSpec, posted: Any, draft: Draft) -> None:
        initial = {"name": draft.name, "steps": "\n".join(draft.steps), "keywords": ", ".join(draft.keywords)}
        super().__init__(posted, initial=initial, label_suffix="")
        self.spec = spec
        for field in context_fields(spec):
            self.fields[_WHEN + field.key] = forms.MultipleChoiceField(
                label=field.label,
                choices=options_of(spec, field),
                initial=draft.conditions.get(field.key),
                required=False,
                widget=forms.CheckboxSelectMultiple,
            )

    def conditions(self) -> list[forms.BoundField]:
        return [field for field in self if field.name.startswith(_WHEN)]

    def clean_name(self) -> str:
        if name := steps.screened(self.spec, self.cleaned_data["name"]):
            return name
        raise forms.ValidationError(self.fields["name"].error_messages["required"])

    def clean_steps(self) -> list[str]:
        try:
            lines = [steps.checked(self.spec, line) for line in self.cleaned_data["steps"].splitlines() if line.strip()]
        except steps.BadStep as fault:
            raise forms.ValidationError(str(fault)) from None
        if len(lines) > MOST_STEPS:
            raise forms.ValidationError(_("A procedure can have at most %d steps.") % MOST_STEPS)
        if len(set(map(key_of, lines))) < len(lines):
            raise forms.ValidationError(_("Two steps are the same. Word them differently, so that each gets a tick."))
        return lines

    def clean_keywords(self) -> list[str]:
        words = re.split("[,，、;；]", steps.screened(self.spec, self.cleaned_data["keywords"]))
        return [word.strip() for word in words if word.strip()]

    @property
    def draft(self) -> Draft:
        data = self.cleaned_data
        conditions = {name.removeprefix(_WHEN): data[name] for name in data if name.startswith(_WHEN) and data[name]}
        return Draft(data["name"], data["steps"], conditions, data["keywords"])
