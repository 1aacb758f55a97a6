"""Dates and times that depend on others: morning or afternoon, an end after its start, a length, and a shift."""

import datetime as dt
from collections.abc import Iterator, Mapping
from decimal import Decimal

from slots.bounds import fault_of
from slots.spec import NUMERIC, TEMPORAL, TODAY, FieldSpec, FieldType
from slots.text import fold
from slots.values import Found, find_values, last_day_of, time_after, time_plus
from understanding.changes import Set
from understanding.offline.clauses import Clause, Mood
from understanding.offline.lexicon import WORDS, terms
from understanding.offline.message import Claim, Message, Pair, Span, Stance, claim, overlap
from understanding.offline.vocabulary import Traits

_FORMATS = {FieldType.DATE: "%Y-%m-%d", FieldType.TIME: "%H:%M", FieldType.DATETIME: "%Y-%m-%d %H:%M"}
_MINUTES = {"minutes": 1, "hours": 60, "days": 1440, "weeks": 10080}  # by the name of the unit's words
_FURTHEST = 1000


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


def _minutes(unit: str) -> int:
    return next((size for name, size in _MINUTES.items() if getattr(WORDS, name).whole(unit.removeprefix("个"))), 0)


def implied(message: Message, pairs: list[Pair]) -> Iterator[Claim]:
    """Of a start, an end and a length, the one that follows from the others."""
    said = {each.field: each for each in message.changes if isinstance(each, Set)}
    known = {**message.context.values, **{key: each.value for key, each in said.items()}}
    for first, last in message.vocabulary.periods:
        start, end = known.get(first.key, ""), known.get(last.key, "")
        units = (WORDS.days,) if first.spec.type is FieldType.DATE else (WORDS.hours, WORDS.minutes)
        counts = [
            each for each in message.vocabulary.of_type(*NUMERIC) if any(u.whole(x) for u in units for x in each.units)
        ]
        span = next((each.span for each in pairs if each.key == first.key), None)
        if start and not end and not message.touched(last.key):
            source, end = _end(message, first, start, span, _length(message, pairs, counts), counts)
            if source and end:
                yield claim(source, Set(last.key, end, words=message.words(source)), answer=True, guess=True)
        elif first.spec.type is FieldType.DATETIME and "-" in start and last.key in said and "-" not in end:
            yield Claim(0, 0, (Set(last.key, f"{start[:10]} {end}", words=said[last.key].words),), answer=True)
        if span and end and counts and counts[0].key not in known and (length := _between(counts[0], start, end)):
            yield claim(span, Set(counts[0].key, length, words=message.words(span)), answer=True, guess=True)


def _length(message: Message, pairs: list[Pair], counts: list[Traits]) -> Found | None:
    """The length that a field was given, or else the only one in the message."""
    taken = [
        each.span
        for each in pairs
        if (each.span.stance is Stance.GIVEN or message.opening) and any(each.key == c.key for c in counts)
    ]
    free = [
        each
        for each in message.spans
        if not counts and each.clause in message.open_clauses and not any(overlap(each, pair.span) for pair in pairs)
    ]
    lengths = [each.found for each in taken or free if each.found and each.found.valid and _minutes(each.unit)]
    return lengths[-1] if lengths and (taken or len(lengths) == 1) else None


def _end(
    message: Message, first: Traits, start: str, span: Span | None, length: Found | None, counts: list[Traits]
) -> tuple[Span | Found | None, str | None]:
    if first.spec.type is not FieldType.DATE:
        end = time_plus(start[-5:], length) if length and ":" in start else None
        return length, f"{start[:-5]}{end}" if end and end > start[-5:] else None
    if span and span.found and span.found.until:
        return span, span.found.until
    if length:
        end = last_day_of(start, length)
        return length, end if end and (not counts or _between(counts[0], start, end)) else None
    # On a form that counts days, one date that is not called a start is the whole period.
    whole_day = span and counts and message.opening and not (span.role or span.named or message.pending)
    return span, start if whole_day and not message.touched(counts[0].key) and not WORDS.nights.within(
        counts[0].wording
    ) else None


def _between(count: Traits, start: str, end: str) -> str | None:
    """The length in the field's unit. Days over a weekend are not counted, since it may or may not be worked."""
    if len(start) != len(end) or len(start) > 10 or end < start:
        return None
    if ":" in start:
        minutes = (dt.datetime.strptime(end, "%H:%M") - dt.datetime.strptime(start, "%H:%M")).seconds // 60
        return f"{round(Decimal(minutes) / max(map(_minutes, count.units)), 2).normalize():f}"
    first = dt.date.fromisoformat(start)
    nights = (dt.date.fromisoformat(end) - first).days
    if WORDS.nights.within(count.wording):
        return str(nights)
    return str(nights + 1) if not nights or first.weekday() + nights < 5 else None


def shifts(message: Message) -> Iterator[Claim]:
    """Moves a date or a time that is already there: 提前半小时, "a day later"."""
    for clause in message.open_clauses[:4] if message.context.values else ():
        earlier, later = WORDS.earlier.within(clause.text), WORDS.later.within(clause.text)
        if bool(earlier) == bool(later) or clause.mood is Mood.INQUIRES or message.leftover(clause) > 8:
            continue
        found = find_values(WORDS.earlier.without(WORDS.later.without(clause.text[:80])), message.context.now)
        size = _minutes(found[0].unit) if len(found) == 1 and found[0].kind == "number" and found[0].valid else 0
        if not size or not 0 < float(found[0].value) < _FURTHEST or WORDS.negation.within(clause.text):
            continue
        minutes = float(found[0].value) * size
        if moved := _moved(message, clause, FieldType.TIME if minutes % 1440 == 0 else FieldType.DATE):
            spelling = _FORMATS[moved.spec.type]
            moment = dt.datetime.strptime(message.context.values[moved.key], spelling)
            moment += dt.timedelta(minutes=-minutes if earlier else minutes)
            yield claim(clause, Set(moved.key, moment.strftime(spelling), words=message.words(clause)), answer=True)


def _moved(message: Message, clause: Clause, unfit: FieldType) -> Traits | None:
    """The one field that can be meant: the only one, or the one whose own words the clause has."""
    fields = [each for each in message.vocabulary.of_type(*(TEMPORAL - {unfit})) if each.key in message.context.values]
    said = set(terms(clause.text))
    own = [each for each in fields if said & each.terms.difference(*(e.terms for e in fields if e is not each))]
    return (own or fields)[0] if len(own or fields) == 1 else None
