"""The language model that assists the offline reader: its setting, its part in a turn and the record of its use.

Django imports this module before any model can be defined, so the functions here load theirs when called.
"""

from collections.abc import Iterable
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from conversations.turns.assist.records import Usage
    from slots.catalog import LiveForm
    from understanding.changes import Context, Reading
    from understanding.model import Recent, Settings


def refine(form: "LiveForm", text: str, context: "Context", offline: "Reading", recent: "Recent") -> "Reading":
    """The reading with what the model can add, or `offline` itself. Call it outside any transaction."""
    if offline.sure:
        return offline
    from conversations.turns.assist import turn

    return turn.refine(form, text, context, offline, recent)


def current_settings() -> "Settings | None":
    """The model in use: the admin's if that is on, else the environment's, else None."""
    from conversations.turns.assist import setting

    return setting.current()


def usage(form_ids: Iterable[int], days: int = 30) -> "Usage":
    """Totals for these forms over the last so many days, today included."""
    from conversations.turns.assist import records

    return records.totals(form_ids, days)
