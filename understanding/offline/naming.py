"""How much speaks for a name as the value of each text field: the worth of its shape, and of each sign around it."""

import re
import tomllib
from collections.abc import Iterator
from functools import lru_cache
from pathlib import Path

from understanding.offline import tagger
from understanding.offline.clauses import Mood
from understanding.offline.lexicon import WORDS, content, is_han, terms
from understanding.offline.message import READ, Message, Pair, Span
from understanding.offline.names import CLEAR
from understanding.offline.stance import FAINT, role_of
from understanding.offline.vocabulary import Holds, Role, Traits

ENOUGH = 4  # two signs of about two points each: one alone is no reason to take a name
_WORTH = tomllib.loads(Path(__file__).with_name("signs.toml").read_text("utf-8"))
# The sorts of field that hold each kind of name. The first whose words are in the field's wording counts.
_SORTS = {
    Holds.PERSON: {"host": "host_field", "child": "kin", "another": "someone_else_field", "speaker": ""},
    Holds.GROUP: {"company": "company_field", "group": ""},
    Holds.CODE: {"plate": "plate_field", "code": ""},
    Holds.THING: {"goods": "goods_field", "thing": ""},
}


@lru_cache(maxsize=1024)
def _sort_of(traits: Traits) -> str:
    if traits.holds not in _SORTS:
        return "stop" if traits.role else "place"
    sorts = _SORTS[traits.holds]
    return next(sort for sort, words in sorts.items() if not words or getattr(WORDS, words).within(traits.wording))


def score_names(message: Message, names: list[Span]) -> Iterator[Pair]:
    for name in names:
        facts, role = _facts(message, name, names), _role(message, name, names)
        for traits in (message.vocabulary.fields[key] for key in name.values):
            signs = facts | _facts_for(message, name, traits, role)
            worth = (_WORTH["any"] | _WORTH[_sort_of(traits)]).items()
            score = name.shape + sum(points for sign, points in worth if signs.get(sign) or _worded(sign, name))
            if score >= ENOUGH:  # between equals, the longer name and then the earlier one
                yield Pair(name, traits.key, score + len(name.said) / 100 - name.start / 10_000)


def _before(name: Span) -> str:
    title = WORDS.honorific.closes(name.lead.replace(".", " "))
    return name.lead[: title.start()] if title else name.lead


def _ahead(name: Span) -> str:
    """A person's cue may stand before their department: 我是财务部的…"""
    group = WORDS.of_a_group.closes(name.lead) if name.holds in (None, Holds.PERSON) else None
    return name.lead[: group.start()] if group else _before(name)


def _worded(sign: str, name: Span) -> bool:
    match sign[0]:
        case "<":
            return any(map(getattr(WORDS, sign[1:]).closes, {_before(name), _ahead(name)}))
        case ">":
            return bool(getattr(WORDS, sign[1:]).opens(name.rest))
    return sign[0] == "$" and bool(getattr(WORDS, sign[1:]).closes(name.said))


def _facts(message: Message, name: Span, names: list[Span]) -> dict[str, object]:
    before, after, said, text, han = _before(name), name.rest, name.said, message.text, is_han(name.said)
    people = [each for each in names if each.shape and each.holds is (Holds.PERSON if is_han(each.said) else None)]
    gaps = [text[each.end : name.start] for each in people if each.end <= name.start]
    gaps += [text[name.end : each.start] for each in people if each.start >= name.end and is_han(text)]
    speaks = WORDS.self_named.closes(_ahead(name)) or WORDS.self_named_after.opens(after)
    meets = WORDS.meets.closes(_ahead(name)) or WORDS.receives.opens(after) or (speaks and WORDS.meets_me.within(text))
    contacts = [text[name.end : each.start] for each in message.spans if each.kind in ("phone", "email")]
    contacts += [text[each.end : name.start] for each in message.spans if each.kind == "email" and " " in said]
    dashed = name.end == len(text) and re.search(r"[ \n]- ?$", text[: name.start])
    signed = dashed or WORDS.sign_off.closes(text[: name.start].rstrip(" ,\n-"))
    listed, noun = _is_listed(message, name), han and not name.holds and name.shape < CLEAR
    verbs = [each for each in tagger.words(said) if each.verb and each.text[1:]] if noun else []
    spaced = before[-1:] in " :" and after[:1] in " "
    ending = [each for each in people if each.end == name.end and (listed or each.start == name.start)]
    of_person = any(map(WORDS.belongs.whole, gaps))
    after_a_group = WORDS.inner_group.closes(text[: name.start].removesuffix("的"))
    ordinary = han and not name.shape and not after_a_group  # a word that only begins as family names do
    return {
        "hearsay": WORDS.hearsay.within(before),
        "some": WORDS.a_kind_of.closes(before) and after[:1] == " " and not WORDS.small_word.opens(after),
        "no_person": noun or WORDS.not_of_a_person.within(said) or WORDS.greeting.opens(after),
        "no_digits": not re.search(r"\d", said),
        "only_digits": said.isdigit(),
        "lower": not han and not name.shape,
        "sentence": noun and not name.shape and WORDS.sentence_sign.within(said),
        "verb": any(each.end < len(said) for each in verbs),
        "only_a_verb": any(each.text == said for each in verbs),
        "a_person": noun and any(each.start == name.start or WORDS.familiar.opens(each.said) for each in ending),
        "only_a_place": WORDS.place_suffix.closes(said)
        and not (WORDS.group_suffix.closes(said) or (of_person and WORDS.workplace.closes(said))),
        "town": WORDS.town.whole(said),
        "echoed": set(content(after)[:1]) & message.vocabulary.terms,
        "chosen": not before and WORDS.accepted.opens(after) and not message.vocabulary.takes_faults,
        "listed": listed,
        "listed_as_such": listed and (name.holds or WORDS.room_number.whole(said)),
        "listed_noun": listed and han and message.opening and spaced and not verbs and not WORDS.trouble.within(said),
        "acts": WORDS.acts.opens(after) or WORDS.acts.opens(message.unread[name.end : name.clause.end].lstrip(READ)),
        "addressed": not name.start and WORDS.title.closes(said) and text[name.end : name.end + 1] in ",:",
        "speaks": speaks or (name.shape and signed),
        "met": meets and "host" in map(_sort_of, message.vocabulary.holding(Holds.PERSON)),
        "by_group": (_ahead(name) != before and (speaks or not ordinary))
        or (han and listed and after_a_group)
        or (han and message.unread[: name.start].endswith(READ) and not after),
        "by_person": (listed or name.shape) and {"", " ", "/", ", "}.intersection(gaps),
        "of_person": of_person,
        "by_contact": any(0 < len(gap) < 4 and not content(gap) for gap in contacts),
    }


