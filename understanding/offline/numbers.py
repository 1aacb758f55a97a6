"""Numbers as spans: whose unit follows each, what else it could answer, and totals that are given in parts."""

import datetime as dt
import re
from collections.abc import Iterator
from dataclasses import replace
from decimal import Decimal
from itertools import islice, pairwise

from slots.spec import NUMERIC, FieldType
from slots.text import fold
from slots.values import Found, fits_unit, head_count, parse_value
from understanding.offline.bands import option_for
from understanding.offline.lexicon import WORDS, is_han, stem
from understanding.offline.message import NUMBERS, Message, Span, overlap
from understanding.offline.vocabulary import Traits

_NEXT_WORDS = re.compile(r"[ -]?([a-z]+)(?: ([a-z]+))?")
_LIKE_A_DATE = re.compile(r"\d\d?\.\d\d?|0\d{3}|1[0-2]\d\d")
_NEAR = dt.timedelta(days=62)  # 3.16 is a date only if that day is this near


def number_span(message: Message, found: Found) -> Span:
    fields, said = message.vocabulary.of_type(*NUMERIC), message.folded(found)
    values = dict.fromkeys((each.key for each in fields), found.value)
    span = Span(found.start, found.end, "money" if found.kind == "money" else "number", values, found=found)
    if not found.valid:
        return span
    unit = found.unit if found.unit in said else ""
    tail = unit + message.text[found.end : found.end + 30]
    lengths = {each.key: _unit_length(each, tail) for each in fields}
    longest = max(lengths.values(), default=0)
    counted = {key for key, length in lengths.items() if length and length == longest}
    for traits in fields:
        if not longest and WORDS.weeks.opens(tail.removeprefix("个")) and any(map(WORDS.days.whole, traits.units)):
            values[traits.key] = _plain(Decimal(found.value) * 7)
            counted.add(traits.key)
        elif not longest and WORDS.minutes.opens(tail) and any(map(WORDS.hours.whole, traits.units)):
            values[traits.key] = _plain(round(Decimal(found.value) / 60, 2))
            counted.add(traits.key)
        elif fold(traits.spec.unit)[:1] in ("万", "亿"):
            values[traits.key] = parse_value(traits.spec, said, message.context.now) or found.value
        elif found.kind == "money" and traits.spec.type is FieldType.MONEY and not fits_unit(traits.spec, found):
            values[traits.key] = ""
    ranged = re.search(r"\d-\d", message.text[max(0, found.start - 2) : found.end + 2])
    stray = ranged and re.fullmatch("[a-z]{3,20}(?<!s)", found.unit) and not WORDS.people.whole(found.unit)  # "2-4 lab"
    if (found.unit in ("", "ish") or (stray and not WORDS.measure.whole(found.unit))) and not counted:
        values |= _as_a_moment(message, said, found.value)
    for traits in message.vocabulary.of_type(FieldType.CHOICE):
        if option := option_for(traits.spec, [found]):
            values[traits.key] = option
    return replace(span, end=found.end + max(0, longest - len(unit)), counted=frozenset(counted), unit=found.unit)


def _plain(number: Decimal) -> str:
    return f"{number.normalize():f}"


def _as_a_moment(message: Message, said: str, value: str) -> dict[str, str]:
    """A bare 7 may be an hour, and 3.16 or 0316 a date."""
    vocabulary, now = message.vocabulary, message.context.now
    if value.isdigit() and 1 <= int(value) <= 12:
        return {each.key: f"{int(value):02}:00" for each in vocabulary.of_type(FieldType.TIME, FieldType.DATETIME)}
    fields = vocabulary.of_type(FieldType.DATE, FieldType.DATETIME) if _LIKE_A_DATE.fullmatch(said) else []
    days = {each.key: parse_value(each.spec, said, now) or "" for each in fields}
    near = [f"{now + way * _NEAR:%Y-%m-%d}" for way in (-1, 1)]
    return {key: day for key, day in days.items() if len(day) == len(near[0]) and near[0] < day < near[1]}


