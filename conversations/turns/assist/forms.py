"""The model setting as an administrator edits it."""

from typing import Any
from urllib.parse import urlsplit

from django import forms
from django.core.validators import RegexValidator
from django.utils.translation import gettext_lazy as _

from conversations.turns.assist.models import ModelSetting
from understanding.model import SERVERS

_WIDE = {"class": "vLargeTextField"}


class SettingForm(forms.ModelForm):
    server = forms.ChoiceField(
        label=_("Provider"),
        required=False,
        choices=[
            *((key, _("Qwen") if key == "qwen" else server.name) for key, server in SERVERS.items()),
            ("", _("Another OpenAI-compatible server")),
        ],
    )
    new_key = forms.CharField(
        label=_("API key"),
        required=False,
        max_length=2000,
        validators=[RegexValidator(r"^[!-~]*\Z", _("A key has only Latin letters, digits and signs. Copy it again."))],
        widget=forms.PasswordInput({"autocomplete": "new-password", **_WIDE}),
        help_text=_("It is never shown again. A server on your own computer usually needs none."),
    )
    remove_key = forms.BooleanField(label=_("Remove the stored key"), required=False)

    class Meta:
        model = ModelSetting
        fields = ["enabled", "server", "base_url", "model", "new_key", "remove_key", "deadline", "role"]
        widgets = {"base_url": forms.TextInput(_WIDE), "model": forms.TextInput(_WIDE)}
        help_texts = {
            "base_url": _("Leave it empty for the provider's usual address."),
            "model": _("Exactly as your provider lists it. A fast model that passes the test is enough."),
            "role": _("A model that leads corrects the bot's own reading and works values out. Users still confirm."),
            "deadline": _("After this long the bot answers without the model."),
        }

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        if self.instance.api_key:
            self.fields["new_key"].help_text = _("A key is stored. Leave this empty to keep it.")
        else:
            del self.fields["remove_key"]
        if self.instance.base_url == _usual_address(self.instance.server):
            self.initial["base_url"] = ""  # so that choosing another provider brings its address

    def clean_base_url(self) -> str:
        url = self.cleaned_data["base_url"].rstrip("/").removesuffix("/chat/completions")
        try:
            parts = urlsplit(url)
            usable = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0
        except ValueError:
            usable = False
        if url and (not usable or any(char in url for char in "@?# ")):
            raise forms.ValidationError(_("Write an address such as https://example.com/v1, with no key in it."))
        return url or _usual_address(self.cleaned_data.get("server", ""))

    def clean(self) -> dict[str, Any]:
        data = self.cleaned_data
        if data.get("enabled") or "test" in self.data:
            for name in ("base_url", "model"):
                if data.get(name) == "":
                    self.add_error(name, forms.Field.default_error_messages["required"])
        moved = "base_url" in data and urlsplit(data["base_url"])[:2] != urlsplit(self.instance.base_url)[:2]
        if moved and self.instance.api_key and not (data.get("new_key") or data.get("remove_key")):
            # Or anyone at this page could have the stored key sent to a server of their own.
            self.add_error("new_key", _("The server has changed. Enter its key, or remove the stored one."))
        return data

    def edited(self) -> ModelSetting:
        if self.cleaned_data["new_key"] or self.cleaned_data.get("remove_key"):
            self.instance.api_key = self.cleaned_data["new_key"]
        return self.instance


def _usual_address(server: str) -> str:
    return SERVERS[server].base_url if server in SERVERS else ""
