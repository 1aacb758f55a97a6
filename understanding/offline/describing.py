"""Descriptions: a fault, a reason or a subject, which is whatever the message states beside its other values."""

import re
from collections.abc import Iterator

from slots.text import CUT
from understanding.changes import Set
from understanding.offline import tagger
from understanding.offline.clauses import Clause, Mood
from understanding.offline.lexicon import WORDS, content, is_han, stem
from understanding.offline.message import READ, Claim, Message, Pair, Span, Stance, claim, masked, overlap, runs
from understanding.offline.trimming import has_substance, is_remnant, joined, only_corrects, text_span
from understanding.offline.vocabulary import Holds, Traits

ASKED_FOR = 60  # less than a label, and more than the values that a description happens to mention


def asked_description(message: Message, labelled: list[Pair]) -> Iterator[Pair]:
    """A pending description takes every statement that is not wholly about another field."""
    traits, end = next((each for each in message.pending if each.holds is Holds.ACCOUNT), None), 0
    for clause in message.open_clauses:
        taken = traits is None or any(each.key == traits.key or overlap(clause, each.span) for each in labelled)
        if traits and not taken and clause.start >= end and _describes(message, clause, traits):
            span = text_span(message, traits, clause, clause.start, end := goes_on(message, traits, clause))
            if span and not WORDS.none.whole(WORDS.particle.without(message.folded(span))):
                yield Pair(span, traits.key, ASKED_FOR)


def goes_on(message: Message, traits: Traits, clause: Clause) -> int:
    """Where a description that begins in this clause ends."""
    end = clause.end
    for each in message.clauses[message.clauses.index(clause) + 1 :]:
        gap, labels = message.text[end : each.start], message.labels_in(each)[:1]
        headed = any(WORDS.names_value.opens(message.text[label.end : each.end]) for label in labels)
        foreign = traits not in message.pending and ("\n" in gap or message.spans_in(each))
        if CUT in gap or headed or foreign or not _describes(message, each, traits):
            break
        end = each.end
    return end


def _describes(message: Message, clause: Clause, traits: Traits) -> bool:
    states = clause.mood is Mood.STATES or (not clause.marked and WORDS.puzzled.within(clause.text))
    open_to_it = states and clause in message.open_clauses and not is_remnant(message, clause)
    return bool(open_to_it) and has_substance(message, clause.text) and not _answers_another(message, clause, traits)


def _answers_another(message: Message, clause: Clause, traits: Traits) -> bool:
    spans, corrects, values = message.spans_in(clause), WORDS.correcting.within(clause.text), message.context.values
    named = any(traits.key not in each.keys for each in message.labels_in(clause))
    if named and (only_corrects(message, clause) or not message.leftover(clause, without=spans)):
        return bool(spans or corrects)
    if not (telling := [each for each in spans if each.values and (each.telling or each.kind == "boolean")]):
        return False
    if corrects or any(each.kind in ("phone", "email") for each in telling):
        return message.leftover(clause, without=spans) <= 4
    first = telling[0]
    if all(each.values.items() & values.items() for each in telling) and first.said != clause.text:
        return bool(WORDS.remove.within(clause.text)) and message.alone(first)
    remarked = first.kind == "option" and first.values.keys() <= values.keys() and WORDS.remark.opens(first.rest)
    return message.alone(first) or bool(remarked)


def unasked_description(message: Message, pairs: list[Pair]) -> Iterator[Claim]:
    """The fault, reason or subject is what a first message says beyond its values, or what follows "because"."""
    fields = [each for each in message.vocabulary.holding(Holds.ACCOUNT) if WORDS.told_field.within(each.wording)]
    traits = next((each for each in fields if each.key not in message.context.values), None)
    if traits is None or any(message.touched(each.key) for each in fields):
        return
    # An option is often the subject of the description, as in "the printer jams".
    options = [each.span for each in pairs if each.span.kind == "option" and each.span.stance is Stance.GIVEN]
    text = masked(message.text, [each for each in message.claims if not any(overlap(each, span) for span in options)])
    pieces = []
    for clause in (each for each in message.open_clauses if not each.cut):
        because = WORDS.because.within(clause.text)
        states = clause.mood is Mood.STATES or (clause.mood is Mood.REQUESTS and clause in message.answering)
        fault = (
            pairs and message.vocabulary.takes_faults and WORDS.trouble.within(clause.text) and not message.correcting
        )
        told = (message.opening or fault) and states and not re.search(r"(?<!\d):", clause.text)
        first = clause.start + because.end() if because else clause.start if told else clause.end
        spans = (_story(message, traits, clause, max(start, first), end) for start, end in runs(text, clause))
        pieces += [each for each in spans if each and _tells(message, each, options)]
    troubled = message.vocabulary.takes_faults and any(WORDS.trouble.within(each.clause.text) for each in pieces)
    if pieces and (message.starts or pairs or troubled or not message.opening):
        value, words = joined([each.values[traits.key] for each in pieces]), message.words(pieces[0], pieces[-1])
        yield claim(pieces[0], Set(traits.key, value, words=words), answer=True, guess=True)
        yield from (claim(each, answer=True) for each in pieces[1:])


def _story(message: Message, traits: Traits, clause: Clause, start: int, end: int) -> Span | None:
    """The stretch without the request that opens it, and without what only leads into the next value."""
    leads = message.unread[end : end + 1] == READ
    for _ in range(6):
        head = WORDS.before_a_story.opens(message.text[start:end])
        tail = WORDS.after_a_story.closes(message.text[start:end]) if leads else None
        start, end = start + (head.end() if head else 0), start + tail.start() if tail else end
    return text_span(message, traits, clause, start, end) if start < end else None


def _tells(message: Message, span: Span, options: list[Span]) -> bool:
    """Whether the span has a word of its own: one that is no value, no courtesy and none of the form's."""
    vocabulary = message.vocabulary
    if WORDS.only_a_group.whole(span.said) or WORDS.free_then.within(span.said):
        return False
    values = [*(each for each in options if each.said[1:]), *(each for each in message.spans if each.telling)]
    said = WORDS.courtesy.without(masked(message.text, values)[span.start : span.end][:200])
    text = vocabulary.titles.sub(" ", said)
    own = [each for each in (tagger.words(text) if is_han(text) else ()) if is_han(each.text) and content(each.text)]
    own = [each for each in own if each.tag[0] not in "mqf" and each.text not in vocabulary.wording]
    own = [each for each in own if not WORDS.outside_a_name.whole(each.text)]
    latin = {stem(each): each for each in re.findall(r"[a-z']{2,}", WORDS.filler.without(text))}
    latin = {root: word for root, word in latin.items() if root not in vocabulary.terms}
    unusual = sum(not WORDS.everyday.whole(each) for each in latin.values())
    telling = any(len(each.text) > 1 and not each.grammatical for each in own)
    if not vocabulary.takes_faults:
        apart = len(own) > 2 or (span.clause not in message.answering and len(own or latin) > 1)
        return (telling or apart or unusual > is_han(text)) and not WORDS.self_named.closes(span.lead)
    happens = WORDS.trouble.within(said) or "有" in said or any(each.verb or each.tag[0] in "al" for each in own)
    about = any(overlap(span, each) for each in options) and not message.pending
    return bool((happens and (own or latin)) or unusual > 1 or (about and (telling or unusual)))
