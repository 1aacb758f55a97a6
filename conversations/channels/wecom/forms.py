"""What an administrator types on the set-up page. A secret is never sent back, and an empty box keeps it."""

from dataclasses import asdict
from typing import Any

from django import forms
from django.utils.translation import gettext_lazy as _

from conversations.channels.connections.forms import forms_to_tick
from conversations.channels.connections.models import Serves
from conversations.channels.wecom.models import Setting
from slots import catalog
from slots.checks import FormError, checked
from slots.document import to_document
from slots.models import Form
from slots.platform.database import writing
from slots.privacy import store

SECRETS = ("secret", "token", "aes_key")
SAVED = _("Saved. Leave empty to keep it.")


def _secret(label: Any, help_text: Any) -> forms.CharField:
    widget = forms.PasswordInput({"autocomplete": "new-password"})
    return forms.CharField(label=label, help_text=help_text, required=False, max_length=300, widget=widget)


class AppForm(forms.Form):
    corp_id = forms.CharField(label=_("Company ID (CorpID)"), help_text=_("Under My Company, at the foot of the page."))
    agent_id = forms.CharField(label="AgentId", help_text=_("At the top of the app's page."), required=False)
    secret = _secret("Secret", _("On the app's page. WeCom sends it to your phone."))
    token = _secret("Token", _("On the app's page, under Receive Messages › Set API. Let WeCom make one."))
    aes_key = _secret("EncodingAESKey", _("Below the Token. Keep that page open for step 2."))

    def __init__(self, form: Form, data: Any = None) -> None:
        self.form, app = form, catalog.live(form).spec.wecom
        stored = asdict(app) if app else {}
        super().__init__(data, initial={name: value for name, value in stored.items() if name not in SECRETS})
        for name in filter(stored.get, SECRETS):
            self.fields[name].widget.attrs["placeholder"] = SAVED

    def save(self, author: str) -> bool:
        """False if the values were refused, which the form's errors then explain."""
        if not self.is_valid():
            return False
        given = {name: value for name, value in self.cleaned_data.items() if value or name not in SECRETS}
        try:
            with writing():
                spec = catalog.live(Form.objects.select_for_update().get(pk=self.form.pk)).spec
                document = to_document(spec, secrets=True)
                document["wecom"] = document.get("wecom", {}) | given
                catalog.save_form(checked(document, store.current()), author)
        except FormError as error:
            for problem in error.problems:
                own = len(problem.path) == 2 and problem.path[0] == "wecom"
                self.add_error(str(problem.path[1]) if own else None, problem.message)
            return False
        return True


class ChoicesForm(forms.Form):
    handoff = forms.ChoiceField(choices=Setting.Handoff.choices, widget=forms.RadioSelect)


class ServesForm(forms.Form):
    serves = forms.ChoiceField(
        choices=[("", _("Only this form")), *Serves.choices], required=False, widget=forms.RadioSelect
    )
    forms = forms_to_tick()

    def __init__(self, setting: Setting, data: Any = None) -> None:
        self.setting = setting
        super().__init__(data, initial={"serves": setting.serves, "forms": [setting.form, *setting.forms.all()]})

    def save(self) -> None:
        self.setting.serves = self.cleaned_data["serves"]
        with writing():
            self.setting.save()
            self.setting.forms.set(self.cleaned_data["forms"])
