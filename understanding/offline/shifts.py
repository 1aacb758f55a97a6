"""Moving a date or a time that is already there: 提前半小时, "a day later"."""

import datetime as dt

from slots.spec import TEMPORAL, FieldType
from slots.values import find_values
from understanding.changes import Set
from understanding.offline.lexicon import WORDS, terms
from understanding.offline.message import Clause, Message, Mood

_FORMATS = {FieldType.DATE: "%Y-%m-%d", FieldType.TIME: "%H:%M", FieldType.DATETIME: "%Y-%m-%d %H:%M"}
_MINUTES = {"minutes": 1, "hours": 60, "same_units": 1440, "weeks": 10080}  # by the name of the unit's words
_FURTHEST = 1000


def read_shifts(message: Message) -> None:
    for clause in message.open_clauses()[:4] if message.context.values else ():
        earlier, later = WORDS.earlier.within(clause.text), WORDS.later.within(clause.text)
        if bool(earlier) == bool(later) or clause.mood is Mood.INQUIRES or len(clause.text) > 80:
            continue
        if (minutes := _length(message, clause)) and (key := _moved(message, clause, minutes)):
            spelling = _FORMATS[message.vocabulary.fields[key].spec.type]
            moved = dt.datetime.strptime(message.context.values[key], spelling)
            moved += dt.timedelta(minutes=-minutes if earlier else minutes)
            message.changes.append(Set(key, moved.strftime(spelling), words=message.words(clause)))
            message.correcting = True
            message.spend(clause)
            message.answering.add(clause)


def _length(message: Message, clause: Clause) -> float | None:
    """In minutes, if the clause says nothing but how far."""
    text = WORDS.earlier.without(WORDS.later.without(clause.text))
    found = find_values(text, message.context.now)
    if len(found) != 1 or found[0].kind != "number" or not found[0].valid or not 0 < float(found[0].value) < _FURTHEST:
        return None
    sizes = [size for name, size in _MINUTES.items() if getattr(WORDS, name).whole(found[0].unit.removeprefix("个"))]
    brief = message.leftover(clause) <= 8 and not WORDS.negation.within(clause.text)
    return float(found[0].value) * sizes[0] if sizes and brief else None


def _moved(message: Message, clause: Clause, minutes: float) -> str | None:
    """The one field that can be meant."""
    unfit = FieldType.TIME if minutes % 1440 == 0 else FieldType.DATE
    fields = message.vocabulary.of_type(*(TEMPORAL - {unfit}))
    keys = [each.spec.key for each in fields if each.spec.key in message.context.values]
    named = [key for label in message.labels_in(clause) for key in label.keys if key in keys]
    said = set(terms(clause.text))
    shared = [key for key in keys if len(keys) == 2 and said & _own_terms(message, key, keys)]
    named = named or shared
    return (named or keys)[0] if len(set(named or keys)) == 1 else None


def _own_terms(message: Message, key: str, keys: list[str]) -> frozenset[str]:
    """The words of one field's label and question that the others lack: 回 of 哪天回来."""
    fields = message.vocabulary.fields
    return fields[key].terms.difference(*(fields[other].terms for other in keys if other != key))
