"""What each list in the admin is for, in the order in which a newcomer needs them."""

from typing import Any

from django.db.models.options import Options
from django.urls import reverse
from django.utils.translation import gettext_lazy as _

_PURPOSES = {
    "slots.form": _("What the bot collects, and how it asks."),
    "lists": _("Rosters, price lists and stock, from which forms take their options."),
    "auth.user": _("Who can log in, with which role and for which forms. People who chat need no account."),
    "chat_apps": _("Let colleagues reach every form in WeCom, Feishu or DingTalk. It needs no public address."),
    "mail": _("The mailbox from which notices are sent."),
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


def sections(app_list: list[dict[str, Any]], *, administrator: bool = False) -> list[dict[str, Any]]:
    """The admin's lists, out of their apps, each with its purpose. Those not named above come last."""
    entries = {entry["model"]._meta.label_lower: entry for app in app_list for entry in app["models"]}
    if "slots.form" in entries:
        entries["lists"] = {"name": _("Lists"), "admin_url": reverse("lists")}
    if administrator:
        entries["chat_apps"] = {"name": _("Chat apps"), "admin_url": reverse("chat_apps")}
        entries["mail"] = {"name": _("Mail"), "admin_url": reverse("mail")}
    ordered = [label for label in dict.fromkeys([*_PURPOSES, *entries]) if label in entries]
    return [entries[label] | {"purpose": _PURPOSES.get(label, "")} for label in ordered]
