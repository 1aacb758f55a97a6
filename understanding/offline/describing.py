"""Descriptions: a fault, a reason or a subject, which is whatever the message states beside its other values."""

import re
from collections.abc import Iterator

from slots.text import CUT
from understanding.changes import Set
from understanding.offline import tagger
from understanding.offline.clauses import Clause, Mood
from understanding.offline.lexicon import WORDS, content, is_han, stem
from understanding.offline.message import READ, Claim, Message, Pair, Span, Stance, claim, masked, overlap
from understanding.offline.trimming import has_substance, is_remnant, only_corrects, text_span
from understanding.offline.vocabulary import Holds, Traits

ASKED_FOR = 60  # less than a label, and more than the values that a description happens to mention


def asked_description(message: Message, labelled: list[Pair]) -> Iterator[Pair]:
    """A pending description takes every statement that is not wholly about another field."""
    traits = next((each for each in message.pending if each.holds is Holds.ACCOUNT), None)
    if traits is None or any(each.key == traits.key for each in labelled):
        return
    position = 0
    for clause in message.open_clauses:
        if (
            clause.start >= position
            and _describes(message, clause, traits)
            and not any(overlap(clause, each.span) for each in labelled)
        ):
            position = goes_on(message, traits, clause)
            span = text_span(message, traits, clause, clause.start, position)
            if span and not WORDS.none.whole(WORDS.particle.without(message.folded(span))):
                yield Pair(span, traits.key, ASKED_FOR)


def goes_on(message: Message, traits: Traits, clause: Clause) -> int:
    """Where a description that begins in this clause ends."""
    end = clause.end
    for each in message.clauses[message.clauses.index(clause) + 1 :]:
        gap, headed = (
            message.text[end : each.start],
            any(
                label.start <= each.start + 3 and WORDS.names_value.opens(message.text[label.end : each.end])
                for label in message.labels_in(each)
            ),
        )
        foreign = traits not in message.pending and ("\n" in gap or message.spans_in(each))
        if CUT in gap or headed or foreign or not _describes(message, each, traits):
            break
        end = each.end
    return end


def _describes(message: Message, clause: Clause, traits: Traits) -> bool:
    states = clause.mood is Mood.STATES or (not clause.marked and WORDS.puzzled.within(clause.text))
    if not states or clause not in message.open_clauses or is_remnant(message, clause):
        return False
    return has_substance(message, clause.text) and not _answers_another(message, clause, traits)


def _answers_another(message: Message, clause: Clause, traits: Traits) -> bool:
    spans = [each for each in message.spans_in(clause) if not each.weak and each.values]
    labels = [each for each in message.labels_in(clause) if traits.key not in each.keys]
    if labels and (only_corrects(message, clause) or not message.leftover(clause, without=message.spans_in(clause))):
        return bool(message.spans_in(clause) or WORDS.correcting.within(clause.text))
    if not (telling := [each for each in spans if each.kind != "number" or each.counted]):
        return False
    if WORDS.correcting.within(clause.text) or any(each.kind in ("phone", "email") for each in telling):
        return message.leftover(clause, without=spans) <= 4
    first, values = telling[0], message.context.values
    if all(each.values.items() & values.items() for each in telling) and message.folded(first) != clause.text:
        return bool(WORDS.remove.within(clause.text)) and message.alone(first)
    remarked = first.kind == "option" and first.values.keys() <= values.keys()
    return message.alone(first) or (remarked and bool(WORDS.remark.opens(message.text[first.end : clause.end])))


