"""How much speaks for a name as the value of each text field: the worth of its shape, and of each sign around it."""

import re
import tomllib
from collections.abc import Iterator
from functools import lru_cache
from pathlib import Path

from understanding.offline import tagger
from understanding.offline.clauses import Mood
from understanding.offline.lexicon import REACH, WORDS, content, is_han, terms
from understanding.offline.message import READ, Message, Pair, Span
from understanding.offline.names import CLEAR
from understanding.offline.stance import FAINT, FIRM, role_of
from understanding.offline.vocabulary import Holds, Role, Traits

ENOUGH = 4  # two signs of about two points each: one alone is no reason to take a name
_SORTS = tomllib.loads(Path(__file__).with_name("signs.toml").read_text("utf-8"))


@lru_cache(maxsize=1024)
def _sort_of(traits: Traits) -> str:
    wording = traits.wording
    if traits.holds is Holds.PERSON:
        other = "another" if WORDS.someone_else_field.within(wording) else "speaker"
        return "host" if WORDS.host_field.within(wording) else other
    if traits.holds is Holds.GROUP:
        return (
            "company"
            if WORDS.company_field.within(traits.name) and not WORDS.inner_group.within(traits.name)
            else "department"
        )
    if traits.holds is Holds.CODE:
        return "plate" if WORDS.plate_field.within(wording) else "code"
    if traits.holds is Holds.PLACE:
        return "stop" if traits.role else "place"
    return "goods" if WORDS.goods_field.within(wording) else "thing"


def score_names(message: Message, names: list[Span]) -> Iterator[Pair]:
    for name in names:
        before, after = _sides(message, name)
        facts = _facts(message, name, names)
        # A person's cue may stand before their department: 我是财务部的…
        ahead = (
            before[: led.start()] if name.holds is Holds.PERSON and (led := WORDS.of_a_group.closes(before)) else before
        )
        sides = {
            "<": (before, ahead),
            ">": (after, message.unread[name.end : name.clause.end].lstrip(READ)),
            "=": (message.folded(name),),
            "$": (message.folded(name),),
        }
        for traits in (message.vocabulary.fields[key] for key in name.values):
            worth = _SORTS["any"] | _SORTS[_sort_of(traits)]
            score = name.shape + _for_this_field(message, name, traits, names)
            score += sum(points for sign, points in worth.items() if sign in facts or _worded(sign, sides))
            if score >= ENOUGH:
                yield Pair(name, traits.key, score + (name.end - name.start) / 100 - name.start / 10_000)


def _worded(sign: str, sides: dict[str, tuple[str, ...]]) -> bool:
    if sign[0] not in sides:
        return False
    phrases = getattr(WORDS, sign[1:])
    return any(
        map(
            {"<": phrases.closes, ">": phrases.opens, "=": phrases.within, "$": phrases.closes}[sign[0]],
            set(sides[sign[0]]),
        )
    )


def _sides(message: Message, name: Span) -> tuple[str, str]:
    before = message.text[max(name.clause.start, name.start - REACH) : name.start]
    title = WORDS.honorific.closes(before.replace(".", " "))
    return before[: title.start()] if title else before, message.text[name.end : min(name.clause.end, name.end + REACH)]


def _facts(message: Message, name: Span, names: list[Span]) -> set[str]:
    (before, after), said, text = _sides(message, name), message.folded(name), message.text
    ahead = before[: led.start()] if (led := WORDS.of_a_group.closes(before)) else before
    earlier = [(each, text[each.end : name.start]) for each in names if each.end <= name.start and each.shape]
    later = [(each, text[name.end : each.start]) for each in names if each.start >= name.end and each.shape]
    gaps = [
        gap
        for each, gap in (*earlier, *later)
        if each.holds is Holds.PERSON or not (each.holds or is_han(message.folded(each)))
    ]
    listed, noun = _is_listed(message, name), is_han(said) and not name.holds and name.shape < CLEAR
    speaks = WORDS.self_named.closes(ahead) or WORDS.self_named_after.opens(after)
    signed = name.shape and WORDS.sign_off.closes(text[: name.start].rstrip(" ,\n-"))
    hosts = any(_sort_of(each) == "host" for each in message.vocabulary.holding(Holds.PERSON))
    meets = WORDS.meets.closes(ahead) or WORDS.receives.opens(after) or (speaks and WORDS.meets_me.within(text))
    contacts = [text[name.end : each.start] for each in message.spans if each.kind in ("phone", "email")]
    facts = {
        "hearsay": WORDS.hearsay.within(before),
        "some": WORDS.a_kind_of.closes(before) and after[:1] == " " and not WORDS.small_word.opens(after),
        "no_person": re.search(r"\d", said) or WORDS.name_joiner.within(said) or WORDS.greeting.opens(after) or noun,
        "no_digits": not re.search(r"\d", said),
        "only_digits": said.isdigit(),
        "lower": not is_han(said) and not name.shape,
        "sentence": is_han(said) and WORDS.sentence_sign.within(said) and not name.shape,
        "typed": name.holds and name.shape and message.opening,
        "verb": is_han(said) and len(said) > 2 and tagger.words(said, guessing=False)[0].verb,
        "town": WORDS.town.whole(said),
        "quoted": before[-1:] in ('"', "《", "「"),
        "echoed": set(content(after)[:1]) & message.vocabulary.terms,
        "chosen": not before
        and WORDS.accepted.opens(after)
        and not (message.vocabulary.holding(Holds.THING) and WORDS.town.whole(said)),
        "wished": is_han(said) and re.search(rf"{WORDS.intends.source}\w到?$", before),
        "directed": _role(message, name, names)[1] > FAINT,
        "listed": listed,
        "listed_as_such": listed and name.holds,
        "addressed": not name.start and WORDS.title.closes(said) and text[name.end : name.end + 1] in ",:",
        "speaks": speaks or signed,
        "met": hosts and meets,
        "by_group": led
        or any(each.holds is Holds.GROUP and not gap for each, gap in earlier)
        or WORDS.inner_group.closes(before),
        "by_person": any(
            gap in (" from ", " in ", "的") or (gap in ("", " ", "/", ", ") and (listed or name.shape)) for gap in gaps
        ),
        "by_contact": any(0 < len(gap) < 4 and not content(gap) for gap in contacts),
    }
    return {fact for fact, holds in facts.items() if holds}


