"""A count that is given in parts: 男生8个女生7个, "two adults and one child"."""

from itertools import pairwise

from slots.spec import FieldType
from understanding.changes import Set
from understanding.offline.lexicon import WORDS, content
from understanding.offline.message import Message, Mood

_MOST_PARTS = 4


def read_sum(message: Message) -> None:
    """Adds up the parts for the pending count, if the message has nothing else and each part says what it counts."""
    traits = message.pending[0] if len(message.pending) == 1 else None
    parts = [each for each in message.mentions if not each.clause.spent and not each.weak]
    if traits is None or traits.spec.type is not FieldType.INTEGER or not 1 < len(parts) <= _MOST_PARTS:
        return
    key, start, end = traits.spec.key, parts[0].clause.start, parts[-1].clause.end
    text = message.text[start:end]
    if message.correcting or any(each.within(text) for each in (WORDS.overlapping, WORDS.either, WORDS.denies)):
        return
    for each in parts:
        countable = each.kind == "number" and each.values.get(key, "").isdigit() and each.counted <= {key}
        foreign = not each.counted and WORDS.measure.whole(each.unit)
        if not countable or foreign or each.clause.mood is not Mood.STATES:
            return
    edges = [start, *(each.start for each in parts), end]
    pieces = [WORDS.uncounted.without(message.text[left:right]) for left, right in pairwise(edges)]
    kinds = [frozenset(content(piece)) for piece in pieces]
    for nouns in (kinds[:-1], kinds[1:]):  # before each number, or after each
        if all(0 < len(each) <= 3 for each in nouns) and len(set(nouns)) == len(parts):
            total = sum(int(each.values[key]) for each in parts)
            message.changes.append(Set(key, str(total), words=message.original[start:end]))
            message.guessed = True
            for each in parts:
                message.spend(each.clause)
                message.answering.add(each.clause)
            return
