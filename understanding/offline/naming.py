"""Which text field a name within a sentence is for."""

import re
from itertools import islice

from understanding.offline.lexicon import REACH, WORDS, content, is_han, terms
from understanding.offline.message import Message, Mood
from understanding.offline.names import CODE, Name, frame, names_in
from understanding.offline.stance import FAINT, role_of
from understanding.offline.vocabulary import Holds, Traits

ENOUGH = 4  # two signs of about two points each: one alone is no reason to take a name


def find_names(message: Message, fields: list[Traits]) -> dict[str, Name]:
    """The best name for each of the fields, where the words around it give reason enough."""
    clauses = [each for each in message.open_clauses() if each.mood is not Mood.INQUIRES and len(each.text) < 240]
    names = list(islice((name for clause in clauses[:12] for name in names_in(message, clause, fields)), 12))
    scored = [
        (_score(message, name, traits, only=len(names) == 1), name, traits) for name in names for traits in fields
    ]
    chosen: dict[str, Name] = {}
    for score, name, traits in sorted(scored, key=lambda each: -each[0]):
        overlaps = any(other.start < name.end and name.start < other.end for other in chosen.values())
        if score >= ENOUGH and traits.spec.key not in chosen and not overlaps:
            chosen[traits.spec.key] = name
    return chosen


def _score(message: Message, name: Name, traits: Traits, *, only: bool) -> float:
    text, clause = message.text[name.start : name.end], name.clause
    before, after = message.text[clause.start : name.start][-REACH:], message.text[name.end : clause.end][:REACH]
    if title := WORDS.honorific.closes(before.replace(".", " ")):
        before = before[: title.start()]
    if WORDS.negation.closes(before) or WORDS.replaced_after.opens(after) or WORDS.hearsay.within(before):
        return 0
    if WORDS.a_kind_of.closes(before) and after[:1] == " " and not WORDS.small_word.opens(after):
        return 0  # "an Italian restaurant"
    asked, current = traits in message.pending, message.context.values.get(traits.spec.key)
    if name.only_for:
        return ENOUGH + 1 if name.only_for is traits and (not current or WORDS.wish.within(before)) else 0
    if name.holds not in (None, traits.holds):
        return 0
    score = 2.0 * name.marked + _fit(message, name, traits, before, after) + _labelled(message, name, traits, before)
    if asked:
        score += 2.5 + 1.5 * (only and not name.marked and not before.endswith("to "))
    role, weight = role_of(before, after)
    if role and traits.role and sum(each.holds is traits.holds for each in message.vocabulary.texts) > 1:
        score += weight / 2 if role is traits.role else -weight
    if not current:
        return score
    if current.lower() == text:
        return score + 3
    if only and message.correcting and not message.answering and not content(WORDS.apology.without(before + after)):
        score += 2.5 * (traits.spec.key in message.context.last_set)
    meant = message.correcting or clause in message.answering or clause.mood is not Mood.STATES
    return score - (0.25 if asked or meant or WORDS.wish.within(before) or not content(before) else 2)


def _labelled(message: Message, name: Name, traits: Traits, before: str) -> float:
    """The field's label next to the name, or the verb of its question just before it."""
    for label in message.labels_in(name.clause):
        if traits.spec.key in label.keys and len(label.keys) == 1:
            gap = message.text[label.end : name.start] if label.end <= name.start else None
            if gap is not None and (WORDS.names_value.whole(gap) or (name.marked and gap.strip() in ("", "to"))):
                return 4.5
            if name.end <= label.start and message.text[name.end : label.start].strip() in ("", "is the", "as the"):
                return 3 * name.marked
    return 2 * bool(set(terms(before)[-1:]) & (traits.terms - message.vocabulary.task))


def _fit(message: Message, name: Name, traits: Traits, before: str, after: str) -> float:
    """How well the name's shape and the words next to it suit what the field holds."""
    text = message.text[name.start : name.end]
    place = name.holds is Holds.PLACE or WORDS.known_place.whole(text)
    located = bool(WORDS.place_before.closes(before) or WORDS.place_after.opens(after))
    listed = name.clause.text == text and len(message.answering) > 1
    if traits.holds is Holds.PLACE:
        directed = role_of(before, after)[1] > FAINT or before.endswith(" at ")
        routed = traits in message.pending or sum(bool(each.role) for each in message.vocabulary.texts) > 1
        if not name.marked:
            return 4 * bool(located and (place or len(text) > 3) and not before.endswith("the ")) or 4 * (
                directed and (place or (routed and not WORDS.infinitive.closes(before)))
            )
        venues = any(each.holds is Holds.THING for each in message.vocabulary.texts)
        located = located or bool(not before and not venues and not traits.role and WORDS.accepted.opens(after))
        return 3 * located + 2.5 * place + 2 * (directed and not located and not (venues and not traits.role))
    if traits.holds is Holds.PERSON:
        cued = any(each.closes(before) for each in (WORDS.self_named, WORDS.person_before, WORDS.named))
        framed = is_han(text) and (listed or any(part and part in before + after for part in frame(traits.question)))
        framed = framed or bool(set(content(after)[:1]) & traits.terms)
        framed = framed or bool(WORDS.comes.within(after) and WORDS.comes.within(traits.question))
        return 2.5 * (cued or framed) + 2 * bool(WORDS.introduces.closes(before)) - 2 * place
    if traits.holds is Holds.CODE:
        return (
            2 * bool(CODE.fullmatch(text) and listed)
            + 2 * (listed and not name.marked)
            - 2 * (not re.search(r"\d", text))
        )
    introduced = WORDS.named.closes(before) or before[-1:] in ('"', "《", "「")
    chosen = WORDS.venue_before.closes(before) or (not before and not place and WORDS.accepted.opens(after))
    return 5 * bool(introduced) + 2.25 * bool(chosen) - located
