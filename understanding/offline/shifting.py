"""Moving a date or a time that is already there (提前半小时, "a day later"), and making a period longer or shorter."""

import datetime as dt
from collections.abc import Iterator
from decimal import Decimal

from slots.spec import NUMERIC, TEMPORAL, FieldType
from slots.values import find_values
from understanding.changes import Add, Change, Correcting, Remove, Set
from understanding.offline.clauses import Clause, Mood
from understanding.offline.lexicon import WORDS, Phrases, terms
from understanding.offline.message import Claim, Message, claim
from understanding.offline.moments import minutes_in
from understanding.offline.vocabulary import Traits

_FORMATS = {"date": "%Y-%m-%d", "time": "%H:%M", "datetime": "%Y-%m-%d %H:%M"}
_FURTHEST = 1000
_DAY = 1440


def shifts(message: Message) -> Iterator[Claim]:
    for clause in message.open_clauses[:4] if message.context.values else ():
        if clause.mood is Mood.INQUIRES or message.leftover(clause) > 8 or WORDS.negation.within(clause.text):
            continue
        changes: list[Change] = []
        if minutes := _distance(message, clause, WORDS.earlier, WORDS.later):
            changes = [_moved_by(message, clause, each, minutes) for each in _meant(message, clause, minutes)]
        elif minutes := _distance(message, clause, WORDS.shorter, WORDS.longer):
            changes = _stretched(message, clause, minutes)
        if changes:
            yield claim(clause, Correcting(words=message.words(clause)), *changes, answer=True)


def _distance(message: Message, clause: Clause, back: Phrases, on: Phrases) -> Decimal | None:
    """In minutes, if the clause has a cue for one way and one length of time."""
    backwards = back.within(clause.text)
    if bool(backwards) == bool(on.within(clause.text)):
        return None
    found = find_values(" ".join(back.without(on.without(clause.text[:80])).split()), message.context.now)
    size = minutes_in(found[0].unit) if len(found) == 1 and found[0].kind == "number" and found[0].valid else 0
    if not size or not 0 < float(found[0].value) < _FURTHEST:
        return None
    return Decimal(found[0].value) * size * (-1 if backwards else 1)


def _moved_by(message: Message, clause: Clause, traits: Traits, minutes: Decimal) -> Set:
    spelling = _FORMATS[traits.spec.type]
    moment = dt.datetime.strptime(message.context.values[traits.key], spelling) + dt.timedelta(minutes=float(minutes))
    return Set(traits.key, moment.strftime(spelling), words=message.words(clause))


def _movable(message: Message, minutes: Decimal) -> list[Traits]:
    unfit = FieldType.DATE if minutes % _DAY else FieldType.TIME
    return [each for each in message.vocabulary.of_type(*(TEMPORAL - {unfit})) if each.key in message.context.values]


def _meant(message: Message, clause: Clause, minutes: Decimal) -> list[Traits]:
    """The only field, the one whose own words the clause has, or else both ends of the one period."""
    fields, said = _movable(message, minutes), set(terms(clause.text))
    own = [each for each in fields if said & each.terms.difference(*(e.terms for e in fields if e is not each))]
    whole = not own and tuple(fields) in message.vocabulary.periods
    return (own or fields) if whole or len(own or fields) == 1 else []


def _stretched(message: Message, clause: Clause, minutes: Decimal) -> list[Change]:
    """多请一天 moves the end. Where the user is asked for the length, that field takes it as any number would."""
    vocabulary, fields = message.vocabulary, _movable(message, minutes)
    ends = [last for first, last in vocabulary.periods if first in fields and last in fields]
    if len(ends) != 1 or any(minutes_in(unit) for each in vocabulary.of_type(*NUMERIC) for unit in each.units):
        return []
    length = vocabulary.computed_length(ends[0])
    if length is None or length.compute is None:
        return [_moved_by(message, clause, ends[0], minutes)]
    amount = round(abs(minutes) / (60 if length.compute.op == "hours" else _DAY), 2).normalize()
    return [(Add if minutes > 0 else Remove)(length.key, f"{amount:f}", words=message.words(clause))]  # for holidays
