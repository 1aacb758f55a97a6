"""Values that an author writes into a form: bounds, and what conditions and mappings name."""

import datetime as dt
from dataclasses import replace
from decimal import Decimal

from django.utils.translation import gettext as _

from slots.bounds import well_formed
from slots.fieldtypes import kind_of
from slots.schema.parts import MAX_PHRASE, Part, Path, shown, type_title
from slots.spec import LISTED, NO, NUMERIC, TODAY, YES, FieldSpec, FieldType, amount_field, compare
from slots.text import fold
from slots.values import parse_value

_BOOLEANS = {YES: YES, NO: NO, "true": YES, "false": NO, "是": YES, "否": NO}
_MOMENTS = [dt.datetime(2020, 1, 6, 8, tzinfo=dt.UTC), dt.datetime(2031, 8, 21, 19, 45, tzinfo=dt.UTC)]


def canonical(field: FieldSpec, text: str) -> str | None:
    """The value that the text stands for whenever it is read. So "tomorrow" is none."""
    if field.type in LISTED and not well_formed(field, text):
        for option in field.options:
            if fold(text) == fold(option.value):
                return option.value
        meant = [option.value for option in field.options if fold(text) in map(fold, option.synonyms)]
        return meant[0] if len(meant) == 1 else None
    value: str | None = _BOOLEANS.get(fold(text), text) if field.type is FieldType.BOOLEAN else text
    if field.type in (FieldType.PHONE, FieldType.EMAIL) or not well_formed(field, value or ""):
        value, later = (parse_value(field, text, moment) for moment in _MOMENTS)
        value = value if value == later else None
    if value is None or not well_formed(field, value):
        return None
    return format(Decimal(value).normalize() + 0, "f") if field.type in NUMERIC else value


def literal(part: Part, at: Path, given: object, field: FieldSpec, *, whole_day: bool = False) -> str | None:
    """A canonical value of the field, or None and a complaint. With `whole_day`, a date will do for a datetime."""
    if isinstance(given, bool):
        given = YES if given else NO
    text = part.text_at(at, given, MAX_PHRASE, required=True)
    if not text:
        return None
    if field.type is FieldType.FILE:
        part.complain(
            at, _("“%s” holds photos or PDFs, which no words can stand for. Use another field.") % field.label
        )
        return None
    value = canonical(field, text)
    if value is None and whole_day and field.type is FieldType.DATETIME:
        value = canonical(replace(field, type=FieldType.DATE), text)
    if value is None:
        names = {"value": shown(text), "label": field.label}
        if field.type in LISTED:
            names["options"] = shown(", ".join(option.value for option in field.options))
            message = _("“%(value)s” is not an option of “%(label)s”. Use one of these: %(options)s.")
        elif field.type is FieldType.INTEGER and canonical(replace(field, type=FieldType.NUMBER), text):
            names["type"] = type_title(FieldType.NUMBER)
            message = _("“%(label)s” holds whole numbers only. To allow %(value)s, change its type to “%(type)s”.")
        elif field.type is FieldType.DATE:
            message = _("“%(value)s” is not one certain date. Write the year first, like this: 2026-03-04.")
        else:
            names["example"] = kind_of(field).example
            message = _("“%(value)s” is not a value that “%(label)s” can hold. Write it like this: %(example)s.")
        part.complain(at, message % names)
    return value


def in_bounds(part: Part, at: Path, value: str, field: FieldSpec) -> None:
    """Complains of a value that the field's fixed bounds shut out."""
    for bound, beyond in ((field.min, -1), (field.max, 1)):
        if bound and bound != TODAY and order(field, value, bound) == beyond:
            message = _("“%(label)s” can never be %(value)s, since its limit is %(bound)s. Change one of the two.")
            part.complain(at, message % {"label": field.label, "value": value, "bound": bound})


def order(field: FieldSpec, left: str, right: str) -> int:
    """Like `compare`, where a date on either side stands for its whole day."""
    return compare(amount_field(field), left, right[: len(left)] if field.type is FieldType.DATETIME else right)
