"""Clauses that steer the conversation and give no value: commands, passing a question, and small talk."""

import re
from collections.abc import Callable
from typing import Literal

from slots.spec import FieldType
from slots.text import fold
from understanding import changes as said
from understanding.offline.lexicon import WORD_END, WORD_START, WORDS, Phrases, content, is_han, weight
from understanding.offline.message import Clause, Message, Mood
from understanding.offline.vocabulary import Holds, Traits

LONGEST = 120  # a longer clause is no command
_SMALL_TALK: dict[Literal["greeting", "thanks", "goodbye", "wait", "other"], str] = {
    "wait": "wait",
    "thanks": "thanks",
    "goodbye": "goodbye",
    "greeting": "greeting",
    "other": "chat",
}


def read_keywords(message: Message) -> None:
    """The form's handoff keywords count wherever they stand, unless negated."""
    for number, rule in enumerate(message.vocabulary.form.handoff):
        for keyword in filter(None, map(fold, rule.keywords)):
            source = re.escape(keyword) if is_han(keyword) else rf"{WORD_START}{re.escape(keyword)}\w{{0,3}}{WORD_END}"
            hits = ((each, match) for each in message.clauses for match in re.finditer(source, each.text))
            for _, (clause, match) in zip(range(20), hits, strict=False):
                if not _negated(clause, match, WORDS.lacks):
                    message.changes.append(said.Keyword(number, words=message.words(clause)))
                    if not message.mentions_in(clause) and not message.labels_in(clause) and not _describing(message):
                        message.spend(clause)
                    break


def read_commands(message: Message) -> None:
    for clause in message.open_clauses():
        if len(clause.text) > LONGEST:
            continue
        for read in (_contact, _person, _about_a_field, _about_the_ticket, _passing, _small_talk):
            if (changes := read(message, clause)) is not None:
                message.changes += changes
                message.spend(clause)
                break


def _describing(message: Message) -> bool:
    return any(each.holds is Holds.ACCOUNT for each in message.pending)


def _core(clause: Clause) -> str:
    """The clause without its closing particle."""
    ending = WORDS.particle.closes(clause.text)
    return clause.text[: ending.start()].rstrip() if ending and ending.start() else clause.text


def _negated(clause: Clause, match: re.Match[str], *more: Phrases) -> bool:
    before = clause.text[: match.start()]
    return any(each.closes(before) for each in (WORDS.negation, *more))


def _spare(message: Message, clause: Clause, match: re.Match[str]) -> int:
    """How much the clause says beside the match."""
    rest = WORDS.undone.without(match.re.sub(" ", match.string))
    return weight([term for term in content(rest) if term not in message.vocabulary.terms])


def _found(message: Message, clause: Clause, phrases: Phrases, spare: int) -> re.Match[str] | None:
    """The phrase, if it is what the clause is about. While a description is awaited it must be all of it."""
    match = phrases.within(clause.text) or phrases.within(_core(clause))
    if _describing(message):
        spare = 0
    return match if match and _spare(message, clause, match) <= spare else None


def _gives_value(message: Message, clause: Clause, match: re.Match[str]) -> bool:
    start, end = clause.start + match.start(), clause.start + match.end()
    for each in message.mentions_in(clause):
        beside = each.end <= start or each.start >= end
        if each.kind == "number":  # 三万都可以
            asked = any(key in each.values for key in message.context.asked)
            gives = asked and each.start == clause.start and "1" not in each.values.values()
        else:  # in 不想留电话 the option only names what was asked for
            echoes = each.start >= end and any(fold(message.words(each)) in one.name for one in message.pending)
            gives = not each.weak and each.kind != "boolean" and not echoes
        if each.counted or (beside and gives):
            return True
    return False


