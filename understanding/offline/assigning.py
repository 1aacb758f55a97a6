"""The best whole assignment of spans to fields, by a beam search over the scored pairs."""

from collections.abc import Iterable
from heapq import nlargest

from slots.spec import FieldType
from understanding.offline.lexicon import WORDS
from understanding.offline.message import Message, Pair, Span, Stance, overlap
from understanding.offline.stance import FAIR
from understanding.offline.vocabulary import Holds

WIDTH = 6  # how many partial assignments are kept
CROWDED = 4  # what a second value for one field costs, so that it goes to a free field that fits nearly as well


def assign(message: Message, pairs: Iterable[Pair]) -> list[Pair]:
    """The pairs with the highest total, in the message's order. No span is used twice, and no text overlaps another."""
    choices: dict[Span, list[Pair]] = {}
    for pair in sorted(pairs, key=lambda each: -each.score):
        choices.setdefault(pair.span, []).append(pair)
    places = {key: place for place, key in enumerate(message.vocabulary.fields)}
    beam: list[tuple[float, tuple[Pair, ...]]] = [(0, ())]
    for span, options in choices.items():
        # Between equals, the earlier field is filled first, and values come in the order of their fields.
        order = (span.start / len(message.text) - 1) / 1000
        grown = [
            (total + gain + order * places[pair.key], (*chosen, pair))
            for total, chosen in beam
            for pair in options
            if (gain := _gain(message, pair, chosen)) > 0
        ]
        beam = nlargest(WIDTH, [*grown, *beam], key=lambda each: each[0])
    return sorted(beam[0][1], key=lambda pair: pair.span.start)


def _gain(message: Message, pair: Pair, chosen: tuple[Pair, ...]) -> float:
    span, traits = pair.span, message.vocabulary.fields[pair.key]
    if any(overlap(span, each.span) and "text" in (span.kind, each.span.kind) for each in chosen):
        return 0
    aimless = span.kind == "option" and not span.named and span.role_weight < FAIR and traits not in message.pending
    if aimless and any(each.span.values == span.values and each.key != pair.key for each in chosen):
        return 0  # an option that has its field is only said again
    given = [each.span for each in chosen if each.key == pair.key and each.span.stance is Stance.GIVEN]
    rivals = [each for each in given if (each.kind == "time") == (span.kind == "time") and span.stance is Stance.GIVEN]
    several = traits.spec.type is FieldType.MULTICHOICE or (traits.holds is Holds.ACCOUNT and not span.named)
    if not rivals or several or any(_compete(message, span, each) for each in rivals):
        return pair.score
    return 0 if span.kind == "text" else pair.score - CROWDED


def _compete(message: Message, one: Span, other: Span) -> bool:
    """ "A or B" and "A, sorry, B" are about one field."""
    between = message.text[min(one.end, other.end) : max(one.start, other.start)].strip(" ,")
    return one.kind != "text" and (WORDS.either.whole(between) or WORDS.apology.whole(between))
