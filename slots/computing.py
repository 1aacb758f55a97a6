"""Values that follow from other fields: derived by a map or by ranges, or computed. Also the end of a stated length."""

import datetime as dt
import math
from collections.abc import Mapping
from decimal import Decimal
from functools import cache
from typing import TYPE_CHECKING

from slots.lines import lines_in
from slots.spec import RANGE, FieldSpec, FieldType, FormSpec, compare

if TYPE_CHECKING:
    from holidays import HolidayBase

LENGTHS = ("days", "workdays", "hours")  # these are of a start and an end
MOST_DAYS = 3660
_DAY = dt.timedelta(days=1)


def worked_out(form: FormSpec, field: FieldSpec, values: Mapping[str, str]) -> str | None:
    """The value of a derived or computed field, or None while it cannot be known."""
    if field.derive is not None:
        source = values.get(field.derive.source)
        return None if source is None else _derived(form.by_key[field.derive.source], field.derive.pairs, source)
    if field.compute is None:
        return None
    known = [values[key] for key in field.compute.of if key in values]
    if not known or (field.compute.op != "sum" and len(known) < len(field.compute.of)):
        return None  # a sum counts an empty field as nothing
    if field.compute.op in LENGTHS:
        number = _length(form, field.compute.op, *known)
    else:
        amounts = [Decimal(each) for value in known for each in lines_in(value).values() or [value]]
        number = Decimal(sum(amounts) if field.compute.op == "sum" else math.prod(amounts))
    if number is None:
        return None
    whole = field.type is FieldType.INTEGER
    return format((Decimal(math.ceil(number)) if whole else Decimal(f"{number:.2f}")).normalize(), "f")


def _derived(source: FieldSpec, pairs: tuple[tuple[str, str], ...], value: str) -> str | None:
    """The value's own entry, else the narrowest range that holds it. So the order of the entries does not matter."""
    if value in dict(pairs) or source.options:
        return dict(pairs).get(value)
    below: list[tuple[str, str]] = []
    above: list[tuple[str, str]] = []
    for cause, effect in pairs:
        if found := RANGE.fullmatch(cause):
            sign, order = found[1], compare(source, value, found[2])
            if (order == 0 and "=" in sign) or order == (-1 if "<" in sign else 1):
                (below if "<" in sign else above).append((found[2], effect))
    for ranges, inner in ((below, -1), (above, 1)):
        for bound, effect in ranges:
            if all(compare(source, bound, other) in (0, inner) for other, _ in ranges):
                return effect
    return None


def _moment(value: str) -> dt.datetime:
    return dt.datetime.fromisoformat(value if "-" in value else f"2000-01-01 {value}")


def _length(form: FormSpec, op: str, start: str, end: str) -> Decimal | None:
    first, last = _moment(start), _moment(end)
    if op == "hours":
        minutes = int((last - first).total_seconds()) // 60
        minutes = minutes if "-" in end else minutes % (24 * 60)  # a time before the start is on the next day
        return Decimal(minutes) / 60 if minutes >= 0 else None
    count = (last.date() - first.date()).days + 1
    if not 0 < count <= MOST_DAYS:
        return None
    return Decimal(count if op == "days" else sum(is_workday(form, first.date() + _DAY * n) for n in range(count)))


def end_after(form: FormSpec, field: FieldSpec, start: str, length: str) -> str | None:
    """The end that gives the computed field this length. A part of a day counts as that day."""
    number = Decimal(length)
    if field.compute is None or not 0 < number <= MOST_DAYS:
        return None
    if field.compute.op == "hours":
        end = _moment(start) + dt.timedelta(minutes=int(number * 60))
        return f"{end:%Y-%m-%d %H:%M}" if "-" in start else f"{end:%H:%M}" if number < 24 else None
    day, left = _moment(start).date() - _DAY, math.ceil(number)
    while left:
        day += _DAY
        left -= field.compute.op == "days" or is_workday(form, day)
    return day.isoformat()


def country_of(form: FormSpec) -> str:
    """Whose public holidays count. Without a country, Monday to Friday are working days."""
    return form.holidays or ("CN" if form.language == "zh" else "")


@cache
def _calendar(country: str) -> "HolidayBase":
    import holidays  # only a form that counts working days pays for it

    return holidays.country_holidays(country)


def is_workday(form: FormSpec, day: dt.date) -> bool:
    country = country_of(form)
    return _calendar(country).is_working_day(day) if country else day.weekday() < 5


def is_year_known(form: FormSpec, year: int) -> bool:
    """Where days off are moved by a yearly decree (调休), the library knows only the years that were announced."""
    calendar = _calendar(country) if (country := country_of(form)) else None
    if calendar is None or not calendar.has_substituted_holidays:
        return True
    return year <= max(getattr(calendar, "special_public_holidays", ()), default=year)
