"""The denylist's part in a turn: what is cut before a message is stored, and what the engine is told of it."""

import datetime as dt
from collections.abc import Sequence
from dataclasses import dataclass

from conversations.engine.commands import Withheld
from slots.denylist import Denylist
from slots.lists.narrowing import for_message
from slots.spec import FormSpec
from slots.text import CUT, clean
from understanding import meaning, offline
from understanding.changes import Change, Context, Keyword

_RULE = "handoff rule "


@dataclass(frozen=True)
class Screened:
    text: str
    withheld: list[str]  # the kinds that were cut, then the handoff rules that the uncut message set off


def screen(form: FormSpec, denylist: Denylist, text: str, now: dt.datetime) -> Screened:
    """A handoff keyword may be inside a denied detail (受伤, "allergic reaction"). The words go, but the rule fires."""
    raw = clean(text)
    form = for_message(form, raw, {})  # so that a name in a list is spared, like any option
    redacted = meaning.widened(denylist).redact(raw, form)
    watched = redacted.kinds and any(rule.keywords for rule in form.handoff)
    changes = offline.read(form, raw, Context(now)).changes if watched else ()
    rules = [f"{_RULE}{change.rule}" for change in changes if isinstance(change, Keyword)]
    return Screened(redacted.text, [*redacted.kinds, *rules])


def changes_of(form: FormSpec, denylist: Denylist, withheld: Sequence[str]) -> list[Change]:
    names = tuple(denylist.name(kind, form.language) for kind in withheld if not kind.startswith(_RULE))
    rules = [Keyword(int(mark.removeprefix(_RULE)), words=CUT) for mark in withheld if mark.startswith(_RULE)]
    return [Withheld(names), *rules] if names else []
