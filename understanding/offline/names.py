"""Names of people, places and things inside a sentence, for text fields."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache

from understanding.offline.lexicon import HAN, REACH, WORDS, content, is_han, stem
from understanding.offline.message import Clause, Message, Mood
from understanding.offline.stance import role_of
from understanding.offline.vocabulary import Holds, Traits

_TOKEN = re.compile(rf"[^\W_{HAN}](?:[^\W_{HAN}]|['&.-](?=[^\W_{HAN}]))*'?|&")
_CODE = re.compile(r"(?=.*\d)(?=.*[a-z])[a-z0-9][a-z0-9 /-]{1,30}")
_RUN = re.compile(r"[^\0]+")
ENOUGH = 4


@dataclass(frozen=True)
class Name:
    start: int
    end: int
    clause: Clause
    marked: bool = True  # by capitals or by its shape, and not merely by being made of unusual words
    only_for: Traits | None = None  # found by the wording of this field's question


def find_names(message: Message, fields: list[Traits]) -> dict[str, Name]:
    """The best name for each of the fields, where the words around it give reason enough."""
    names = [
        name
        for clause in message.open_clauses()
        if clause.mood is not Mood.INQUIRES and len(clause.text) < 300
        for name in (_chinese(message, clause, fields) if is_han(clause.text) else _english(message, clause))
    ][:20]
    scored = [(_score(message, name, traits), name, traits.spec.key) for name in names for traits in fields]
    chosen: dict[str, Name] = {}
    for score, name, key in sorted(scored, key=lambda each: -each[0]):
        overlaps = any(other.start < name.end and name.start < other.end for other in chosen.values())
        if score >= ENOUGH and key not in chosen and not overlaps:
            chosen[key] = name
    return chosen


@lru_cache(maxsize=4096)
def _everyday(word: str) -> bool:
    return WORDS.everyday.whole(word) or WORDS.honorific.whole(word)


def _english(message: Message, clause: Clause) -> Iterator[Name]:
    """Runs of capitalised or unusual words, with the small words that join two of them."""
    unread, tokens = message.unread(clause), []
    for match in _TOKEN.finditer(unread):
        start, end, word = clause.start + match.start(), clause.start + match.end(), match[0]
        usual = _everyday(word) or stem(word) in message.vocabulary.terms or word.isdigit()
        opens = not message.text[:start].rstrip() or message.text[:start].rstrip()[-1] in ".!?\n"
        typed = message.original[start:end]
        capital = typed[0].isupper() and word.split("'")[0] != "i" and not WORDS.honorific.whole(word)
        tokens.append((start, end, word, capital and not (opens and usual), usual, capital))
    run: list[tuple[int, int, bool]] = []
    for number, (start, end, word, marked, usual, capital) in enumerate(tokens):
        following = tokens[number + 1] if number + 1 < len(tokens) else None
        leads = bool(following and following[3] and following[0] == end + 1)
        joins = (
            bool(run) and run[-1][2] and WORDS.name_joiner.whole(word) and _joins(message, word, tokens[number + 1 :])
        )
        belongs = marked or not usual or joins or (leads and (word.isdigit() or (capital and not _everyday(word))))
        if run and (
            not belongs
            or message.text[run[-1][1] : start].strip(" .")
            or (run[-1][2] and not marked and not joins and _everyday(word))
        ):
            yield Name(run[0][0], run[-1][1], clause, any(each[2] for each in run))
            run = []
        if belongs:
            run.append((start, end, marked or joins))
    if run:
        yield Name(run[0][0], run[-1][1], clause, any(each[2] for each in run))


def _joins(message: Message, word: str, rest: list[tuple[int, int, str, bool, bool, bool]]) -> bool:
    if word == "to" and any(traits.role for traits in message.vocabulary.texts):
        return False
    following = [token for token in rest[:2] if token[2] != "the"]
    return bool(following) and following[0][3]


def _chinese(message: Message, clause: Clause, fields: list[Traits]) -> Iterator[Name]:
    unread = message.unread(clause)
    spans = [match.span() for match in WORDS.known_place.each(unread)]
    for cue in WORDS.named.each(unread):
        end = WORDS.named_end.within(rest := unread[cue.end() :].split("\0")[0])
        spans.append((cue.end(), cue.end() + (end.start() if end else len(rest))))
    for run in _RUN.finditer(unread):
        if _CODE.fullmatch(run[0].strip()) and run[0] == clause.text:
            spans.append(run.span())
        if any(each.holds is Holds.PERSON for each in fields):
            spans += [(run.start() + start, run.start() + end) for start, end in _people(message, run[0])]
        for traits in fields:
            if span := _in_the_blank(traits, run[0]):
                yield Name(
                    clause.start + run.start() + span[0], clause.start + run.start() + span[1], clause, True, traits
                )
    yield from (Name(clause.start + start, clause.start + end, clause) for start, end in spans if end > start)


def _people(message: Message, text: str) -> Iterator[tuple[int, int]]:
    """A family name and one or two more characters, with nothing but small words on either side."""
    for match in WORDS.family_name.each(text):
        for size in (1, 2):
            name, rest = text[match.start() : match.end() + size], text[match.end() + size :]
            shaped = re.fullmatch(f"[{HAN}]{{2,4}}", name) and len(content(name[1:])) == len(name) - 1
            around = set(
                content(WORDS.person_before.without(f"{WORDS.self_named.without(text[: match.start()])} {rest}"))
            )
            if shaped and around <= message.vocabulary.terms and not set(name) <= message.vocabulary.terms:
                yield match.start(), match.end() + size
                break


@lru_cache(maxsize=1024)
def frame(question: str) -> tuple[str, str]:
    """The words on either side of a Chinese question's blank: 由 and 来领 for 由谁来领取."""
    blank = WORDS.blank.within(question) if is_han(question) else None
    if blank is None:
        return "", ""
    before, after = question[: blank.start()], WORDS.particle.without(question[blank.end() :]).strip()
    return before[-1:] if before[-1:] not in "是有的您你在" else "", after[:2] if len(after) > 1 else ""


