"""What each list in the admin is for, in the order in which a newcomer needs them."""

from typing import Any

from django.db.models.options import Options
from django.utils.translation import gettext_lazy as _

_PURPOSES = {
    "slots.form": _("What the bot collects, and how it asks."),
    "auth.user": _("Who can log in, with which role and for which forms. People who chat need no account."),
    "privacy.storedentry": _(
        "Details that are cut out of every message before it is stored. "
        "A form can ask for one only with a written reason."
    ),
    "assist.modelsetting": _("Optional: let a language model help with messages that the bot is unsure of."),
    "assist.dailyusage": _("How often the language model was asked, and how that went."),
    "conversations.token": _("Keys with which other programs use the HTTP API. The chat page needs none."),
    "forgetting.forgetting": _("When someone's data was deleted and at whose request, without its content."),
}


def purpose(options: Options) -> str:
    return str(_PURPOSES.get(options.label_lower, ""))


def sections(app_list: list[dict[str, Any]]) -> list[dict[str, Any]]:
    """The admin's lists, out of their apps, each with its purpose. Those not named above come last."""
    places = {label: place for place, label in enumerate(_PURPOSES)}
    entries = [entry | {"purpose": purpose(entry["model"]._meta)} for app in app_list for entry in app["models"]]
    return sorted(entries, key=lambda entry: places.get(entry["model"]._meta.label_lower, len(places)))
