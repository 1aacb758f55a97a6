"""Finding a message's labels and possible values, before anything is known of what they are for."""

import re
from collections.abc import Iterator
from decimal import Decimal
from itertools import islice

from slots.spec import NUMERIC, FieldType
from slots.text import fold
from slots.values import Found, allows_past, find_values, parse_value
from understanding.offline.bands import Band, band_of, bands, option_for
from understanding.offline.lexicon import WORDS, is_han, stem
from understanding.offline.message import Label, Mention, Message
from understanding.offline.vocabulary import Traits

MAX_MENTIONS = 32  # of each sort, which bounds the time that reading takes
_TYPES = {
    "number": tuple(NUMERIC),
    "money": tuple(NUMERIC),
    "date": (FieldType.DATE, FieldType.DATETIME),
    "time": (FieldType.TIME, FieldType.DATETIME),
    "phone": (FieldType.PHONE,),
    "email": (FieldType.EMAIL,),
}
_CLAUSE_END = re.compile(r"[,.;。\d]")
_NEXT_WORDS = re.compile(r"[ -]?([a-z]+)(?: ([a-z]+))?")


def find_mentions(message: Message) -> None:
    """Fills in the message's labels, clauses and mentions."""
    labels = [
        Label(start, end, tuple(each.field for each in meanings), meanings[0].rank == 0)
        for start, end, meanings in islice(message.vocabulary.labels.spot(message.text), MAX_MENTIONS)
    ]
    found = find_values(message.text, message.context.now)[:MAX_MENTIONS]
    rates = {match.start() for match in islice(WORDS.per_head.each(message.text), MAX_MENTIONS)}
    found = [each for each in found if each.start not in rates]  # 一个人80 counts nobody
    options = [each for each in _options(message) if not _swallowed(each, labels, found)]
    options += [each for each in _ranges(message, found) if not any(_overlap(each, e) and not e.weak for e in options)]
    firm = [each for each in options if not each.weak]
    values = [each for one in found for each in _values(message, one) if not _yields(each, firm, labels)]
    values += [each for each in _implied_counts(message) if not any(_overlap(each, one) for one in (*values, *firm))]
    message.labels = [label for label in labels if not any(_inside(label, each) for each in firm)]
    mentions = sorted([*options, *values], key=lambda each: each.start)
    message.split([(each.start, each.end) for each in mentions])
    for mention in mentions:
        for clause in message.clauses:
            if clause.start <= mention.start and mention.end <= clause.end and mention.values:
                mention.clause = clause
                message.spotted.append(mention)
    message.mentions = list(message.spotted)


def _inside(inner: Label | Mention, outer: Label | Mention | Found) -> bool:
    return outer.start <= inner.start and inner.end <= outer.end


def _overlap(one: Mention, other: Mention) -> bool:
    return one.start < other.end and other.start < one.end


def _implied_counts(message: Message) -> Iterator[Mention]:
    """Counts without a numeral: "just me", 我和我爱人, "no children"."""
    numbers = message.vocabulary.of_type(FieldType.INTEGER)
    if people := [each.spec.key for each in numbers if each.counts_people]:
        for phrases, count in ((WORDS.just_me, "1"), (WORDS.me_and_another, "2")):
            if match := phrases.within(message.text[:500]):
                yield Mention(*match.span(), "number", dict.fromkeys(people, count), counted=frozenset(people))
    for match in islice(WORDS.zero.each(message.text), 5) if numbers else ():
        for traits in numbers:
            length = _unit_length(traits, message.text[match.end() : match.end() + 30])
            if length > 1 and traits.spec.min in (None, "0") and not traits.counts_people:
                key = traits.spec.key
                yield Mention(match.start(), match.end() + length, "number", {key: "0"}, counted=frozenset({key}))


def _options(message: Message) -> Iterator[Mention]:
    for start, end, meanings in islice(message.vocabulary.options.spot(message.text), MAX_MENTIONS):
        keys = [each.field for each in meanings]
        values = {each.field: each.value for each in meanings if keys.count(each.field) == 1}
        listed = {k: v for k, v in values.items() if message.vocabulary.fields[k].spec.type is not FieldType.BOOLEAN}
        said = message.text[start:end]
        if WORDS.counter.opens(said) and WORDS.several.closes(message.text[:start]):
            continue  # 个人 in 五六个人
        weak = meanings[0].rank == 2 or len(said) == 1 or said.isdigit() or WORDS.commonplace.whole(said)
        yield Mention(start, end, "option" if listed else "boolean", listed or values, weak=weak)


def _swallowed(option: Mention, labels: list[Label], found: list[Found]) -> bool:
    """Whether the option is only a piece of a longer label or value, as 电话 is of 联系电话."""
    for label in labels:
        longer = label.end - label.start > option.end - option.start
        if _inside(option, label) and (option.weak or (label.whole and longer)):
            if option.kind != "boolean" or not set(label.keys) & set(option.values):
                return True
            option.start, option.end = label.start, label.end
    covering = [each for each in found if _inside(option, each) and each.end - each.start > option.end - option.start]
    return any(option.weak or each.kind in ("email", "phone") for each in covering)


