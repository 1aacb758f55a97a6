"""Dates and times that depend on others: morning or afternoon, an end after its start, and a length."""

import datetime as dt
from collections.abc import Iterator, Mapping
from decimal import Decimal
from itertools import pairwise

from slots.bounds import fault_of
from slots.spec import NUMERIC, TEMPORAL, TODAY, FieldSpec, FieldType
from slots.text import fold
from slots.values import Found, find_values, last_day_of, time_after, time_plus
from understanding.changes import Set
from understanding.offline.lexicon import WORDS
from understanding.offline.message import READ, Claim, Message, Pair, Span, Stance, claim
from understanding.offline.vocabulary import Traits

_MINUTES = {"minutes": 1, "hours": 60, "days": 1440, "weeks": 10080}  # by the name of the unit's words


def settled(message: Message, traits: Traits, pair: Pair, known: Mapping[str, str]) -> str:
    """The pair's value, as what is `known` of the other fields makes it."""
    value, found = pair.value, pair.span.found
    if not value or not found or traits.spec.type not in TEMPORAL:
        return value
    start = next((known.get(first.key, "") for first, last in message.vocabulary.periods if last is traits), "")
    if ":" in value and (found.bare or found.kind == "number"):
        if ":" in start and found.kind != "datetime":
            return time_after(Found(0, 0, "time", value, bare=True), start[-5:])
        return settle_hour(message, traits.spec, value)
    ahead = (dt.date.fromisoformat(value) - message.context.now.date()).days if "-" in value else 0
    past = traits.spec.max == TODAY or WORDS.past_field.within(traits.wording)
    if past and 0 < ahead < 7 and WORDS.weekday.whole(message.folded(found)):  # a Monday that has been
        return (dt.date.fromisoformat(value) - dt.timedelta(weeks=1)).isoformat()
    if "-" in value and value < start[:10] and not WORDS.relative.within(message.folded(found)):
        # After a start next Monday, a bare Wednesday is the one that follows it.
        again = find_values(message.folded(found), dt.datetime.fromisoformat(start[:10]), past=False)
        return again[0].value[:10] if again and again[0].valid else value
    return value


def settle_hour(message: Message, spec: FieldSpec, value: str) -> str:
    """Morning or afternoon, for a time that does not say: by its bounds, its old value and the words around."""
    hour = int(value[:2]) % 12
    early, late = f"{hour:02}{value[2:]}", f"{hour + 12}{value[2:]}"
    fitting = [each for each in (early, late) if fault_of(spec, each, message.context.now) is None]
    if spec.type is FieldType.TIME and len(fitting) == 1:
        return fitting[0]
    evening, morning = WORDS.evening.within(message.text), WORDS.morning.within(message.text)
    if hour == 0 or bool(evening) != bool(morning):
        return late if evening or hour == 0 else early
    old = message.context.values.get(spec.key) or message.context.held.get(spec.key, "")
    if ":" in old and abs(int(old[-5:-3]) - hour - 6) > 1:
        return late if hour <= 5 or (int(old[-5:-3]) > hour + 6 and hour < 11) else early
    form = fold(f"{message.vocabulary.form.title} {spec.label} {spec.question}")
    if WORDS.morning.within(form):
        return early
    return late if hour < 7 or (hour < 10 and WORDS.evening_form.within(form)) else early


def minutes_in(unit: str) -> int:
    return next((size for name, size in _MINUTES.items() if getattr(WORDS, name).whole(unit.removeprefix("个"))), 0)


