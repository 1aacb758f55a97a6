"""Settings about time: days of the week, hours of the day, a moment, and whose public holidays count."""

import json
import re
from dataclasses import dataclass, replace
from functools import cache
from typing import Any

from django import forms
from django.utils.translation import gettext as _

from slots.document import Document
from slots.fieldtypes import kinds
from slots.schema.inputs import Inputs, Reading, Row, Showing, value_inputs
from slots.schema.literals import literal
from slots.schema.parts import Part, Path, page_language, shown
from slots.schema.setting import Scope, Setting
from slots.schema.shapes.naming import check_type
from slots.schema.sheet import Cells, Entry, Pen, index, plain_heading
from slots.spec import FieldSpec, FieldType
from slots.text import fold
from slots.vocabulary import Names, named

_ENGLISH_DAYS = ("Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday")
_DAYS: dict[str, Names] = {
    str(number): (f"周{zh}", en[:3], en, f"星期{zh}", f"礼拜{zh}", zh, str(number))
    for number, (zh, en) in enumerate(zip("一二三四五六日", _ENGLISH_DAYS, strict=True), 1)
}
_DAYS["7"] += ("周天", "星期天", "礼拜天")
_THROUGH = re.compile(r" *(?:[-–—~至到]|\bto\b)+ *")
# Other countries go by the library's English names.
_COUNTRIES: dict[str, Names] = {
    "CN": ("中国内地", "Mainland China", "中国", "中国大陆", "China"),
    "HK": ("香港", "Hong Kong"),
    "MO": ("澳门", "Macau"),
    "TW": ("台湾", "Taiwan"),
    "SG": ("新加坡", "Singapore"),
    "JP": ("日本", "Japan"),
    "GB": ("英国", "United Kingdom", "UK"),
    "US": ("美国", "United States"),
}


def _fits(setting: Setting, part: Part, field: FieldSpec) -> bool:
    """Whether the setting is given, on a field of a type that has it."""
    if not part.has(setting.key) or field.type not in kinds():
        return False
    check_type(part, setting.key, field, setting.when["type"])
    return field.type in setting.when["type"]


@dataclass(frozen=True)
class Weekdays(Setting):
    template = "editor/_weekdays.html"

    def check(self, part: Part, record: FieldSpec, scope: Scope) -> tuple[int, ...]:
        days = part.items(self.key, 50) if _fits(self, part, record) else []
        if all(type(day) is int and 1 <= day <= 7 for day in days):
            return tuple(sorted(set(days)))
        part.complain(self.key, _("Days of the week are numbers from 1 (Monday) to 7 (Sunday)."))
        return ()

    def to_cells(self, record: FieldSpec, pen: Pen) -> Cells:
        return {self.key: pen.joiner.join(named(_DAYS[str(day)], pen.language) for day in record.weekdays)}

    def from_cells(self, entry: Entry, document: Document) -> Document:
        known, days = index(_DAYS), []
        for run in re.findall(r"[^\s,、;/和]+", _THROUGH.sub("-", fold(entry.given(self.key)))):
            ends = [int(known.get(plain_heading(end), 0)) for end in run.split("-")]
            if all(ends) and len(ends) <= 2:
                days += [(ends[0] + step - 1) % 7 + 1 for step in range((ends[-1] - ends[0]) % 7 + 1)]
            else:
                entry.complain(_("“%s” is not a day of the week. Write it like this: Mon-Fri, Sun.") % shown(run))
        return {self.key: days}

    def offered_json(self) -> str:
        return json.dumps([(day, named(names, page_language())) for day, names in _DAYS.items()])

    def inputs(self) -> dict[str, forms.Field]:
        return value_inputs(self.name, self.label)

    def to_inputs(self, record: FieldSpec, showing: Showing) -> Inputs:
        return {f"{self.name}_picks": list(record.weekdays)}

    def from_inputs(self, row: Row, reading: Reading, path: Path) -> Document:
        picks = row.picks(self.name) if row.type in self.when["type"] else []
        return {self.key: [int(day) for day in picks if day in _DAYS]}