def _yields(value: Mention, options: list[Mention], labels: list[Label]) -> bool:
    """A number gives way to an option or a label that it is part of. 周六 may be both a date and an option."""
    if value.kind in ("number", "money"):
        # In "2 economy tickets" the option stands between the number and its unit.
        spans = [
            each
            for each in options
            if each.kind == "option" and not (value.counted and value.start < each.start and each.end < value.end)
        ]
        overlaps = any(_overlap(each, value) for each in spans)
        return overlaps or any(label.whole and label.start <= value.start < label.end for label in labels)
    return any(_inside(value, each) and each.end - each.start > value.end - value.start for each in options)


def _values(message: Message, found: Found) -> Iterator[Mention]:
    halves = dict(zip(("date", "time"), found.value.split() or ["", ""], strict=False))
    for kind, value in (halves if found.kind == "datetime" else {found.kind: found.value}).items():
        mention = Mention(found.start, found.end, kind, {}, found.unit, found.bare)
        for traits in message.vocabulary.of_type(*_TYPES[kind]):
            mention.values[traits.spec.key] = value
            if kind == "date" and value and not allows_past(traits.spec):
                ahead = find_values(message.text[found.start : found.end], message.context.now, past=False)
                mention.values[traits.spec.key] = ahead[0].value[:10] if ahead else value
        if kind in ("number", "money") and found.valid:
            _read_number(message, mention, value)
        yield mention


def _read_number(message: Message, mention: Mention, value: str) -> None:
    """Notes whose unit follows the number, and what else than a number it could answer."""
    said, rest = message.text[mention.start : mention.end], message.text[mention.end : mention.end + 30]
    tail = mention.unit + rest if mention.unit and said.endswith(mention.unit) else rest
    lengths = {each.spec.key: _unit_length(each, tail) for each in message.vocabulary.of_type(*NUMERIC)}
    if longest := max(lengths.values(), default=0):
        mention.counted = frozenset(key for key, length in lengths.items() if length == longest)
        mention.end += max(0, longest - (len(tail) - len(rest)))
    if WORDS.me_and.closes(message.text[: mention.start]) and value.isdigit():  # "me and three others" are four
        people = [each.spec.key for each in message.vocabulary.of_type(FieldType.INTEGER) if each.counts_people]
        if people and (mention.counted.intersection(people) or WORDS.others.opens(tail)):
            mention.values, mention.counted = dict.fromkeys(people, str(int(value) + 1)), frozenset(people)
            return
    weeks = WORDS.weeks.opens(tail.removeprefix("个")) if not longest else None
    for key in mention.values:
        spec = message.vocabulary.fields[key].spec
        if weeks and any(map(WORDS.same_units.whole, message.vocabulary.fields[key].units)):
            mention.values[key], mention.counted = f"{(Decimal(value) * 7).normalize():f}", frozenset({key})
        if fold(spec.unit)[:1] in ("万", "亿"):
            mention.values[key] = parse_value(spec, said, message.context.now) or value
    if not mention.unit and not mention.counted and value.isdigit() and 1 <= int(value) <= 12:  # it may be an hour
        mention.bare = True
        for traits in message.vocabulary.of_type(FieldType.TIME, FieldType.DATETIME):
            mention.values[traits.spec.key] = f"{int(value):02}:00"
    for traits in message.vocabulary.of_type(FieldType.CHOICE):
        unit = "元" if mention.kind == "money" else mention.unit
        if option := option_for(traits.spec, Band(Decimal(value), Decimal(value), unit)):
            mention.values[traits.spec.key] = option


def _unit_length(traits: Traits, tail: str) -> int:
    """How much of the text after a number names the field's unit. "Bed" and "bed rooms" both name bedrooms."""
    indent, words, lengths = len(tail) - len(tail.lstrip(" -")), _NEXT_WORDS.match(tail), [0]
    for unit in traits.units:
        if is_han(unit) or not unit.isalpha():
            lengths += [tail.index(unit) + len(unit)] if re.match(rf" ?[个间]?{re.escape(unit)}", tail) else []
        elif words:
            if (
                words[2]
                and stem(unit) in (stem(words[1] + words[2]), stem(words[2]))
                and not WORDS.filler.whole(words[1])
            ):
                lengths.append(words.end())
            elif stem(unit) == stem(words[1]) or (len(words[1]) > 2 and unit.startswith(words[1].removesuffix("s"))):
                lengths.append(words.end(1))
    if traits.counts_people and (people := WORDS.people.opens(tail.removeprefix("个"))):
        lengths.append(people.end() + tail.startswith("个"))
    if any(map(WORDS.same_units.whole, traits.units)) and (same := WORDS.same_units.opens(tail[indent:])):
        lengths.append(indent + same.end())
    return max(lengths)


def _ranges(message: Message, found: list[Found]) -> Iterator[Mention]:
    """Amounts that spell out a range which is an option: 一万到两万, "under five thousand"."""
    fields = [each.spec for each in message.vocabulary.of_type(FieldType.CHOICE) if bands(each.spec)]
    amounts = [each for each in found if each.valid and each.kind in ("number", "money")] if fields else []
    while amounts:
        linked = len(amounts) > 1 and WORDS.through.whole(message.text[amounts[0].end : amounts[1].start])
        said, amounts = amounts[: 1 + linked], amounts[1 + linked :]
        start, end = said[0].start, said[-1].end
        band = band_of(
            said,
            _CLAUSE_END.split(message.text[max(0, start - 10) : start])[-1]
            + _CLAUSE_END.split(message.text[end : end + 8])[0],
        )
        values = {spec.key: value for spec in fields if (value := option_for(spec, band))}
        if values and band.low != band.high:
            yield Mention(start, end, "option", values)
