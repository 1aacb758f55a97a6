"""A Bitable's typed fields: the type for each of our columns, and cells to and from its values."""

import datetime as dt
import re
from contextlib import suppress
from dataclasses import dataclass, field
from enum import IntEnum
from typing import Any

from sheets.cells import Cell, spell
from sheets.row import Column
from slots.platform.feishu import Json
from slots.spec import YES, FieldType
from slots.text import clean
from slots.vocabulary import BOOLEAN_NAMES

JOINER = "、"
MOST_CHOICES, LONGEST_CHOICE = 500, 100
_EPOCH = dt.datetime(1970, 1, 1, tzinfo=dt.UTC)
_MILLISECOND = dt.timedelta(milliseconds=1)
_TICKS = {name: value == YES for names in BOOLEAN_NAMES.values() for value, name in names.items()}


class Type(IntEnum):
    TEXT = 1
    NUMBER = 2
    CHOICE = 3
    CHOICES = 4
    DATE = 5
    CHECKBOX = 7
    PHONE = 13
    LINK = 15


_MOMENTS = (Type.DATE, 1001, 1002)  # and when a record was made and changed
_COMPUTED = (19, 20, 1001, 1002, 1003, 1004, 1005)  # lookups, formulas, and what Feishu fills in
_NATIVE: dict[str, tuple[Type, Json]] = {
    FieldType.INTEGER: (Type.NUMBER, {"formatter": "0"}),
    FieldType.NUMBER: (Type.NUMBER, {"formatter": "0.00"}),
    FieldType.MONEY: (Type.NUMBER, {"formatter": "0.00"}),
    FieldType.DATE: (Type.DATE, {"date_formatter": "yyyy-MM-dd"}),
    FieldType.DATETIME: (Type.DATE, {"date_formatter": "yyyy-MM-dd HH:mm"}),
    FieldType.PHONE: (Type.PHONE, {}),
    FieldType.FILE: (Type.LINK, {}),
}


class Misfit(Exception):
    """A field of that type would not give the cell back as it is."""


@dataclass(frozen=True)
class Field:
    id: str
    name: str
    type: int
    listed: Json = field(compare=False)  # all that Feishu says of it

    @classmethod
    def of(cls, listed: Json) -> "Field":
        return cls(listed["field_id"], listed["field_name"], listed["type"], listed)

    @property
    def computed(self) -> bool:
        return self.type in _COMPUTED

    @property
    def options(self) -> list[Json]:
        return (self.listed.get("property") or {}).get("options") or []

    def changed(self, **changes: Any) -> Json:
        """The request that changes only this. Feishu drops whatever such a request leaves out."""
        kept = {key: self.listed[key] for key in ("field_name", "type", "ui_type", "property") if self.listed.get(key)}
        if note := self.listed.get("description"):
            kept["description"] = {"text": note} if isinstance(note, str) else note
        return {key: value for key, value in (kept | changes).items() if value is not None}


def choices_of(column: Column) -> tuple[str, ...]:
    """Those of its drop-down, if it can have one."""
    several = column.field is not None and column.field.type is FieldType.MULTICHOICE
    choices = tuple(option.value for option in column.field.options) if column.field and several else column.choices
    return choices if len(choices) <= MOST_CHOICES and all(map(_is_choice, choices)) else ()


def field_for(column: Column) -> Json:
    """A new field's type and property. Yes or no is a drop-down, since a checkbox cannot show "not answered"."""
    kind = column.field.type if column.field else FieldType.DATETIME if column.temporal else FieldType.TEXT
    native, details = _NATIVE.get(kind, (Type.TEXT, {}))
    if choices := choices_of(column):
        native = Type.CHOICES if kind is FieldType.MULTICHOICE else Type.CHOICE
        details = {"options": [{"name": choice} for choice in choices]}
    return {"type": int(native), **({"property": details} if details else {})}


def encode(kind: int, cell: Cell, zone: dt.tzinfo) -> Any:
    """The cell as a value for a field of that type. Raises Misfit."""
    text = clean(cell) if isinstance(cell, str) else spell(cell)
    if not text:
        return None
    value: Any = None
    if kind == Type.TEXT:
        return text
    if kind == Type.CHECKBOX and text in _TICKS:
        return _TICKS[text]
    if kind == Type.NUMBER and re.fullmatch(r"-?\d+(\.\d+)?", text, re.ASCII):
        value = float(text) if "." in text else int(text)
    elif (kind == Type.CHOICE and _is_choice(text)) or (kind == Type.PHONE and re.fullmatch(r"\+?[0-9]{1,63}", text)):
        value = text
    elif kind == Type.CHOICES and all(map(_is_choice, text.split(JOINER))):
        value = text.split(JOINER)
    elif kind == Type.DATE and isinstance(cell, dt.date):
        moment = cell if isinstance(cell, dt.datetime) else dt.datetime.combine(cell, dt.time())
        value = (moment.replace(tzinfo=zone) - _EPOCH) // _MILLISECOND
    elif kind == Type.LINK and (url := getattr(cell, "url", text)).startswith(("http://", "https://")):
        value = {"text": text, "link": url}
    if value is None or spell(decode(kind, value, zone)) != spell(cell):
        raise Misfit
    return value


def fits(kind: int, cell: Cell, zone: dt.tzinfo) -> bool:
    try:
        encode(kind, cell, zone)
    except Misfit:
        return False
    return True


def decode(kind: int, value: Any, zone: dt.tzinfo) -> Cell:
    """Any field's value as a cell. People, attachments and linked records give their names."""
    if isinstance(value, dict):
        if "value" in value:  # a formula or a lookup
            return decode(value.get("type", Type.TEXT), value["value"], zone)
        return next((str(value[key]) for key in ("text", "name", "full_address", "link") if value.get(key)), None)
    if isinstance(value, list):
        parts = [decode(kind, each, zone) for each in value]
        if len(parts) == 1:
            return parts[0]
        if kind == Type.TEXT:  # the pieces of one text, whose spaces count
            return "".join(str(part) for part in parts if part is not None) or None
        return JOINER.join(filter(None, map(spell, parts))) or None
    if isinstance(value, int | float) and not isinstance(value, bool):
        if kind in _MOMENTS:
            with suppress(OverflowError):
                moment = (_EPOCH + value * _MILLISECOND).astimezone(zone).replace(tzinfo=None)
                return moment if moment.time() != dt.time() else moment.date()
        return int(value) if value == int(value) else value
    return None if value == "" else value


def _is_choice(text: str) -> bool:
    return 0 < len(text) <= LONGEST_CHOICE and text.isprintable() and text == text.strip()
