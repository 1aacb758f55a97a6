"""Dates, times of day, and the two together."""

import datetime as dt
import re
from collections.abc import Sequence
from contextlib import suppress
from typing import ClassVar

from slots.fieldtypes import FieldKind, Native
from slots.spec import FieldSpec, FieldType, Language
from slots.values import parsing
from slots.vocabulary import Names

_DATE, _TIME = r"(?:19|2\d)\d\d-\d\d-\d\d", r"(?:[01]\d|2[0-3]):[0-5]\d"
_FIRST_NATIVE = "1927-06"  # an earlier date's serial number would be read back as a plain number
_WEEKDAYS = {
    "zh": [f"（周{day}）" for day in "一二三四五六日"],
    "en": [f" ({day}day)" for day in ("Mon", "Tues", "Wednes", "Thurs", "Fri", "Satur", "Sun")],
}


class _Moment(FieldKind):
    takes = frozenset({"bounds"})
    shape: ClassVar[re.Pattern[str]]
    written: ClassVar[str]  # for strftime
    strides: ClassVar[tuple[int, ...]] = (86400, 3600, 60)  # in seconds, between a bound and the samples beside it

    def well_formed(self, field: FieldSpec, value: str) -> bool:
        return bool(self.shape.fullmatch(value))

    def parse(self, field: FieldSpec, text: str, now: dt.datetime) -> str | None:
        return parsing.read_with(parsing.moment, field, text, now)

    def samples(
        self, field: FieldSpec, near: Sequence[str], place: int, language: Language, now: dt.datetime
    ) -> list[str]:
        usual = now.replace(hour=13 + place % 8, minute=30, tzinfo=None) + dt.timedelta(days=3 + place)
        found = [usual, usual + dt.timedelta(days=1, hours=1)]
        steps = [dt.timedelta(seconds=stride * count) for stride in self.strides for count in (1, -1, 0, 2, -2)]
        for mark in near:
            whole = mark if " " in mark else f"{now:%Y-%m-%d} {mark}" if ":" in mark else f"{mark} {usual:%H:%M}"
            found += [dt.datetime.fromisoformat(whole) + step for step in steps]
        return [moment.strftime(self.written) for moment in found]


def _day(value: str) -> dt.date | None:
    with suppress(ValueError):
        return dt.date.fromisoformat(value[:10]) if re.match(_DATE, value) else None
    return None


class Date(_Moment):
    type = FieldType.DATE
    names: ClassVar[Names] = ("日期", "date")
    titles = ("日期", "Date")
    example = "2026-03-04"
    expects = {
        "zh": "{label}需要一个有效的日期，例如“明天”或“3月8日”。",
        "en": "{label} needs a valid date, such as “tomorrow” or “8 March”.",
    }
    column_format = "yyyy-mm-dd"
    shape, written = re.compile(_DATE, re.ASCII), "%Y-%m-%d"

    def well_formed(self, field: FieldSpec, value: str) -> bool:
        return super().well_formed(field, value) and _day(value) is not None

    def show(self, field: FieldSpec, value: str, language: Language) -> str:
        """With its weekday, which shows up a misread "next Friday"."""
        return value + _WEEKDAYS[language][day.weekday()] if (day := _day(value)) else value

    def cell(self, field: FieldSpec, value: str, language: Language) -> Native:
        return dt.date.fromisoformat(value) if value > _FIRST_NATIVE else value


class DateAndTime(Date):
    type = FieldType.DATETIME
    names = ("日期时间", "datetime", "日期和时间")
    titles = ("日期时间", "Date and time")
    example = "2026-03-04 09:30"
    expects = {
        "zh": "{label}需要有效的日期和时间，例如“周五晚上7点”。",
        "en": "{label} needs a valid date and time, such as “Friday at 7pm”.",
    }
    column_format = "yyyy-mm-dd hh:mm"
    column_width = 18
    shape, written = re.compile(f"{_DATE} {_TIME}", re.ASCII), "%Y-%m-%d %H:%M"

    def cell(self, field: FieldSpec, value: str, language: Language) -> Native:
        return dt.datetime.fromisoformat(value) if value > _FIRST_NATIVE else value


class Time(_Moment):
    type = FieldType.TIME
    names = ("时间", "time")
    titles = ("时间", "Time of day")
    example = "09:30"
    expects = {"zh": "{label}需要一个有效的时间，例如“下午3点”。", "en": "{label} needs a valid time, such as “3pm”."}
    column_format = "hh:mm"
    shape, written = re.compile(_TIME, re.ASCII), "%H:%M"
    strides = (3600, 60)

    def cell(self, field: FieldSpec, value: str, language: Language) -> Native:
        return dt.time.fromisoformat(value)