def _contact(message: Message, clause: Clause) -> list[said.Change] | None:
    ways: dict[Literal["phone", "email"], Phrases] = {"phone": WORDS.no_phone, "email": WORDS.no_email}
    for way, phrases in ways.items():
        if match := _found(message, clause, phrases, 12):
            message.changes.append(said.RefuseContact(way, words=message.words(clause)))
            message.claim(clause.start + match.start(), clause.start + match.end())
            return None if _gives_value(message, clause, match) else []
    return None


def _person(message: Message, clause: Clause) -> list[said.Change] | None:
    match = _found(message, clause, WORDS.human, 14)
    if match is None or any(each.start < clause.start + match.end() <= each.end for each in message.mentions):
        return None
    named = [each.spec.key for each in message.vocabulary.texts if each.holds is Holds.PERSON]
    if WORDS.someone_else.opens(match[0]) and message.context.values.keys() & set(named):
        return None  # 换个人 is about the person on the form
    if _negated(clause, match) or WORDS.rejected.opens(clause.text[match.end() :]):
        message.claim(clause.start, clause.start + match.end())
        return None if _gives_value(message, clause, match) else [said.SmallTalk(words=message.words(clause))]
    if clause.mood is Mood.INQUIRES and _spare(message, clause, match) > 4:
        return None
    return [said.Human(words=message.words(clause))]


def _named(message: Message, clause: Clause) -> list[Traits]:
    """The fields that the clause names, by a label or by a word that only one label has."""
    keys = [label.keys for label in message.labels_in(clause)]
    keys += [tuple(each.values) for each in message.mentions_in(clause) if each.kind == "boolean"]
    filled = [[key for key in each if len(each) == 1 or key in message.context.values] for each in keys]
    return [message.vocabulary.fields[key] for key in dict.fromkeys(each[0] for each in filled if len(each) == 1)]


def _about_a_field(message: Message, clause: Clause) -> list[said.Change] | None:
    named, words = _named(message, clause), message.words(clause)
    if not named or clause.mood is Mood.INQUIRES or WORDS.start_again.within(clause.text):
        return None
    rest = WORDS.item.without(clause.text)
    bare = Clause(clause.start, clause.end, rest, clause.marked, clause.cut)
    offered = [each for each in message.mentions_in(clause) if each.kind != "boolean" and not each.weak]
    if any(each.kind != "number" or each.counted or not WORDS.item.within(clause.text) for each in offered):
        return None
    if (match := _found(message, bare, WORDS.clear, 0)) and not _negated(bare, match):
        if all(each.spec.type is FieldType.BOOLEAN for each in named) and rest == clause.text:
            return None  # "remove the projector" is a no
        return [said.Clear(each.spec.key, words=words) for each in named]
    if _found(message, bare, WORDS.undo, 0):
        return [said.Undo(each.spec.key, words=words) for each in named]
    filled = [each.spec.key for each in named if each.spec.key in message.context.values]
    # Naming a boolean would otherwise be a yes to it.
    final = clause is message.clauses[-1] or all(each.spec.type is FieldType.BOOLEAN for each in named)
    match = _found(message, bare, WORDS.amend, 0) if filled and final else None
    if match and not _negated(bare, match) and not WORDS.denies.within(rest[match.end() :]):
        return [said.Correcting(words=words), *(said.Clear(key, words=words) for key in filled)]
    return None


