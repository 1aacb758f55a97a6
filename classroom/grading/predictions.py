"""What a student expected of a message beside what happened, and whether the bot is to blame for a difference."""

import datetime as dt
import re
from dataclasses import dataclass

from classroom.frozen import Prediction, Step, label_of, value_of
from classroom.grading.effort import is_placeholder, says_enough
from classroom.grading.findings import Finding, found, to_check
from slots.spec import LISTED, FieldSpec, FieldType, FormSpec, split_options
from slots.text import fold
from slots.values import find_values
from slots.vocabulary import STATE_NAMES, State

SHORTEST_EXPLANATION = 8  # words, or Chinese characters


@dataclass(frozen=True)
class Cell:
    label: str  # empty for the state
    expected: str
    actual: str
    same: bool


def asked_fields(form: FormSpec) -> list[FieldSpec]:
    """Those that the user fills, which are all that a student predicts."""
    return [field for field in form.fields if field.asked]


def _plain(text: str) -> str:
    return re.sub(r"[\W_]", "", fold(text))


def same(field: FieldSpec, one: str, other: str) -> bool:
    return _plain(one) == _plain(other) if field.type is FieldType.TEXT else one == other


def written(form: FormSpec, prediction: Prediction) -> list[str]:
    """Each cell of the prediction, and then its state."""
    cells = [f"{label_of(form, key)}: {value_of(form, key, value)}" for key, value in prediction["values"].items()]
    return [*cells, STATE_NAMES[form.language][State(prediction["state"])]]


def compared(form: FormSpec, step: Step) -> list[Cell]:
    """The cells that hold something on either side, and then the state. Empty for a turn with no prediction."""
    if not step.predicted:
        return []
    cells = []
    for field in asked_fields(form):
        expected, actual = step.expected.get(field.key, ""), step.new.get(field.key, "")
        if expected or actual:
            shown = value_of(form, field.key, expected), value_of(form, field.key, actual)
            cells.append(Cell(field.label, *shown, same(field, expected, actual)))
    states = step.predicted["state"], step.after.get("state", "")
    expected, actual = (STATE_NAMES[form.language][State(state)] if state else "" for state in states)
    return [*cells, Cell("", expected, actual, expected == actual)]


def judge(form: FormSpec, step: Step) -> list[Finding]:
    """A prediction must be right, or its difference explained. Only a person can tell how good an explanation is."""
    assert step.predicted
    if all(cell.same for cell in compared(form, step)):
        return [found(True, "predicted", step.anchor)]
    if says_enough(step.predicted["why"], SHORTEST_EXPLANATION):
        return [to_check(found(True, "explained", step.anchor, why=step.predicted["why"]))]
    if misread := misreading(form, step):
        return [*misread, found(False, "note_misreading", step.anchor)]
    return [found(False, "unexplained", step.anchor)]


def misreading(form: FormSpec, step: Step) -> list[Finding]:
    """If the message gave a value that its cell did not get: what happened, and what to change in the form."""
    text = step.said["text"]
    for field in asked_fields(form):
        wanted, old, new = (values.get(field.key, "") for values in (step.expected, step.old, step.new))
        if not wanted or same(field, wanted, new) or same(field, wanted, old):
            continue
        parts = {"label": field.label, "value": value_of(form, field.key, wanted), "text": text}
        if field.type is FieldType.TEXT and is_placeholder(wanted):
            continue
        if field.type is not FieldType.TEXT and new != old and _holds(step, field, new):
            continue  # the message names both, and the bot took one
        if _holds(step, field, wanted):
            if step.after.get("statuses", {}).get(field.key) == "invalid" and (field.min or field.max):
                continue  # read well, and refused by the form's own bounds
            strays = [each.label for each in asked_fields(form) if _strayed(step, each)]
            code = "misplaced" if strays else "misread"
            cause = to_check(found(False, code, step.anchor, other=next(iter(strays), ""), **parts))
        elif step.new == step.old and field.type is not FieldType.TEXT and not is_placeholder(text):
            cause = found(False, "maybe_misread", step.anchor, **parts)
        else:
            continue
        kind = "text" if field.type is FieldType.TEXT else "options" if field.options else "value"
        return [cause, {**found(False, f"tip_{kind}", f"field-{field.key}", **parts), "tone": "tip"}]
    return []


def _strayed(step: Step, field: FieldSpec) -> bool:
    """Whether the message changed a cell that the student expected to stay."""
    old = step.old.get(field.key, "")
    return step.new.get(field.key, "") != old and same(field, step.expected.get(field.key, ""), old)


def _holds(step: Step, field: FieldSpec, value: str) -> bool:
    """Whether the message plainly has this value in it."""
    text = step.said["text"]
    if field.type is FieldType.TEXT:
        return _plain(value) in _plain(text)
    if field.type in LISTED:
        chosen = [option for option in field.options if option.value in split_options(field, value)]
        named = (any(fold(name) in fold(text) for name in (each.value, *each.synonyms)) for each in chosen)
        return bool(chosen) and all(named)
    return any(each.value == value for each in find_values(text, dt.datetime.fromisoformat(step.said["at"])))
