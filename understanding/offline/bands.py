"""Options that are amounts or ranges of amounts, such as 50-100元 and "under 18", however they are said."""

import datetime as dt
import re
from dataclasses import dataclass
from decimal import Decimal
from functools import lru_cache

from slots.spec import FieldSpec
from slots.text import fold
from slots.values import Found, find_values
from understanding.offline.lexicon import WORDS

_ANY_DAY = dt.datetime(2000, 1, 1)  # amounts do not depend on the date
_ENDLESS = Decimal("Infinity")


@dataclass(frozen=True)
class Band:
    low: Decimal
    high: Decimal
    unit: str


def _amounts(text: str) -> list[Found]:
    found = find_values(re.sub(r"(?<=\w)-(?=\d)", "~", text), _ANY_DAY)
    return found if all(each.valid and each.kind in ("number", "money") for each in found) else []


def band_of(amounts: list[Found], around: str) -> Band:
    """The range that one or two amounts make, with the words around them."""
    low, high = Decimal(amounts[0].value), Decimal(amounts[-1].value)
    if len(amounts) == 1 and WORDS.at_most.within(around):
        low = -_ENDLESS
    elif len(amounts) == 1 and WORDS.at_least.within(around):
        high = _ENDLESS
    return Band(low, high, "元" if amounts[-1].kind == "money" else amounts[-1].unit)


@lru_cache(maxsize=1024)
def bands(spec: FieldSpec) -> dict[str, Band]:
    """The field's options that are ranges or amounts, if at least two are."""
    names = {option.value: fold(option.value) for option in spec.options[:30] if re.search(r"\d", option.value)}
    found = {value: band_of(amounts, name) for value, name in names.items() if 1 <= len(amounts := _amounts(name)) <= 2}
    return found if len(found) > 1 else {}


def option_for(spec: FieldSpec, said: Band) -> str | None:
    """The option with the same ends, or else the only one that holds a single amount."""
    options = {
        value: band for value, band in bands(spec).items() if band.unit == said.unit or "" in (band.unit, said.unit)
    }
    same = [value for value, band in options.items() if (band.low, band.high) == (said.low, said.high)]
    holding = [value for value, band in options.items() if band.low <= said.low == said.high <= band.high]
    return (same or holding)[0] if len(same or holding) == 1 else None
