"""Clauses that steer the conversation and give no value: commands, passing a question, questions and small talk."""

import re
from collections.abc import Callable, Iterator
from functools import lru_cache
from itertools import islice
from typing import Literal, get_args

from slots.spec import LISTED, FieldType
from slots.text import fold
from slots.words import any_of
from understanding import changes as said
from understanding.matching import match_faq
from understanding.offline.clauses import Clause, Mood
from understanding.offline.items import names_an_item
from understanding.offline.lexicon import WORDS, Phrases, content, weight
from understanding.offline.message import Claim, Message, claim
from understanding.offline.vocabulary import Holds, Traits

LONGEST = 120  # a longer clause is no command
_Talk = Literal["wait", "thanks", "goodbye", "greeting", "other"]
_SMALL_TALK: dict[_Talk, str] = {kind: kind for kind in get_args(_Talk)} | {"other": "chat"}  # with their words
# Each with how much else its clause may say. What destroys something must be all of it.
_ON_THE_TICKET: list[tuple[str, int, Callable[..., said.Change]]] = [
    ("restart", 0, said.Restart),
    ("cancel", 0, said.Cancel),
    ("undo", 3, said.Undo),
    ("pause", 4, said.Pause),
    ("resume", 4, said.Resume),
    ("one_more", 0, said.Start),
]


def exact_option(message: Message) -> Iterator[Claim]:
    """An option of the pending field, typed as it is, is that option whatever else it sounds like."""
    typed = message.text.strip(" .。!\n")
    for spec in (each.spec for each in message.pending[:1] if each.spec.type in LISTED):
        held = spec.type is FieldType.MULTICHOICE and spec.key in message.context.values
        for option in (each for each in spec.options if fold(each.value) == typed and not held):
            yield Claim(0, len(message.text), (said.Set(spec.key, option.value, words=message.original),))


@lru_cache(maxsize=256)
def _pattern(keywords: tuple[str, ...]) -> re.Pattern[str]:
    return re.compile(any_of(word + ending for word in keywords for ending in ("", "s", "d", "ed", "ing")))


def keywords(message: Message) -> Iterator[Claim]:
    """The form's handoff keywords count wherever they stand, unless negated."""
    for number, rule in enumerate(message.vocabulary.form.handoff):
        matches = ((each, match) for each in message.clauses for match in _pattern(rule.keywords).finditer(each.text))
        hits = (clause for clause, match in islice(matches, 20) if not _negated(match, WORDS.lacks))
        if clause := next(hits, None):
            tells = message.spans_in(clause) or message.labels_in(clause) or message.describing
            change = said.Keyword(number, words=message.words(clause))
            yield Claim(0, 0, (change,)) if tells else claim(clause, change)


def commands(message: Message) -> Iterator[Claim]:
    for clause in (each for each in message.open_clauses if len(each.text) <= LONGEST):
        steering = () if names_an_item(message, clause) else (_about_a_field, _about_the_ticket, _passing, _small_talk)
        readers = (_contact, _person, *steering)
        faq = match_faq(message.vocabulary.form, clause.text)
        asked = claim(clause, said.Question(faq.best, words=message.words(clause)))
        if faq.sure and clause.mood is Mood.INQUIRES and not WORDS.ask_progress.within(clause.text):
            yield asked
        elif found := next(filter(None, (read(message, clause) for read in readers)), None):
            yield found
        elif faq.best is not None and _asks_an_faq(message, clause, sure=faq.sure):
            yield asked


def _asks_an_faq(message: Message, clause: Clause, *, sure: bool) -> bool:
    spans = [each for each in message.spans_in(clause) if not each.weak and each.values]
    if clause.mood is Mood.STATES:
        return sure and not message.describing and not (spans and message.alone(spans[0]))
    return clause.mood is Mood.INQUIRES or sure or not (spans and message.alone(spans[0]))


def other_questions(message: Message) -> Iterator[Claim]:
    """A real question that gave no value and asked no FAQ gets an honest answer."""
    for clause in message.open_clauses:
        if clause.mood is Mood.STATES or clause in message.answering:
            continue
        spare = message.leftover(clause)
        goes_with_it = clause.mood is not Mood.INQUIRES and (message.starts or message.answering) and spare <= 4
        text = clause.text if clause.marked else clause.text.removesuffix("呢")
        worded = WORDS.asks.within(text) or WORDS.requests.within(text)
        if goes_with_it or (clause.mood is Mood.REQUESTS and not worded):  # the latter may be a hesitant answer
            continue
        idle = message.has(said.Question) or (not spare and (message.starts or message.changes))
        yield claim(clause) if idle else claim(clause, said.Question(None, words=message.words(clause)), guess=True)


def _negated(match: re.Match[str], *more: Phrases) -> bool:
    return any(each.closes(match.string[: match.start()]) for each in (WORDS.negation, *more))