def implied(message: Message, pairs: list[Pair]) -> Iterator[Claim]:
    """Of a start, an end and a length, the one that follows from the others."""
    said = {each.field: each.value for each in message.changes if isinstance(each, Set)}
    known = {**message.context.values, **said}
    for first, last in message.vocabulary.periods:
        start, end, days = known.get(first.key, ""), known.get(last.key, ""), first.spec.type is FieldType.DATE
        sizes = {each: max(map(minutes_in, each.units), default=0) for each in message.vocabulary.of_type(*NUMERIC)}
        count = next((each for each, size in sizes.items() if size and (size == _MINUTES["days"]) == days), None)
        span = next((each.span for each in pairs if each.key == first.key), None)
        length, computed = _length(message, pairs, count), message.vocabulary.computed_length(last)
        one_day = days and span and length and Decimal(length.value) * minutes_in(length.unit) == _MINUTES["days"]
        if one_day and computed and not message.touched(last.key):
            end = start  # even on a holiday, since the next working day was not asked for
        elif computed and computed.compute and length and not message.touched(last.key):
            # The engine finds this end, since it knows the holidays.
            size = _MINUTES["hours" if computed.compute.op == "hours" else "days"]
            value = round(Decimal(length.value) * minutes_in(length.unit) / size, 2).normalize()
            yield claim(length, Set(computed.key, f"{value:f}", words=message.words(length)), answer=True)
        elif start and not end and not message.touched(last.key):
            end = _last_day(message, start, span, length, count, computed) if days else _last_minute(start, length)
        elif last.key in said and len(end) < len(start) == len("YYYY-MM-DD HH:MM") and ":" in end:
            end = f"{start[:10]} {end}"
        news = {last.key: end} if end and end != known.get(last.key) else {}
        news |= {count.key: _between(count, start, end)} if count and span and count.key not in known else {}
        sets = [Set(key, value, words=message.original[:200]) for key, value in news.items() if value]
        if sets and (source := length or span):
            yield claim(source, *sets, answer=True, guess=True)


def without_an_end(message: Message, pairs: list[Pair]) -> Iterator[Claim]:
    """On a form with a start time and a length but no end, a range of times gives the length."""
    fields, said = message.vocabulary, {each.field: each.value for each in message.changes if isinstance(each, Set)}
    starts = fields.of_type(FieldType.TIME, FieldType.DATETIME)
    counts = [each for each in fields.of_type(*NUMERIC) if 0 < max(map(minutes_in, each.units), default=0) <= 60]
    if len(starts) != 1 or len(counts) != 1 or ":" not in (start := said.get(starts[0].key, "")):
        return
    for one, two in pairwise(each for each in message.spans if ":" in each.values.get(starts[0].key, "")):
        ranged = WORDS.through.whole(message.text[one.end : two.start]) and not message.touched(counts[0].key)
        if ranged and two.found and any(each.span.start == one.start for each in pairs):
            end = time_after(
                Found(0, 0, "time", two.values[starts[0].key], bare=two.found.bare or two.kind == "number"), start[-5:]
            )
            if length := _between(counts[0], start[-5:], end):
                yield claim(two, Set(counts[0].key, length, words=message.words(one, two)), answer=True)


def _length(message: Message, pairs: list[Pair], count: Traits | None) -> Found | None:
    """The length that its field was given, or on a form without one the only length in the message."""
    taken = [each.span for each in pairs if count in (None, message.vocabulary.fields[each.key])]
    spans = taken if count else [each for each in message.spans if READ not in message.unread[each.start : each.end]]
    wanted = [each for each in spans if each.stance is Stance.GIVEN or message.opening]
    lengths = [each.found for each in wanted if each.found and each.found.valid and minutes_in(each.unit)]
    return lengths[0] if len(lengths) == 1 else None


def _last_minute(start: str, length: Found | None) -> str:
    end = time_plus(start[-5:], length) if length and ":" in start else None
    return start[:-5] + end if end and end > start[-5:] else ""


def _last_day(
    message: Message,
    start: str,
    span: Span | None,
    length: Found | None,
    count: Traits | None,
    computed: FieldSpec | None,
) -> str:
    if span and span.found and span.found.until:
        return span.found.until
    if length:
        end = last_day_of(start, length) or ""
        return end if not count or _between(count, start, end) else ""
    # On a form that counts days, one date that is not called a start is the whole period.
    whole = computed or (count and not message.touched(count.key) and not WORDS.nights.within(count.wording))
    plain = span and message.opening and not (span.role or span.named or message.pending)
    return start if (whole and plain) or (span and WORDS.same_day.within(message.text)) else ""


def _between(count: Traits, start: str, end: str) -> str:
    """The length in the field's unit. Days over a weekend are not counted, since it may or may not be worked."""
    if not start or len(start) != len(end) or end < start:
        return ""
    first, last = (dt.datetime.fromisoformat(each if "-" in each else f"2000-01-01 {each}") for each in (start, end))
    length = Decimal((last - first).total_seconds()) / 60 / max(map(minutes_in, count.units))
    if ":" in start or WORDS.nights.within(count.wording):
        return f"{round(length, 2).normalize():f}"
    return str(int(length) + 1) if not length or first.weekday() + length < 5 else ""
