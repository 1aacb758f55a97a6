from django.apps import AppConfig
from django.utils.translation import gettext_lazy as _


class ActionsConfig(AppConfig):
    name = "conversations.outgoing.actions"

    def ready(self) -> None:
        from conversations.outgoing.actions import notices, webhooks  # noqa: F401 (they register their senders)
        from slots.editor import links

        links.register(_("Handoff notice"), "handoff_notice", administrators_only=True)
