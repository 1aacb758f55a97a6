"""A form as its JSON document, and back. These functions trust their input: `slots.checks` judges a user's.

Both follow the classes of `slots.spec`. An attribute is a key of the same name, which is left out while it has its
default. An attribute that its class keeps out of `repr` is a secret.
"""

import dataclasses
from dataclasses import MISSING, is_dataclass, replace
from decimal import Decimal
from enum import Enum
from functools import cache
from types import UnionType
from typing import Any, get_args, get_origin

from slots.spec import (
    NO,
    NUMERIC,
    RANGE,
    ROBOTS,
    TEMPORAL,
    YES,
    Condition,
    Derivation,
    FieldSpec,
    FormSpec,
    HandoffRule,
    Limit,
    Maximum,
    Notice,
    Op,
    type_named,
)

Document = dict[str, Any]

_INLINE = ""  # the value's own keys stand among its holder's
_KEYS = {
    (Notice, "condition"): "if",
    (HandoffRule, "condition"): _INLINE,
    (Limit, "start"): "from",
    (Limit, "end"): "to",
}
_ALWAYS_WRITTEN = {"language", "synonyms"}
_EMPTY: tuple[object, ...] = (None, "", [], {})


@cache
def _attributes(holder: Any) -> list[tuple[dataclasses.Field, str]]:
    stored = (each for each in dataclasses.fields(holder) if each.metadata.get("stored", True))
    return [(each, _KEYS.get((holder, each.name), each.name)) for each in stored]


def secrets_of(record: Any) -> dict[str, str]:
    """The record's own secrets by attribute, set or not."""
    return {each.name: getattr(record, each.name) for each in dataclasses.fields(record) if not each.repr}


def _text(value: Any) -> str:
    if isinstance(value, bool):
        return YES if value else NO
    return format(Decimal(str(value)).normalize(), "f") if isinstance(value, int | float) else str(value)


def _loaded(hint: Any, value: Any) -> Any:
    if get_origin(hint) is UnionType:  # X | None
        hint = get_args(hint)[0]
    if get_origin(hint) is tuple:
        return tuple(_loaded(get_args(hint)[0], each) for each in value)
    if hint is Condition:
        values = value["value"] if isinstance(value["value"], list) else [value["value"]]
        return Condition(value["field"], Op(value["op"]), tuple(map(_text, values)))
    if hint is Derivation:
        pairs = tuple((cause, _text(effect)) for cause, effect in value.get("map", {}).items())
        return Derivation(value["from"], pairs, value.get("column", ""))
    if hint is Maximum and isinstance(value, dict) and isinstance(value.get("column"), str):
        return Maximum(column=value["column"])  # an option that is called "column" has a number
    if hint is Maximum:
        return Maximum(by_option=tuple(sorted(value.items()))) if isinstance(value, dict) else Maximum(value)
    if is_dataclass(hint):
        return _record(hint, value)
    if isinstance(hint, type) and issubclass(hint, Enum):
        return hint(value)
    return _text(value) if hint is str else value


def _record(holder: Any, data: Document) -> Any:
    given = {}
    for attribute, key in _attributes(holder):
        value = data.get(key) if key != _INLINE else data if "field" in data else None
        if value not in _EMPTY or attribute.default is MISSING:
            given[attribute.name] = _loaded(attribute.type, "" if value is None else value)
    return holder(**given)


def _place_on_scale(source: FieldSpec, cause: str) -> tuple[Decimal | str, int]:
    """Of a value or a range in a mapping."""
    sign, value = found.groups() if (found := RANGE.fullmatch(cause)) else ("", cause)
    return Decimal(value) if source.type in NUMERIC else value, ("<", "<=", "", ">=", ">").index(sign)


def _settled(field: FieldSpec, form: FormSpec) -> FieldSpec:
    """A JSON object has no order (PostgreSQL changes it), so a mapping takes that of its source's options."""
    if (derive := field.derive) and (source := form.by_key.get(derive.source)):
        rank = {option.value: number for number, option in enumerate(source.options)}
        pairs = sorted(derive.pairs, key=lambda pair: (rank.get(pair[0], len(rank)), len(pair[0]), pair[0]))
        if source.type in NUMERIC | TEMPORAL:
            pairs.sort(key=lambda pair: _place_on_scale(source, pair[0]))
        derive = replace(derive, pairs=tuple(pairs))
    return replace(field, type=type_named(field.type), derive=derive)


def from_document(data: Document) -> FormSpec:
    form: FormSpec = _record(FormSpec, data)
    return replace(form, fields=tuple(_settled(field, form) for field in form.fields))


def _native(field: FieldSpec, value: str) -> str | int | float:
    if field.type not in NUMERIC:
        return value
    if "." not in value:
        return int(value)
    return float(value) if _text(float(value)) == value else value  # more digits than a float holds stay text


def _written(form: FormSpec, value: Any, secrets: bool) -> Any:
    match value:
        case tuple():
            return [_written(form, each, secrets) for each in value]
        case Enum():
            return value.value
        case Condition(key, op, values):
            natives = [_native(form.by_key[key], each) for each in values]
            return {"field": key, "op": op.value, "value": natives if op is Op.IN else natives[0]}
        case Derivation(source, pairs, column):
            return {"from": source, "column": column} if column else {"from": source, "map": dict(pairs)}
        case Maximum(every, by_option, column):
            return {"column": column} if column else dict(by_option) if every is None else every
        case Notice(via=via) if via in ROBOTS and not secrets:  # a robot's address is its key
            value = value.masked()
    return _document(form, value, secrets) if is_dataclass(value) else value


def _document(form: FormSpec, record: Any, secrets: bool) -> Document:
    document: Document = {}
    holder: Any = type(record)
    for attribute, key in _attributes(holder):
        value = getattr(record, attribute.name)
        if (secrets or attribute.repr) and (value != attribute.default or key in _ALWAYS_WRITTEN):
            bound = holder is FieldSpec and key in ("min", "max")
            written: Any = _native(record, value) if bound else _written(form, value, secrets)
            document |= written if key == _INLINE else {key: written}
    return document


def to_document(form: FormSpec, *, secrets: bool = False) -> Document:
    """The document without its defaults. Only the database's own copy asks for `secrets`."""
    return _document(form, form, secrets)
