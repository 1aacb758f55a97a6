"""A test rests on the form that is handed in. One that was made on an older form is played again on this one."""

import datetime as dt
from typing import Any

from classroom.frozen import Said
from conversations.trials.rehearsal import Rehearsal, is_miss
from slots.spec import FormSpec


def replayed(form: FormSpec, talk: list[Said]) -> list[Said] | None:
    """The conversation as it goes on this form, or None if any message leaves another row or state."""
    if not any(said.get("older") for said in talk):
        return talk
    rehearsal, again = Rehearsal(form), list[Said]()
    for said in talk:
        exchange = rehearsal.say(said["text"], dt.datetime.fromisoformat(said["at"]))
        if _row(exchange.ticket) != _row(said["ticket"]):
            return None
        again.append({**said, "ticket": exchange.ticket, "missed": is_miss(list(exchange.changes))})
    return again


def _row(ticket: dict[str, Any] | None) -> tuple[dict[str, str], str] | None:
    return (ticket["values"], ticket["state"]) if ticket else None