def _spare(message: Message, match: re.Match[str]) -> int:
    """How much the text says beside the match."""
    rest = WORDS.undone.without(match.re.sub(" ", match.string))
    return weight([term for term in content(rest) if term not in message.vocabulary.terms])


def _found(message: Message, text: str, phrases: Phrases, spare: int) -> re.Match[str] | None:
    """The phrase, if it is what the text is about. While a description is awaited it must be all of it."""
    ending = WORDS.particle.closes(text)
    match = phrases.within(text) or (phrases.within(text[: ending.start()].rstrip()) if ending else None)
    return match if match and _spare(message, match) <= (0 if message.describing else spare) else None


def _gives_value(message: Message, clause: Clause, match: re.Match[str]) -> bool:
    start, end = clause.start + match.start(), clause.start + match.end()
    for each in message.spans_in(clause):
        if each.kind == "number":  # 三万都可以
            asked = each.values.keys() & message.context.asked
            gives = bool(asked) and each.start == clause.start and "1" not in each.values.values()
        else:  # in 不想留电话 the option only names what was asked for
            echoes = each.start >= end and any(message.folded(each) in one.name for one in message.pending)
            gives = bool(each.values) and not each.weak and each.kind != "boolean" and not echoes
        if each.counted or (gives and (each.end <= start or each.start >= end)):
            return True
    return False


def _contact(message: Message, clause: Clause) -> Claim | None:
    ways: dict[Literal["phone", "email"], Phrases] = {"phone": WORDS.no_phone, "email": WORDS.no_email}
    for way, phrases in ways.items():
        if match := _found(message, clause.text, phrases, 12):
            change, part = said.RefuseContact(way, words=message.words(clause)), _gives_value(message, clause, match)
            return Claim(clause.start, clause.start + match.end(), (change,)) if part else claim(clause, change)
    return None


def _person(message: Message, clause: Clause) -> Claim | None:
    match, words = _found(message, clause.text, WORDS.human, 14), message.words(clause)
    options = [each for each in message.spans_in(clause) if each.values and not each.weak]
    if match is None or any(each.start < clause.start + match.end() <= each.end for each in options):
        return None
    named = any(each.key in message.context.values for each in message.vocabulary.holding(Holds.PERSON))
    if named and WORDS.another_person.opens(match[0]):
        return None  # 换个人 is about the person on the form
    if _negated(match) or WORDS.rejected.opens(clause.text[match.end() :]):
        gives = _gives_value(message, clause, match)
        return Claim(clause.start, clause.start + match.end()) if gives else claim(clause, said.SmallTalk(words=words))
    wonders = clause.mood is Mood.INQUIRES and _spare(message, match) > 4
    return None if wonders else claim(clause, said.Human(words=words))


def _named(message: Message, clause: Clause) -> list[Traits]:
    """The fields that the clause names, by a label or by a word that only one label has."""
    keys = [label.keys for label in message.labels_in(clause)]
    keys += [tuple(each.values) for each in message.spans_in(clause) if each.kind == "boolean"]
    filled = [[key for key in each if len(each) == 1 or key in message.context.values] for each in keys]
    return [message.vocabulary.fields[key] for key in dict.fromkeys(each[0] for each in filled if len(each) == 1)]


def _about_a_field(message: Message, clause: Clause) -> Claim | None:
    named, words, rest = _named(message, clause), message.words(clause), WORDS.item.without(clause.text)
    offered = [each for each in message.spans_in(clause) if each.kind != "boolean" and not each.weak and each.values]
    valued = any(each.kind != "number" or each.counted or rest == clause.text for each in offered)
    if not named or valued or clause.mood is Mood.INQUIRES or WORDS.afresh.within(clause.text):
        return None
    booleans = all(each.spec.type is FieldType.BOOLEAN for each in named)
    if (match := _found(message, rest, WORDS.clear, 0)) and not _negated(match):
        is_a_no = booleans and rest == clause.text  # "remove the projector"
        return None if is_a_no else claim(clause, *(said.Clear(each.key, words=words) for each in named))
    if _found(message, rest, WORDS.undo, 0):
        return claim(clause, *(said.Undo(each.key, words=words) for each in named))
    filled = [said.Clear(each.key, words=words) for each in named if each.key in message.context.values]
    match = _found(message, rest, WORDS.amend, 0) if filled and (booleans or clause is message.clauses[-1]) else None
    if match and not _negated(match) and not WORDS.denies.within(rest[match.end() :]):
        return claim(clause, said.Correcting(words=words), *filled)
    return None