@dataclass(frozen=True)
class Hours(Setting):
    template = "editor/_hours.html"

    def check(self, part: Part, record: FieldSpec, scope: Scope) -> tuple[str, ...]:
        if not _fits(self, part, record):
            return ()
        if not isinstance(given := part.data[self.key], list) or len(given) != 2:
            part.complain(self.key, _("Give the first and the last time of day, such as 09:00 and 18:00."))
            return ()
        first, last = (literal(part, (self.key,), each, replace(record, type=FieldType.TIME)) for each in given)
        if not first or not last:
            return ()
        early, late = (record.min or "00:00", record.max or "23:59") if record.type is FieldType.TIME else ("", "24")
        if first == last:
            part.complain(self.key, _("The hours begin and end at the same time. For the whole day, leave them empty."))
        elif not (any if first > last else all)((early <= last, late >= first)):  # they may run past midnight
            part.complain(self.key, _("No time is both within these hours and between the earliest and the latest."))
        return first, last

    def to_cells(self, record: FieldSpec, pen: Pen) -> Cells:
        return {self.key: "-".join(record.hours)}

    def from_cells(self, entry: Entry, document: Document) -> Document:
        return {self.key: _THROUGH.split(fold(text)) if (text := entry.given(self.key)) else []}

    def inputs(self) -> dict[str, forms.Field]:
        until = forms.Field(label=_("and until"), required=False, widget=forms.TextInput({"placeholder": "18:00"}))
        return {self.name: self.control(forms.TextInput({"placeholder": "09:00"})), "until": until}

    def to_inputs(self, record: FieldSpec, showing: Showing) -> Inputs:
        return dict(zip((self.name, "until"), record.hours, strict=False))

    def from_inputs(self, row: Row, reading: Reading, path: Path) -> Document:
        texts = (row.text(self.name), row.text("until")) if row.type in self.when["type"] else ()
        return {self.key: [reading.typed(FieldType.TIME, text) for text in texts if text]}


@dataclass(frozen=True, kw_only=True)
class Moment(Setting):
    time: str  # of a date that is given alone

    def check(self, part: Part, record: Any, scope: Scope) -> str:
        if not part.has(self.key):
            return ""
        holder = FieldSpec(self.key, part.names[self.key], FieldType.DATETIME)
        value = literal(part, (self.key,), part.data[self.key], holder, whole_day=True) or ""
        return f"{value} {self.time}" if value and ":" not in value else value

    def inputs(self) -> dict[str, forms.Field]:
        return {self.name: self.control(forms.TextInput({"placeholder": kinds()[FieldType.DATETIME].example}))}

    def from_inputs(self, row: Row, reading: Reading, path: Path) -> Document:
        typed = reading.typed(FieldType.DATETIME, row.text(self.name))
        return {self.key: typed if ":" in typed else reading.typed(FieldType.DATE, typed)}


@cache
def _countries() -> dict[str, Names]:
    from holidays.registry import COUNTRIES  # a server that only chats need not load the library

    others = {code: (name.replace("_", " ").title(),) * 2 for name, (_class, code, *_more) in COUNTRIES.items()}
    return _COUNTRIES | {code: names for code, names in others.items() if code not in _COUNTRIES}


@dataclass(frozen=True)
class Country(Setting):
    def check(self, part: Part, record: Any, scope: Scope) -> str:
        if not (text := part.text(self.key)):
            return ""
        code = index({code: (*names, code) for code, names in _countries().items()}).get(plain_heading(text), "")
        if not code:
            message = _("The public holidays of “%s” are not known. Give a country's two-letter code, such as CN.")
            part.complain(self.key, message % shown(text))
        return code

    def to_cells(self, record: Any, pen: Pen) -> Cells:
        return {self.key: named(_countries()[code], pen.language) if (code := self.of(record)) else ""}

    def inputs(self) -> dict[str, forms.Field]:
        offered = [(code, named(names, page_language())) for code, names in _countries().items()]
        return {self.name: self.control(forms.Select(choices=[("", _("(by the bot's language)")), *offered]))}