def unasked_description(message: Message, pairs: list[Pair]) -> Iterator[Claim]:
    """The fault, reason or subject is what a first message says beyond its values, or what follows "because"."""
    fields = [each for each in message.vocabulary.holding(Holds.ACCOUNT) if WORDS.told_field.within(each.wording)]
    traits = next((each for each in fields if each.key not in message.context.values), None)
    if traits is None or any(message.touched(each.key) for each in fields):
        return
    # An option is often the subject of the description, as in "the printer jams".
    within = [each.span for each in pairs if each.span.kind == "option" and each.span.stance is Stance.GIVEN]
    text = masked(message.text, [each for each in message.claims if not any(overlap(each, span) for span in within)])
    text = (
        re.sub(
            f"{WORDS.of_a_group.source}(?={READ})",
            lambda group: READ * len(group[0]) if WORDS.inner_group.within(group[0]) else group[0],
            text[:600],
        )
        + text[600:]
    )
    unwanted = [each.clause for each in message.spans if each.stance in (Stance.DENIED, Stance.OLD)]
    pieces = []
    for clause in message.open_clauses:
        because = WORDS.because.within(clause.text)
        told = message.opening and clause not in unwanted and _may_tell(message, clause)
        for run in (
            re.finditer(f"[^{READ}]+", text[clause.start : clause.end]) if not clause.cut and (because or told) else ()
        ):
            start = clause.start + max(run.start(), because.end() if because and because.end() < run.end() else 0)
            span = text_span(message, traits, clause, *_core(message, start, clause.start + run.end()))
            if span and (told or (because and run.end() > because.end())) and _tells(message, span, within):
                pieces.append(span)
    troubled = message.vocabulary.takes_faults and any(WORDS.trouble.within(each.clause.text) for each in pieces)
    if pieces and (message.starts or pairs or troubled or not message.opening):
        value = ("，" if is_han(message.text) else ", ").join(each.values[traits.key] for each in pieces)
        words = message.original[pieces[0].start : pieces[-1].end]
        yield claim(pieces[0], Set(traits.key, value, words=words), answer=True, guess=True)
        yield from (claim(each, answer=True) for each in pieces[1:])


def _may_tell(message: Message, clause: Clause) -> bool:
    asks = clause.mood is not Mood.STATES and not (clause.mood is Mood.REQUESTS and clause in message.answering)
    return not asks and ":" not in re.sub(r"\d:\d", "", clause.text)


def _core(message: Message, start: int, end: int) -> tuple[int, int]:
    """The stretch without the request and the courtesies at either end."""
    leads = message.unread[end : end + 1] == READ
    for _ in range(6):
        head, tail = (
            WORDS.before_a_story.opens(message.text[start:end]),
            WORDS.after_a_story.closes(message.text[start:end]) if leads else None,
        )
        start, end = start + (head.end() if head else 0), start + tail.start() if tail else end
    return start, max(start, end)


def _tells(message: Message, span: Span, options: list[Span]) -> bool:
    """Whether the span has a word of its own: one that is no value, no courtesy and none of the form's."""
    vocabulary = message.vocabulary
    values = [*options, *(each for each in message.spans if each.kind in ("date", "time"))]
    said = WORDS.courtesy.without(masked(message.text, values)[span.start : span.end][:200])
    text = vocabulary.titles.sub(" ", said)
    words = tagger.words(text, guessing=False) if is_han(text) else []
    own = [each for each in words if is_han(each.text) and content(each.text) and each.text not in vocabulary.wording]
    own = [each for each in own if each.tag[0] not in "mqf" and not WORDS.outside_a_name.whole(each.text)]
    telling = [each for each in own if len(each.text) > 1 and not each.grammatical]
    latin = [
        each for each in re.findall(r"[a-z][a-z']+", WORDS.filler.without(text)) if stem(each) not in vocabulary.terms
    ]
    unusual = [each for each in latin if not WORDS.everyday.whole(each)]
    if not vocabulary.takes_faults:
        return bool(telling or (unusual and not is_han(text)) or len(unusual) > 1)
    happens = WORDS.trouble.within(said) or any(each.verb or each.tag[0] in "al" for each in own)
    about = any(overlap(span, each) for each in options) and not message.pending
    return bool((happens and (own or latin)) or len(unusual) > 1 or (about and (telling or unusual)))
