from django.apps import AppConfig
from django.utils.translation import gettext_lazy as _


class ConversationsConfig(AppConfig):
    name = "conversations"
    verbose_name = _("Conversations")

    def ready(self) -> None:
        from conversations.tickets import revising, ticket_changed
        from conversations.turns.remembering import learning
        from slots.catalog import form_saving
        from slots.editor import links

        ticket_changed.connect(learning.learn)
        form_saving.connect(revising.follow)
        links.register(_("Self-test"), "check_form")
