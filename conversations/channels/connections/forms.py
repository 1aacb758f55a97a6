"""What an administrator fills in on the set-up page. The secret is never sent back, and an empty box keeps it."""

from typing import Any

from django import forms
from django.core.validators import RegexValidator
from django.utils import timezone
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _

from conversations.channels.connections.models import Connection, Serves
from conversations.channels.connections.service import Service
from slots.models import Form
from slots.platform.database import writing

_KEY = RegexValidator(r"\A[!-~]*\Z", _("It has no spaces or Chinese characters. Copy it again, whole."))


def forms_to_tick() -> forms.ModelMultipleChoiceField:
    real = Form.objects.filter(practice=False).defer("definition")
    return forms.ModelMultipleChoiceField(real, required=False, widget=forms.CheckboxSelectMultiple)


class ConnectionForm(forms.Form):
    account = forms.CharField(max_length=80, validators=[_KEY], widget=forms.TextInput({"autocomplete": "off"}))
    secret = forms.CharField(
        max_length=300, validators=[_KEY], widget=forms.PasswordInput({"autocomplete": "new-password"})
    )
    serves = forms.ChoiceField(choices=Serves.choices, widget=forms.RadioSelect)
    forms = forms_to_tick()

    def __init__(self, service: Service, connection: Connection, data: Any = None) -> None:
        ticked = list(connection.forms.all()) if connection.pk else []
        stored = {"account": connection.account, "serves": connection.serves, "forms": ticked}
        super().__init__(data, initial=connection.options | stored)
        self.service, self.connection = service, connection
        account, secret = self.fields["account"], self.fields["secret"]
        account.label, secret.label = service.account_label, service.secret_label
        for name, choice in service.choices.items():
            self.fields[name] = forms.ChoiceField(label=choice.label, choices=choice.options)
        if connection.pk and connection.secret:
            secret.required = False
            secret.widget.attrs["placeholder"] = _("Saved. Leave empty to keep it.")
        if connection.heard_at:  # its users' conversations are filed under this id
            account.disabled = True
            account.help_text = _("For another bot, add another connection.")

    def keys(self) -> list[Any]:
        return [self[name] for name in ("account", "secret", *self.service.choices)]

    def clean_account(self) -> str:
        account: str = self.cleaned_data["account"]
        if Connection.objects.filter(kind=self.service.kind, account=account).exclude(pk=self.connection.pk).exists():
            raise forms.ValidationError(gettext("This bot is connected already. Find it under Chat apps."))
        return account

    def clean(self) -> None:
        """The first key is stored in the clear and shown, so a secret must not be taken for it."""
        prefix, account, secret = self.service.account_prefix, *map(self.cleaned_data.get, ("account", "secret"))
        if account and secret and secret.startswith(prefix) and not account.startswith(prefix):
            self.add_error("account", gettext("The two keys are the wrong way round. Paste each into the other box."))

    def save(self) -> Connection:
        given, connection = self.cleaned_data, self.connection
        options = {name: given[name] for name in self.service.choices}
        # Dialling again can lose a message, so a change of forms alone leaves the connection open.
        redial = given["secret"] or (given["account"], options) != (connection.account, connection.options)
        connection.account, connection.options, connection.serves = given["account"], options, given["serves"]
        changed = ["account", "options", "serves"]
        if redial:
            connection.revision, connection.since = connection.revision + 1, timezone.now()
            changed += ["revision", "since"]
        if given["secret"]:
            connection.secret = given["secret"]
        with writing():
            connection.save(update_fields=changed if connection.pk else None)
            connection.forms.set(given["forms"])
        return connection