def _unit_length(traits: Traits, tail: str) -> int:
    """How much of the text after a number names the field's unit. "Bed" and "bed rooms" both name bedrooms."""
    words, lengths = _NEXT_WORDS.match(tail), [0]
    for unit in traits.units:
        if is_han(unit) or not unit.isalpha():
            lengths += [tail.index(unit) + len(unit)] if re.match(rf" ?[个间]?{re.escape(unit)}", tail) else []
        elif words and words[2] and stem(unit) in map(stem, (words[1] + words[2], words[2])):
            lengths += [] if WORDS.filler.whole(words[1]) else [words.end()]
        elif words and (stem(unit) == stem(words[1]) or (words[1][2:] and unit.startswith(words[1].removesuffix("s")))):
            lengths.append(words.end(1))
    if traits.counts_people and (people := WORDS.people.opens(tail.removeprefix("个"))):
        lengths.append(people.end() + tail.startswith("个"))
    if traits.counts_people and (people := WORDS.people_by_ending.opens(tail)):
        lengths.append(people.end())
    for measure in (WORDS.days, WORDS.hours):
        if any(map(measure.whole, traits.units)) and (match := measure.opens(tail.replace("-", " "))):
            lengths.append(match.end())
    return max(lengths)


def implied_numbers(message: Message, values: list[Span]) -> Iterator[Span]:
    """Numbers that no one numeral says: "me and 3 others", "no children", a sum, or a price for each."""
    numbers = [each for each in values if each.kind in NUMBERS and each.found and each.found.valid]
    counts = message.vocabulary.of_type(FieldType.INTEGER)
    people = frozenset(each.key for each in counts if each.counts_people)
    people = people or frozenset(each.key for each in counts if each in message.pending and not each.spec.unit)
    total = head_count(message.text[:500]) if len(people) == 1 else None
    if total and all(each.counted <= people for each in numbers if overlap(each, total)):  # children may have a field
        others = any(WORDS.companions_field.within(each.wording) for each in counts if each.key in people)
        value = int(total.value) - bool(others and WORDS.with_speaker.within(message.folded(total)))
        yield Span(total.start, total.end, "number", dict.fromkeys(people, str(value)), counted=people)
    for match in islice(WORDS.zero.each(message.text), 5) if counts else ():
        for traits in counts:
            length = _unit_length(traits, message.text[match.end() : match.end() + 30])
            if length > 1 and traits.spec.min in (None, "0") and not WORDS.people.opens(message.text[match.end() :]):
                key = traits.key
                yield Span(match.start(), match.end() + length, "number", {key: "0"}, counted=frozenset({key}))
    if len(prices := message.vocabulary.of_type(FieldType.MONEY)) == 1:
        yield from _amount_in_parts(message, prices[0], [each for each in numbers if each.values.get(prices[0].key)])


def _amount_in_parts(message: Message, price: Traits, numbers: list[Span]) -> Iterator[Span]:
    key, rate = price.key, WORDS.each_before.within(price.wording) or WORDS.each_after.within(price.wording)
    for first, second in pairwise(numbers):
        between, after = message.text[first.end : second.start], message.text[second.end : second.end + 12]
        one, other = Decimal(first.values[key]), Decimal(second.values[key])
        amounts = [each.kind == "money" or not (each.unit or each.counted) for each in (first, second)]
        for_each = amounts[1] and (WORDS.each_before.closes(between) or WORDS.each_after.opens(after)) and not rate
        added = all(amounts) and WORDS.plus.within(between) and not WORDS.through.whole(between)
        if for_each and first.kind == "number" and len(between) < 20:
            yield replace(second, kind="money", values={key: _plain(one * other)})
        elif added and len(between) < 12 and min(one, other) >= 10:
            yield Span(first.start, second.end, "money", {key: _plain(one + other)})
