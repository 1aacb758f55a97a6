"""The offline reader with knowledge of the world: a local sentence encoder picks FAQs, options and forms by meaning.

Without SLOTSHEET_MEANING, or until its model is loaded, these functions are the offline reader's own.
"""

import datetime as dt
from collections.abc import Sequence
from functools import lru_cache
from typing import TYPE_CHECKING

from slots.denylist import Denylist
from slots.spec import FormSpec
from understanding import offline
from understanding.changes import Context, Reading
from understanding.meaning import choosing
from understanding.meaning.loading import State, current, state, wait_for_model

if TYPE_CHECKING:
    from understanding.meaning.likeness import Space

__all__ = ["State", "read", "route", "state", "wait_for_model", "widened"]


def read(form: FormSpec, text: str, context: Context) -> Reading:
    reading, space = offline.read(form, text, context), current()
    return choosing.reconsidered(space, form, text, context, reading) if space else reading


def route(forms: Sequence[FormSpec], text: str, now: dt.datetime) -> list[FormSpec]:
    """The forms that a first message may be for, the likeliest first: one if sure, up to three, or none."""
    space = current()
    return choosing.routed(space, forms, text) if space and forms else offline.route(forms, text, now)


def widened(denylist: Denylist) -> Denylist:
    """The denylist, also cutting names of illnesses that are known only by their meaning."""
    space = current()
    return _widened(denylist, space) if space else denylist


@lru_cache(maxsize=4)
def _widened(denylist: Denylist, space: "Space") -> Denylist:
    from understanding.meaning.illness import IllnessFinder  # it needs the extra

    return denylist.with_finder("illness", IllnessFinder(space))
