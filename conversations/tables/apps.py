from django.apps import AppConfig
from django.utils.translation import gettext_lazy as _


class TablesConfig(AppConfig):
    name = "conversations.tables"
    verbose_name = _("Tables")

    def ready(self) -> None:
        from conversations.tables import leftovers, waking
        from conversations.tickets import ticket_changed
        from slots.catalog import form_saved, form_saving
        from slots.editor import links

        links.register(_("Table"), "form_table", administrators_only=True)
        links.register(_("Ledger"), "form_ledger")
        ticket_changed.connect(waking.on_change)
        form_saving.connect(leftovers.set_aside)
        form_saved.connect(waking.on_change)
