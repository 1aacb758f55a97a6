"""A text that is wholly one value of a field: a cell, a bound, or a model's proposal."""

import datetime as dt
import re
from collections.abc import Callable
from decimal import Decimal

from slots.bounds import well_formed
from slots.fieldtypes import kind_of
from slots.lists.narrowing import with_options
from slots.spec import JOINER, NO, TODAY, YES, FieldSpec, FieldType, join_options
from slots.text import clean, fold
from slots.values import chinese, english
from slots.values.amounts import find_amounts
from slots.values.contacts import phone_number
from slots.values.finding import find_values
from slots.values.found import Found, any_of
from slots.values.numerals import AS_DIGITS, plain
from slots.values.people import head_count
from slots.values.units import fits_unit

Grammar = Callable[[FieldSpec, str, dt.datetime], str | None]

_HEDGE = any_of([*chinese.HEDGES, *english.HEDGES])
_PADDING = re.compile(rf"(?:[\s.。!~'\"()]|{_HEDGE}){{0,12}}")
_TIME_OF_DAY = re.compile(rf"(?: ?{any_of([*chinese.PERIODS, *english.PERIODS])})?")
_SEPARATOR = re.compile(r"(?:[\s、,;/|+&和及与]|以及|还有|and\b)*+")
_BOOLEANS = dict.fromkeys([*chinese.YES, *english.YES], YES) | dict.fromkeys([*chinese.NO, *english.NO], NO)
_SCIENTIFIC = re.compile(r"-?\d{1,15}(?:\.\d{1,17})?e[+-]?\d\d?", re.ASCII)
_SPACED_THOUSANDS = re.compile(r"(?<=\d)[ '](?=\d{3}(?!\d))")
_DAY_AND_MONTH = re.compile(r"(\d\d?)[-/.](\d\d?)[-/.](?:\d{4}|\d\d)(?!\d)")
_COMPACT_DATE = re.compile(r"^((?:19|20)\d\d)(\d\d)(\d\d)(?!\d)")
_SHORT_DATE = re.compile(r"^(\d\d?(?=[-.])|0[1-9](?=\d\d)|1[0-2](?=\d\d))[-.]?(\d\d?)(?=$| )")
_SHORT_TIME = re.compile(r"\d\d?(?:[.]?\d\d)?|[a-z -]{3,24}")
_DIALLED = re.compile(r"\(?\+?[\d ().–-]{5,28}", re.ASCII)
_LONGEST = 200  # characters in any value that is not text or options


def allows_past(field: FieldSpec) -> bool:
    """Whether a month and day may be read as a recent date for this field."""
    return field.min != TODAY


def parse_value(field: FieldSpec, text: str, now: dt.datetime) -> str | None:
    """The canonical value, in or out of bounds, or None if the text is not one value of the field or is ambiguous.

    For a datetime field it may be only the date or only the time.
    """
    return kind_of(field).parse(with_options(field, text) if field.list else field, clean(text), now)


def read_with(grammar: Grammar, field: FieldSpec, text: str, now: dt.datetime) -> str | None:
    """For a field's type: gives the text to one of the grammars below, folded and with single spaces."""
    folded = _key(text)
    return grammar(field, folded, now) if folded and (len(folded) <= _LONGEST or field.options) else None


def _key(text: str) -> str:
    return " ".join(fold(text).split())


def _names(field: FieldSpec) -> dict[str, str | None]:
    """Each option by its names. A value wins over a synonym, and a synonym of two options names neither."""
    names: dict[str, str | None] = {}
    for option in field.options:
        for name in map(_key, option.synonyms):
            names[name] = option.value if names.get(name, option.value) == option.value else None
    return names | {_key(option.value): option.value for option in field.options}


def one_option(field: FieldSpec, text: str, now: dt.datetime) -> str | None:
    names = _names(field)
    unspaced = {name.replace(" ", ""): value for name, value in names.items()}
    return names.get(text) or unspaced.get(text.strip(".。!'\"").replace(" ", ""))


