"""Whether a canonical value is one that its field may hold."""

import datetime as dt
import re
from enum import StrEnum

from slots.spec import NO, NUMERIC, TODAY, YES, FieldSpec, FieldType, compare, join_options, split_options
from slots.text import CUT

MAX_TEXT = 4000
_DATE, _TIME = r"(?:19|2\d)\d\d-\d\d-\d\d", r"(?:[01]\d|2[0-3]):[0-5]\d"
_DECIMAL = r"-?\d{1,15}(?:\.\d{1,10})?"  # a spreadsheet keeps 15 digits
_SHAPES = {
    FieldType.BOOLEAN: re.compile(f"{YES}|{NO}"),
    FieldType.INTEGER: re.compile(r"-?\d{1,15}", re.ASCII),
    FieldType.NUMBER: re.compile(_DECIMAL, re.ASCII),
    FieldType.MONEY: re.compile(_DECIMAL, re.ASCII),
    FieldType.DATE: re.compile(_DATE, re.ASCII),
    FieldType.TIME: re.compile(_TIME, re.ASCII),
    FieldType.DATETIME: re.compile(f"{_DATE} {_TIME}", re.ASCII),
    FieldType.PHONE: re.compile(r"\+?[\d-]{5,20}", re.ASCII),
    FieldType.EMAIL: re.compile(r"[^@\s]{1,64}@[^@\s]{3,190}"),
}


class Fault(StrEnum):
    MALFORMED = "malformed"
    TOO_LOW = "too_low"
    TOO_HIGH = "too_high"


def well_formed(field: FieldSpec, value: str) -> bool:
    """Whether the value is a canonical one of the field's type, whatever its bounds."""
    if field.type is FieldType.TEXT:
        return bool(value.replace(CUT, "").strip()) and len(value) <= MAX_TEXT
    if field.type is FieldType.CHOICE:
        return any(option.value == value for option in field.options)
    if field.type is FieldType.MULTICHOICE:
        return bool(value) and join_options(field, set(split_options(field, value))) == value
    if not _SHAPES[field.type].fullmatch(value):
        return False
    if field.type in (FieldType.DATE, FieldType.DATETIME):
        try:
            dt.date.fromisoformat(value[:10])
        except ValueError:
            return False
    return True


def resolve(bound: str, now: dt.datetime) -> str:
    return now.date().isoformat() if bound == TODAY else bound


def fault_of(field: FieldSpec, value: str, now: dt.datetime) -> Fault | None:
    """Why the field cannot hold the value, or None if it can. `now` is local time."""
    if not well_formed(field, value):
        return Fault.MALFORMED
    if field.type in NUMERIC or field.type in (FieldType.DATE, FieldType.TIME, FieldType.DATETIME):
        if field.min is not None and compare(field, value, resolve(field.min, now)) < 0:
            return Fault.TOO_LOW
        if field.max is not None and compare(field, value, resolve(field.max, now)) > 0:
            return Fault.TOO_HIGH
    return None