def _is_listed(message: Message, name: Span) -> bool:
    """Whether the name stands by itself among other things, as an item of a list does."""
    before, after = message.unread[name.clause.start : name.start], message.unread[name.end : name.clause.end]
    edge = f"[{READ}( ]" if is_han(message.text) else f" ?[{READ}(]"  # English has a space around every word
    apart = all(not side or re.match(edge, side) for side in (before[::-1], after))
    company = (
        message.answering
        or message.starts
        or (len(message.clauses) > 1 and (is_han(message.text) or " " in message.folded(name)))
    )
    return apart and bool(company) and not message.context.finished


def _role(message: Message, name: Span, names: list[Span]) -> tuple[Role | None, int]:
    ends = [each for each in names if each.start > name.end and (name.shape or each.shape or len(names) == 2)]
    if WORDS.origin_verb.within(message.text[name.clause.start : name.start]) and message.text.endswith(
        " for ", 0, name.start
    ):
        return Role.GOAL, FIRM
    if any(WORDS.through.whole(message.text[name.end : each.start]) for each in ends):
        return Role.ORIGIN, FIRM
    return role_of(*_sides(message, name))


def _for_this_field(message: Message, name: Span, traits: Traits, names: list[Span]) -> float:
    """The signs that depend on the field: its label, its question, its role and its present value."""
    before, said = _sides(message, name)[0], message.folded(name)
    score = _labelled(message, name, traits, before)
    if (
        traits.holds is Holds.PLACE
        and not (traits.role or traits in message.pending)
        and message.vocabulary.holding(Holds.THING)
        and not WORDS.town.whole(said)
    ):
        score -= 2 * (not WORDS.place_before.closes(before))  # on a form with a venue, "at X" is the venue
    if traits in message.pending and (name.holds or not is_han(message.text)):
        score += 2.5 + 1.5 * (len(names) == 1 and not name.shape and not before.endswith("to "))
    role, weight = _role(message, name, names)
    if role and traits.role and sum(each.holds is traits.holds for each in message.vocabulary.texts) > 1:
        score += weight / 2 if role is traits.role else -weight
    current = message.context.values.get(traits.key)
    if not current or current.lower() == said:
        return score + 3 * bool(current and not message.correcting)
    meant = message.correcting or name.clause in message.answering or name.clause.mood is not Mood.STATES
    meant = meant or traits in message.pending or bool(WORDS.wish.within(before)) or not before
    corrects = (
        message.correcting and traits.key in message.context.last_set and len(names) == 1 and not message.answering
    )
    return score + 2.5 * corrects - (0.25 if meant and (name.shape or name.holds or not is_han(said)) else 4)


def _labelled(message: Message, name: Span, traits: Traits, before: str) -> float:
    """The field's label next to the name, or the word of its question that stands before the blank."""
    for label in (each for each in message.labels_in(name.clause) if each.keys == (traits.key,)):
        gap = message.text[label.end : name.start].strip() if label.end <= name.start else None
        if gap is not None and (WORDS.names_value.whole(gap) or (name.shape and gap in ("", "to", "says", "#"))):
            return 4.5
        if name.end <= label.start and message.text[name.end : label.start].strip() in ("", "is the", "is my"):
            return 1.5 * min(name.shape, CLEAR)
    if not is_han(before[-1:]):
        return 2 * bool(set(terms(before)[-1:]) & (traits.terms - message.vocabulary.task))
    verb = blank(traits.question)[0][-1:]
    return 2.5 * bool(verb and verb not in "是在有" and re.search(rf"{re.escape(verb)}[了到过]?$", before))


@lru_cache(maxsize=1024)
def blank(question: str) -> tuple[str, str]:
    """The words on either side of a Chinese question's blank: 由 and 来领 for 由谁来领取."""
    found = WORDS.blank.within(question) if is_han(question) else None
    if found is None:
        return "", ""
    before, after = question[: found.start()], WORDS.particle.without(question[found.end() :]).strip()
    verb = WORDS.question_opening.without(before).split()
    return verb[-1][-2:] if verb and before.endswith(verb[-1]) else "", after[:2]