def _about_the_ticket(message: Message, clause: Clause) -> Claim | None:
    words, about = message.words(clause), _named(message, clause) or message.pending
    if _found(message, clause.text, WORDS.ask_progress, 4):
        return claim(clause, said.AskProgress(words=words))
    asks = clause.mood is not Mood.STATES
    listed = about and (about[0].spec.options or about[0].spec.list) and (asks or clause.text == "options")
    if listed and _found(message, clause.text, WORDS.ask_options, 0):
        return claim(clause, said.AskOptions(about[0].key, words=words))
    for name, spare, kind in _ON_THE_TICKET:
        match = _found(message, clause.text, getattr(WORDS, name), spare)
        undoes = name == "cancel" and WORDS.undo.within(clause.text) and WORDS.undone.within(clause.text)
        if match is None or undoes:
            continue
        if _negated(match):
            return claim(clause, said.SmallTalk(words=words))
        # "Can I cancel later?" asks about the rules, while "can you cancel it?" asks for the deed.
        wonders = WORDS.wh.within(clause.text) or (name == "cancel" and not WORDS.do_it.within(clause.text))
        if (asks and wonders and name != "resume") or (not spare and _is_part_of_a_story(message, clause)):
            return None
        if _gives_value(message, clause, match):
            return Claim(clause.start, clause.start, (kind(words=words),)) if name in ("restart", "resume") else None
        if name != "cancel" or not _named(message, clause) or WORDS.the_ticket.within(clause.text):
            return claim(clause, kind(words=words))
    return None


def _is_part_of_a_story(message: Message, clause: Clause) -> bool:
    """While a description is awaited, or staff read along, a command counts only if nothing is told beside it."""
    others = [each for each in message.clauses if each is not clause and not WORDS.pause.within(each.text)]
    told = any(weight(content(WORDS.apology.without(WORDS.none.without(each.text)))) > 2 for each in others)
    return told and (message.describing or message.context.finished)


def _passing(message: Message, clause: Clause) -> Claim | None:
    """Not knowing, not caring and refusing, of the named field or else the pending one."""
    ending = WORDS.particle.closes(clause.text)
    core = clause.text[: ending.start()].rstrip() if ending and ending.start() else clause.text
    for phrases in (WORDS.refuse, WORDS.unknown, WORDS.indifferent):
        match, careless = phrases.within(core), phrases is WORDS.indifferent
        if match is None or _gives_value(message, clause, match) or (careless and WORDS.asks.closes(clause.text)):
            continue
        about = _named(message, clause) or message.pending[:1]
        if not about and message.opening:
            return None  # "forgot my password" passes no question
        echoed = any(e.kind == "boolean" and e.end > clause.start + match.start() for e in message.spans_in(clause))
        is_a_no = WORDS.goes_without.within(clause.text) or (echoed and phrases is not WORDS.unknown)
        if is_a_no and about and about[0].spec.type is FieldType.BOOLEAN:
            return None
        rest = WORDS.wh.without(WORDS.blank.without(clause.text[match.end() :]))
        spare = 1 if phrases is WORDS.refuse and about and about[0].holds else 4  # 保密协议 is a text
        if _found(message, clause.text[: match.end()] + rest, phrases, spare):
            optional = careless and about and not about[0].spec.required
            kind = said.Refuse if phrases is WORDS.refuse else said.Decline if optional else said.Unknown
            passed = (kind(each.key, words=message.words(clause)) for each in about)
            return claim(clause, *passed) if about else claim(clause, said.Unclear())
    return None


def _small_talk(message: Message, clause: Clause) -> Claim | None:
    context, sought = message.context, message.vocabulary.sought
    declines = message.pending and not message.pending[0].spec.required and WORDS.none.whole(clause.text)
    if declines or (sought and sought in clause.text) or (context.confirming and WORDS.yes.whole(clause.text)):
        return None
    rest, kinds = clause.text, []
    for kind, name in _SMALL_TALK.items():
        if (less := getattr(WORDS, name).without(rest)) != rest:
            rest = less
            kinds.append(kind)
    if not kinds:
        means_more = re.search(r"\w", rest) or message.pending or WORDS.yes.within(rest)
        return None if means_more else claim(clause, said.SmallTalk())
    if not context.confirming and WORDS.mild_yes.whole(rest) and ("wait" in kinds or message.writing):
        rest = ""  # in 好的稍等 the first word agrees to nothing
    rest = WORDS.addressee.without(rest) if kinds[0] in ("greeting", "thanks") else rest
    told = set(content(WORDS.today.without(rest))) - (message.vocabulary.terms if kinds[0] == "wait" else set())
    verdict = (WORDS.yes.within(rest) and kinds != ["other"]) or WORDS.no.within(rest)
    chooses = any(each.kind in ("option", "boolean") and not each.weak for each in message.spans_in(clause))
    return None if told or verdict or chooses else claim(clause, said.SmallTalk(kinds[0], words=message.words(clause)))