def _about_the_ticket(message: Message, clause: Clause) -> list[said.Change] | None:
    words = message.words(clause)
    if _found(message, clause, WORDS.ask_progress, 4):
        return [said.AskProgress(words=words)]
    if clause.mood is not Mood.STATES or clause.text == "options":
        about = _named(message, clause) or message.pending
        if about and about[0].spec.options and _found(message, clause, WORDS.ask_options, 0):
            return [said.AskOptions(about[0].spec.key, words=words)]
    kinds: list[tuple[Phrases, int, Callable[..., said.Change]]] = [
        (WORDS.restart, 4, said.Restart),
        (WORDS.cancel, 1, said.Cancel),
        (WORDS.undo, 3, said.Undo),
        (WORDS.pause, 4, said.Pause),
        (WORDS.resume, 4, said.Resume),
    ]
    for phrases, spare, kind in kinds:
        match = _found(message, clause, phrases, spare)
        if match is None or (
            kind is said.Cancel and WORDS.undo.within(clause.text) and WORDS.undone.within(clause.text)
        ):
            continue
        if _negated(clause, match):
            return [said.SmallTalk(words=words)]
        if clause.mood is not Mood.STATES and kind is not said.Resume and _only_wonders(clause):
            return None
        if _gives_value(message, clause, match) and kind is not said.Undo:
            if kind in (said.Restart, said.Resume):
                message.changes.append(kind(words=words))
            return None
        if kind is said.Undo and _gives_value(message, clause, match):
            return None
        if kind is not said.Cancel or not _named(message, clause) or WORDS.the_ticket.within(clause.text):
            return [kind(words=words)]
    return None


def _only_wonders(clause: Clause) -> bool:
    """ "Can I cancel later?" asks about the rules, while "can you cancel it?" asks for the deed."""
    return bool(WORDS.wh.within(clause.text)) or bool(
        WORDS.cancel.within(clause.text) and not WORDS.do_it.within(clause.text)
    )


def _passing(message: Message, clause: Clause) -> list[said.Change] | None:
    """Not knowing, not caring and refusing, of the named field or else the pending one."""
    for phrases, kind in (
        (WORDS.refuse, said.Refuse),
        (WORDS.unknown, said.Unknown),
        (WORDS.indifferent, said.Unknown),
    ):
        match = phrases.within(_core(clause))
        if match is None or _gives_value(message, clause, match):
            continue
        if phrases is WORDS.indifferent and WORDS.asks.closes(clause.text):
            continue
        named = _named(message, clause)
        about = named or message.pending[:1]
        if about and about[0].spec.type is FieldType.BOOLEAN:
            echoed = any(
                each.kind == "boolean" and each.end > clause.start + match.start()
                for each in message.mentions_in(clause)
            )
            if WORDS.goes_without.within(clause.text) or (echoed and phrases is not WORDS.unknown):
                return None
        rest = WORDS.wh.without(WORDS.blank.without(clause.text[match.end() :]))
        trimmed = Clause(clause.start, clause.end, clause.text[: match.end()] + rest, clause.marked, clause.cut)
        if _found(message, trimmed, phrases, 4):
            passed = said.Decline if phrases is WORDS.indifferent and about and not about[0].spec.required else kind
            return [passed(each.spec.key, words=message.words(clause)) for each in about] or [said.Unclear()]
    return None


def _small_talk(message: Message, clause: Clause) -> list[said.Change] | None:
    declines = message.pending and not message.pending[0].spec.required and WORDS.none.whole(clause.text)
    if declines or (clause.sought and clause.sought in clause.text):
        return None
    rest, kinds = clause.text, []
    for kind, name in _SMALL_TALK.items():
        if (less := getattr(WORDS, name).without(rest)) != rest:
            rest = less
            kinds.append(kind)
    if WORDS.yes.whole(clause.text) and message.context.confirming:
        return None
    if not kinds:
        return None if re.search(r"\w", rest) or message.pending or WORDS.yes.within(rest) else [said.SmallTalk()]
    if not message.context.confirming and WORDS.mild_yes.whole(rest) and ("wait" in kinds or _awaits_text(message)):
        rest = ""  # in 好的稍等 the first word agrees to nothing
    dated = WORDS.today.without(rest)
    if (
        set(content(dated)) - (message.vocabulary.terms if kinds[0] == "wait" else set())
        or (WORDS.yes.within(rest) and kinds != ["other"])
        or WORDS.no.within(rest)
    ):
        return None
    if any(each.kind in ("option", "boolean") and not each.weak for each in message.mentions_in(clause)):
        return None
    return [said.SmallTalk(kinds[0], words=message.words(clause))]


def _awaits_text(message: Message) -> bool:
    return any(each.spec.type is FieldType.TEXT for each in message.pending)
