"""Options that are amounts or ranges of amounts, such as 50-100元 and "under 18", however they are said."""

import datetime as dt
import re
from collections.abc import Iterator
from decimal import Decimal
from functools import lru_cache
from typing import NamedTuple

from slots.spec import FieldSpec, FieldType
from slots.text import fold
from slots.values import Found, find_values
from understanding.offline.lexicon import WORDS
from understanding.offline.message import NUMBERS, Message, Span

_ANY_DAY = dt.datetime(2000, 1, 1)  # amounts do not depend on the date
_ENDLESS = Decimal("Infinity")
_STOP = re.compile(r"[,.;。\d]")


class _Band(NamedTuple):
    low: Decimal
    high: Decimal
    unit: str


def _band(amounts: list[Found], around: str) -> _Band:
    low, high = Decimal(amounts[0].value), Decimal(amounts[-1].value)
    if len(amounts) == 1 and WORDS.at_most.within(around):
        low = -_ENDLESS
    elif len(amounts) == 1 and WORDS.at_least.within(around):
        high = _ENDLESS
    return _Band(low, high, "元" if amounts[-1].kind == "money" else amounts[-1].unit)


@lru_cache(maxsize=1024)
def _bands(spec: FieldSpec) -> dict[str, _Band]:
    """The field's options that are ranges or amounts, if at least two are."""
    found = {}
    for option in spec.options[:30]:
        name = re.sub(r"(?<=\w)-(?=\d)", "~", fold(option.value))
        amounts = find_values(name, _ANY_DAY) if re.search(r"\d", name) else []
        if 1 <= len(amounts) <= 2 and all(each.valid and each.kind in NUMBERS for each in amounts):
            found[option.value] = _band(amounts, name)
    return found if len(found) > 1 else {}


def option_for(spec: FieldSpec, amounts: list[Found], around: str = "") -> str | None:
    """The option with the same ends as these one or two amounts, or else the only one that holds a single amount."""
    if not (bands := _bands(spec)):
        return None
    said = _band(amounts, around)
    options = {value: band for value, band in bands.items() if band.unit == said.unit or not (band.unit and said.unit)}
    same = [value for value, band in options.items() if band[:2] == said[:2]]
    holding = [value for value, band in options.items() if band.low <= said.low == said.high <= band.high]
    return (same or holding)[0] if len(same or holding) == 1 else None


def band_spans(message: Message, found: list[Found]) -> Iterator[Span]:
    """Amounts that spell out a range which is an option: 一万到两万, "under five thousand"."""
    text, fields = message.text, [e.spec for e in message.vocabulary.of_type(FieldType.CHOICE) if _bands(e.spec)]
    amounts = [each for each in found if each.valid and each.kind in NUMBERS] if fields else []
    while amounts:
        linked = len(amounts) > 1 and WORDS.through.whole(text[amounts[0].end : amounts[1].start])
        said, amounts = amounts[: 1 + linked], amounts[1 + linked :]
        start, end = said[0].start, said[-1].end
        around = _STOP.split(text[max(0, start - 10) : start])[-1] + _STOP.split(text[end : end + 8])[0]
        values = {spec.key: value for spec in fields if (value := option_for(spec, said, around))}
        if values and len(set(_band(said, around)[:2])) > 1:
            yield Span(start, end, "option", values)
