"""The forms that a new installation starts with."""

import json
from importlib.resources import files

from django.db.models import QuerySet

from slots.catalog import by_slug, save_form
from slots.document import from_document
from slots.lists import samples
from slots.models import Form
from slots.platform.database import writing
from slots.spec import FormSpec

_SLUGS = (
    "credit-card",
    "device-repair",
    "class-dinner",
    "spare-key",
    "exam-paper",
    "meeting-room",
    "leave-request",
    "repair-dispatch",
    "room-booking",
    "study-room",
    "class-signup",
    "workshop-signup",
    "supplies",
    "expenses",
)


def examples() -> list[FormSpec]:
    return [from_document(json.loads(files(__name__).joinpath(f"{slug}.json").read_bytes())) for slug in _SLUGS]


def load_examples() -> None:
    """Stores each example whose slug is free."""
    for spec in examples():
        with writing():
            if by_slug(spec.slug) is None:
                samples.add_for(spec)
                save_form(spec)


def untouched_examples() -> QuerySet[Form]:
    """One that somebody has edited or imported is their own form by now."""
    return Form.objects.filter(slug__in=_SLUGS, owner=None).exclude(versions__author__gt="")
