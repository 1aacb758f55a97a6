"""What a teacher sees beside the five points: unfinished steps, placeholder values and over-collection."""

import re
from collections.abc import Iterator

from classroom import diagram, material
from classroom.frozen import TRIALS, Frozen, guests, steps
from classroom.grading.effort import is_placeholder, says_enough
from classroom.grading.findings import Finding, found
from classroom.grading.predictions import asked_fields
from conversations.engine.wording import listing
from slots.spec import FieldType, FormSpec
from slots.text import fold

SHORTEST_ESSAY = 80
MOST_REQUIRED = 6


def other_steps(frozen: Frozen) -> dict[str, bool]:
    """Which are done of the steps that earn none of the five points."""
    return {
        "diagram": not diagram.faults(frozen["diagram"]),
        "guest": bool(guests(frozen)) and says_enough(frozen["stuck"]) and says_enough(frozen["fixed"]),
        "essay": says_enough(frozen["essay"], SHORTEST_ESSAY),
    }


def placeholders(form: FormSpec, frozen: Frozen) -> Iterator[Finding]:
    """Fields, and values in the student's own tests, that stand for nothing."""
    for field in form.fields:
        if is_placeholder(field.label):
            yield found(False, "placeholder_label", f"field-{field.key}", label=field.label)
    texts = {field.key for field in form.fields if field.type is FieldType.TEXT}
    for kind in TRIALS:
        typed = [(value, step) for step in steps(frozen, kind) for key, value in step.new.items() if key in texts]
        if empty := [(value, step) for value, step in typed if is_placeholder(value)]:
            values = listing(form.language, list(dict(empty)))
            yield found(False, "placeholder_values", empty[0][1].anchor, values=values)


def over_collection(form: FormSpec, frozen: Frozen) -> Iterator[Finding]:
    required = [field for field in asked_fields(form) if field.required]
    if len(required) > MOST_REQUIRED:
        yield found(False, "too_many", "form", count=len(required))
    words = [word for language in material.LANGUAGES for word in material.load("homework", language)["personal"]]
    personal = re.compile("|".join(rf"\b{word}\b" for word in words if word.isascii()), re.ASCII)
    for field in form.fields:
        text = fold(f"{field.label} {field.question}")
        if personal.search(text) or any(word in text for word in words if not word.isascii()):
            yield found(False, "personal", f"field-{field.key}", label=field.label)
    ways = (FieldType.PHONE, FieldType.EMAIL)
    contacts = [field.label for field in required if field.type in ways and not field.ask_if]
    if len(contacts) > 1:
        yield found(False, "two_contacts", "form", labels=listing(form.language, contacts))
    if cut := next((step for name in frozen["talks"] for step in steps(frozen, name) if step.said["withheld"]), None):
        yield found(False, "withheld", cut.anchor)