def _is_listed(message: Message, name: Span) -> bool:
    """Whether the name stands by itself among other things, as an item of a list does."""
    before, after = message.unread[name.clause.start : name.start], message.unread[name.end : name.clause.end]
    han, before = is_han(message.text), before if _before(name) else ""
    edge = f"[{READ}(:. ]" if han else f" ?[{READ}(]"  # English has a space around every word
    among = message.answering or message.starts or (len(message.clauses) > 1 and (han or " " in name.said))
    apart = all(not side or re.match(edge, side) for side in (before[::-1], after.removesuffix("的")))
    return apart and bool(among) and not message.context.finished


def _role(message: Message, name: Span, names: list[Span]) -> Role | None:
    ends = [each for each in names if each.start > name.end and (name.shape or each.shape or len(names) == 2)]
    if any(WORDS.through.whole(message.text[name.end : each.start]) for each in ends):
        return Role.ORIGIN
    role, weight = role_of(message, _before(name), name.rest)
    return role if weight > FAINT else None


def _facts_for(message: Message, name: Span, traits: Traits, role: Role | None) -> dict[str, object]:
    """The signs that depend on the field: its label, its question, its role and its present value."""
    before, context, han = _before(name), message.context, is_han(message.text)
    labels = [each for each in message.labels_in(name.clause) if each.keys == (traits.key,)]
    gaps = [message.text[each.end : name.start].strip() for each in labels if each.end <= name.start]
    follows = [message.text[name.end : each.start].strip() for each in labels if each.start >= name.end]
    lead = WORDS.object_lead.closes(before)
    last = set(terms(before[: lead.start()] if lead else before)[-1:])
    echo = last & (set(traits.verb[-1:]) if is_han(before) else traits.terms - message.vocabulary.task)
    current, asked = context.values.get(traits.key, "").lower(), traits in message.pending
    cued = asked or message.correcting or name.clause in message.answering or name.clause.mood is not Mood.STATES
    meant = (cued or not before or WORDS.wish.within(before)) and (name.shape or name.holds or not han)
    like = sum(each.holds is traits.holds for each in message.vocabulary.texts) > 1
    rival = role and traits.role and like
    return {
        "labelled": any(
            WORDS.names_value.whole(gap) or (name.shape and gap in ("", "to", "says", "是")) for gap in gaps
        ),
        "label_follows": name.shape and {"", "is the", "is my"}.intersection(follows),
        "in_the_blank": echo,
        "asked": asked and (name.holds or not han),
        "asked_plainly": asked and not name.shape and not han and not before.endswith("to "),
        "typed": name.holds and name.shape and message.opening and not like,
        "directed": role,
        "right_way": rival and role is traits.role,
        "wrong_way": rival and role is not traits.role,
        "venue": not asked and message.vocabulary.holding(Holds.THING) and not han and not WORDS.town.whole(name.said),
        "repeated": current == name.said and not message.correcting,
        "corrects": name.shape and message.correcting and traits.key in context.last_set and not message.answering,
        "unmeant": current not in ("", name.said) and not meant,
    }
