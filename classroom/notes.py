"""Saving what a student writes, so that one tab never erases what another saved."""

import hashlib
from collections.abc import Mapping
from dataclasses import dataclass

from classroom.models import Work
from slots.platform.database import writing

NAMES = ("stuck", "fixed", "essay")


def stamp(text: str) -> str:
    """A page sends this back with each text, to say which version it began from."""
    return hashlib.sha256(text.encode()).hexdigest()[:16]


@dataclass(frozen=True)
class Saved:
    stamps: dict[str, str]  # of the texts that were stored
    clashes: dict[str, str]  # what is stored instead of a text that was changed on both sides


def save(work: Work, texts: Mapping[str, str], began: Mapping[str, str]) -> Saved:
    """Stores each text that the page changed, unless it was also changed elsewhere since the stamp in `began`."""
    saved = Saved({}, {})
    with writing():
        stored = Work.objects.select_for_update().get(pk=work.pk)
        for name, text in texts.items():
            held = getattr(stored, name)
            if text == held or began.get(name) in (None, stamp(held)):
                setattr(stored, name, text)
                saved.stamps[name] = stamp(text)
            elif began[name] != stamp(text):
                saved.clashes[name] = held
        stored.save(update_fields=NAMES)
    return saved