def several_options(field: FieldSpec, text: str, now: dt.datetime) -> str | None:
    names, chosen = _names(field), set()
    longest_first = sorted(filter(None, names), key=len, reverse=True)
    rest = " ".join(text.split()).rstrip("。")
    while rest:
        # A name is tried before a separator, which it may contain or begin with.
        if name := next((name for name in longest_first if rest.startswith(name)), None):
            if (value := names[name]) is None or re.fullmatch("[a-z0-9]{2}", rest[len(name) - 1 : len(name) + 1]):
                return None
            chosen.add(value)
            rest = rest[len(name) :]
        elif (separator := _SEPARATOR.match(rest)) and separator.end():
            rest = rest[1:] if rest[0] in f" {JOINER},;/" else rest[separator.end() :]
        else:
            return None
    return join_options(field, chosen) or None


def yes_or_no(field: FieldSpec, text: str, now: dt.datetime) -> str | None:
    return one_option(field, text, now) or _BOOLEANS.get(text.rstrip(".。!\ufe0f"))


def _only(found: list[Found], text: str, tail: re.Pattern[str] | None = None) -> Found | None:
    """The one value, if nothing but padding and what `tail` matches stands around it."""
    if len(found) != 1 or not found[0].valid:
        return None
    end = after.end() if tail and (after := tail.match(text, found[0].end)) else found[0].end
    return found[0] if _PADDING.fullmatch(text, 0, found[0].start) and _PADDING.fullmatch(text, end) else None


def number(field: FieldSpec, text: str, now: dt.datetime) -> str | None:
    unit = _key(field.unit)
    text = _SPACED_THOUSANDS.sub("", text.removeprefix("第").removeprefix("+"))
    # The 元 of 5万美元 is not the field's own unit.
    if unit and text != unit and not any(text.endswith(name) for name in chinese.CURRENCIES if name[1:].endswith(unit)):
        text = text.removesuffix(unit).strip() if not text.endswith(f"半{unit}") else text
    if _SCIENTIFIC.fullmatch(text) or (text.isascii() and text.isdigit()):
        value = plain(Decimal(text))
    else:
        amounts = find_amounts(text)
        amount = _only(amounts, text, re.compile(f"[ -]?{re.escape(amounts[0].unit)}") if amounts else None)
        if amount is None and field.type is FieldType.INTEGER and (total := head_count(text)):
            amount = _only([total], text)
        if amount is None or not fits_unit(field, amount):
            return None
        if field.type is FieldType.MONEY and amount.kind == "number" and amount.unit:
            return None  # "3 chairs"
        value = amount.value
        if unit[:1] in ("万", "亿") and text.endswith(unit[0]):
            value = plain(Decimal(value) / chinese.SCALES[unit[0]])  # the field itself counts in 万元
    return value if well_formed(field, value) else None


def moment(field: FieldSpec, text: str, now: dt.datetime) -> str | None:
    if (order := _DAY_AND_MONTH.match(text)) and int(order[1]) != int(order[2]) and max(map(int, order.groups())) <= 12:
        return None
    if field.type is FieldType.TIME:
        spellings = [text, f"at {text}"] if _SHORT_TIME.fullmatch(text) else [text]
    else:
        spellings = [_SHORT_DATE.sub(r"\1/\2", _COMPACT_DATE.sub(r"\1-\2-\3", text))]
    for spelling in spellings:
        found = _only(find_values(spelling, now, past=allows_past(field)), spelling, _TIME_OF_DAY)
        if found is None or found.until or found.kind not in ("date", "time", "datetime"):
            continue
        # In a cell, 6:30 is on the 24-hour clock: that is how a spreadsheet shows it.
        written = found.bare and re.search(r"(?<!\d)(\d\d?):(\d\d)", spelling)
        value = f"{found.value[:-5]}{int(written[1]):02}:{written[2]}" if written else found.value
        if field.type is FieldType.DATETIME or found.kind == field.type:
            return value
        if found.kind == "datetime":
            return value[:10] if field.type is FieldType.DATE else value[11:]
    return None


def phone(field: FieldSpec, text: str, now: dt.datetime) -> str | None:
    digits = text.translate(AS_DIGITS).lstrip("'").removesuffix(".0")
    if not _DIALLED.fullmatch(digits):
        return None
    return phone_number(digits, foreign=False) or phone_number(digits, foreign=True)


def email(field: FieldSpec, text: str, now: dt.datetime) -> str | None:
    text = text.removeprefix("mailto:").strip("<>")
    found = _only(find_values(text, now), text)
    return found.value if found and found.kind == "email" else None
