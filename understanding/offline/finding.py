"""The first step: a message's clauses, its labels, and every option, number, date, time and contact in it."""

import re
from collections.abc import Iterator
from dataclasses import replace
from itertools import islice, pairwise

from slots.spec import FieldType
from slots.text import fold
from slots.values import Found, allows_past, find_values
from understanding.changes import Context
from understanding.offline.bands import band_spans
from understanding.offline.clauses import split
from understanding.offline.lexicon import HAN, WORDS
from understanding.offline.message import NUMBERS, Kind, Label, Message, Span, inside, overlap
from understanding.offline.names import name_goes_on
from understanding.offline.numbers import implied_numbers, number_span
from understanding.offline.spellings import Rank
from understanding.offline.vocabulary import Vocabulary, holds_of

MOST = 32  # labels, options and other values each, which bounds the time that reading takes
_PLUS_LIST = re.compile(rf"[{HAN}]\+[{HAN}][^\n]{{0,40}}\+(?!86)\d")  # 市场部+张三+138…, which adds nothing up
_TYPES: dict[Kind, tuple[FieldType, ...]] = {
    "date": (FieldType.DATE, FieldType.DATETIME),
    "time": (FieldType.TIME, FieldType.DATETIME),
    "phone": (FieldType.PHONE,),
    "email": (FieldType.EMAIL,),
}


def find(vocabulary: Vocabulary, original: str, context: Context) -> Message:
    for marker in WORDS.not_typed.each(fold(original)):
        original = original[: marker.start()] + "\n" * len(marker[0]) + original[marker.end() :]
    if not context.asked and _PLUS_LIST.search(fold(original)):
        original = re.sub("[+＋]", "，", original)
    message = Message(vocabulary, original, text := fold(original), context, (), (), ())
    period = next((held for key in context.asked if "/" in (held := context.held.get(key, ""))), "")
    rates = {match.start() for match in islice(WORDS.per_head.each(text), MOST)}  # 一个人80 counts nobody
    found = [each for each in find_values(text, context.now, within=period)[:MOST] if each.start not in rates]
    labels, bands = _labels(message), band_spans(message, found)
    options = [each for option in _options(message) if (each := _beside(option, labels, found))]
    options += [band for band in bands if not any(overlap(band, each) and not each.weak for each in options)]
    firm = [each for each in options if not each.weak]
    values = [span for each in found for span in _values(message, each)]
    implied = list(implied_numbers(message, values))
    values = [*implied, *(each for each in values if not any(overlap(each, total) for total in implied))]
    values = [each for each in values if not _gives_way(each, firm, labels)]
    titles = [Label(*match.span(), (), False) for match in re.finditer("《[^《》]{1,40}》", text)]
    spans = sorted((e for e in (*options, *values) if not any(inside(e, t) for t in titles)), key=lambda e: e.start)
    moments = pairwise(each for each in spans if each.kind in ("date", "time"))
    ranges = [(one.end, two.start) for one, two in moments if "\n" not in text[one.end : two.start]]
    ranges = [each for each in ranges if WORDS.through.whole(text[slice(*each)])]
    clauses = tuple(split(vocabulary, text, [*ranges, *((each.start, each.end) for each in spans)]))
    placed = tuple(replace(span, clause=each) for span in spans for each in clauses if inside(span, each))
    labels = [label for label in labels if not any(inside(label, each) for each in firm)]
    return replace(message, clauses=clauses, labels=tuple(labels), spans=placed)


def _labels(message: Message) -> list[Label]:
    labels = [
        Label(start, end, tuple(each.field for each in meanings), meanings[0].rank is Rank.WRITTEN)
        for start, end, meanings in islice(message.vocabulary.labels.spot(message.text), MOST)
    ]
    # A pasted list has headings of its own. Each counts as the label of a field that holds the same kind of text.
    for match in islice(WORDS.heading.each(message.text), MOST):
        heading, holds, host = Label(*match.span(), (), False), holds_of(match[0]), WORDS.host_field.within(match[0])
        own = [each for each in labels if overlap(each, heading)]
        fields = message.vocabulary.holding(holds) if holds and not any(inside(heading, each) for each in own) else []
        keys = [each.key for each in fields if bool(WORDS.host_field.within(each.wording)) == bool(host)]
        keys.sort(key=lambda key: not any(key in each.keys for each in own))
        if keys:
            labels = [*(each for each in labels if each not in own), replace(heading, keys=(keys[0],))]
    return sorted(labels, key=lambda each: each.start)


def _options(message: Message) -> Iterator[Span]:
    fields = message.vocabulary.fields
    for start, end, meanings in islice(message.vocabulary.options.spot(message.text), MOST):
        keys = [each.field for each in meanings]
        values = {each.field: each.value for each in meanings if keys.count(each.field) == 1}
        if any(fields[key].from_a_roster for key in values):  # half of a name may be somebody else's
            halved = meanings[0].rank is Rank.PART or name_goes_on(message.text, start, end)
            values = {key: value for key, value in values.items() if not (halved and fields[key].from_a_roster)}
        listed = {key: value for key, value in values.items() if fields[key].spec.type is not FieldType.BOOLEAN}
        said = message.text[start:end]
        counts = WORDS.counter.opens(said) and WORDS.several.closes(message.text[:start])  # 个人 in 五六个人
        weak = meanings[0].rank is Rank.PART or len(said) == 1 or said.isdigit() or WORDS.commonplace.whole(said)
        if values and not counts and not (listed and message.text.startswith(":", end)):
            yield Span(start, end, "option" if listed else "boolean", listed or values, weak=weak)


def _beside(option: Span, labels: list[Label], found: list[Found]) -> Span | None:
    """The option, unless it is only a piece of a longer label or value, as 电话 is of 联系电话."""
    for label in labels:
        if inside(option, label) and (option.weak or (label.whole and not inside(label, option))):
            own = option.kind == "boolean" and set(label.keys) & set(option.values)
            return replace(option, start=label.start, end=label.end) if own else None
    covering = [each for each in found if inside(option, each) and not inside(each, option)]
    return None if any(option.weak or each.kind in ("email", "phone") for each in covering) else option


def _gives_way(value: Span, options: list[Span], labels: list[Label]) -> bool:
    """A value gives way to an option or a label that it is part of. 周六 may be both a date and an option."""
    if any(label.whole and label.start <= value.start < label.end for label in labels if not inside(label, value)):
        return True
    if value.kind not in NUMBERS:
        return any(inside(value, each) and not inside(each, value) for each in options)
    # In "2 economy tickets" the option stands between the number and its unit.
    between = [each for each in options if value.counted and value.start < each.start and each.end < value.end]
    return any(overlap(each, value) and each.kind == "option" and each not in between for each in options)


def _values(message: Message, found: Found) -> Iterator[Span]:
    if found.kind in NUMBERS:
        yield number_span(message, found)
        return
    for kind, types in _TYPES.items():
        if kind == found.kind or (found.kind == "datetime" and kind in ("date", "time")):
            value = found.value[:10] if kind == "date" else found.value[-5:] if kind == "time" else found.value
            values = {traits.key: value for traits in message.vocabulary.of_type(*types)}
            for key in values if kind == "date" and value and value < message.context.now.isoformat()[:10] else ():
                if not allows_past(message.vocabulary.fields[key].spec):
                    ahead = find_values(message.folded(found), message.context.now, past=False)
                    values[key] = ahead[0].value[:10] if ahead else value
            yield Span(found.start, found.end, kind, values, found=found)
