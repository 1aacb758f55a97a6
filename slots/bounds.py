"""Whether a canonical value is one that its field may hold."""

import datetime as dt
from enum import StrEnum

from slots.fieldtypes import kind_of
from slots.lines import lines_in
from slots.spec import TODAY, FieldSpec, FieldType, amount_field, compare


class Fault(StrEnum):
    MALFORMED = "malformed"
    TOO_LOW = "too_low"
    TOO_HIGH = "too_high"
    WRONG_DAY = "wrong_day"
    WRONG_HOUR = "wrong_hour"


def well_formed(field: FieldSpec, value: str) -> bool:
    """Whether the value is a canonical one of the field's type, whatever its bounds."""
    return kind_of(field).well_formed(field, value)


def resolve(bound: str, now: dt.datetime) -> str:
    return now.date().isoformat() if bound == TODAY else bound


def fault_of(field: FieldSpec, value: str, now: dt.datetime) -> Fault | None:
    """Why the field cannot hold the value, or None if it can. `now` is local time."""
    if not well_formed(field, value):
        return Fault.MALFORMED
    if field.type is FieldType.ITEMS:
        return next(filter(None, (fault_of(amount_field(field), each, now) for each in lines_in(value).values())), None)
    if field.min is not None and compare(field, value, resolve(field.min, now)) < 0:
        return Fault.TOO_LOW
    if field.max is not None and compare(field, value, resolve(field.max, now)) > 0:
        return Fault.TOO_HIGH
    return outside_opening(field, value)


def outside_opening(field: FieldSpec, value: str) -> Fault | None:
    """Judges a date, a time or both by the field's days and hours. Hours may run past midnight."""
    if field.weekdays and "-" in value and dt.date.fromisoformat(value[:10]).isoweekday() not in field.weekdays:
        return Fault.WRONG_DAY
    if field.hours and ":" in value:
        (first, last), time = field.hours, value[-5:]
        if not (first <= time <= last if first <= last else time >= first or time <= last):
            return Fault.WRONG_HOUR
    return None