def _in_the_blank(traits: Traits, text: str) -> tuple[int, int] | None:
    """What stands where the field's question has its question word: 想吃烤鸭 for 想吃什么菜."""
    before, after = frame(traits.question)
    if not before or traits.holds not in (Holds.THING, Holds.PLACE):
        return None
    verb = re.escape(before)
    match = re.search(
        rf"(?:{WORDS.intends.source}{verb}|^{verb})[到点]?(?:一?[个份本部家下些])?(.{{2,20}}?)(?:{WORDS.named_end.source}|{re.escape(after) or '$'}|[吧了]?$)",
        text,
    )
    return match.span(1) if match and len(content(match[1])) > 1 and not WORDS.blank.within(match[1]) else None


def _score(message: Message, name: Name, traits: Traits) -> float:
    if name.only_for:
        return ENOUGH + 1 if name.only_for is traits and traits.spec.key not in message.context.values else 0
    text, clause = message.text[name.start : name.end], name.clause
    before, after = message.text[clause.start : name.start][-REACH:], message.text[name.end : clause.end][:REACH]
    before = WORDS.honorific.without(before).replace(" .", " ").rstrip() + " " * before.endswith(" ")
    if WORDS.negation.closes(before) or WORDS.replaced_after.opens(after) or WORDS.hearsay.within(before):
        return 0
    asked, current = traits in message.pending, message.context.values.get(traits.spec.key)
    score = 2.0 * name.marked + 2.5 * asked - 0.5 * bool(current) + _fit(message, name, traits, before, after)
    own = traits.terms - {stem("name")}
    if (set(content(before)[-1:]) | set(content(after)[:1])) & own and not WORDS.place_before.closes(before):
        score += 3 if set(content(f"{before} {after}")) & set(content(traits.name)) or name.marked else 1
    role, weight = role_of(before, after)
    if role and traits.role and sum(each.holds is traits.holds for each in message.vocabulary.texts) > 1:
        score += weight / 2 if role is traits.role else -weight
    if current and current.lower() == text:
        score += 3
    elif current and not (message.correcting or WORDS.wish.within(before) or clause.mood is not Mood.STATES):
        score -= 0 if asked or not content(before) else 2
    return score


def _fit(message: Message, name: Name, traits: Traits, before: str, after: str) -> float:
    """How well the name's shape and the word before it suit what the field holds."""
    text = message.text[name.start : name.end]
    place, located = WORDS.known_place.whole(text), WORDS.place_before.closes(before) or WORDS.place_after.opens(after)
    listed = name.clause.text == text and len(message.answering) > 1
    if traits.holds is Holds.PLACE:
        directed = role_of(before, after)[1] > 2 or before.endswith(" at ")
        return 3 * bool(located) + 3.25 * place + 2 * bool(directed and not located and (traits.role or place))
    if traits.holds is Holds.PERSON:
        cued = WORDS.self_named.closes(before) or WORDS.person_before.closes(before) or WORDS.named.closes(before)
        framed = is_han(text) and (listed or any(part and part in before + after for part in frame(traits.question)))
        if is_han(text) and not WORDS.family_name.opens(text):
            return -2
        return 2.5 * bool(cued or framed) - 2 * place
    if traits.holds is Holds.CODE:
        return 2 * bool(_CODE.fullmatch(text) and listed) - 2 * (not re.search(r"\d", text))
    if is_han(text) and not WORDS.named.closes(before):
        return -ENOUGH
    return 5 * bool(WORDS.named.closes(before)) + 2.25 * bool(WORDS.venue_before.closes(before)) - bool(located)
