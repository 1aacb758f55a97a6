"""The lines of an items field: which things a message names, how many of each, and what is to happen to each line."""

import re
from collections.abc import Iterator
from dataclasses import replace
from itertools import pairwise

from slots.lines import UNSAID, lines_in, total
from slots.spec import FieldSpec, FieldType, join_lines
from slots.text import fold
from slots.values import Found
from slots.values.items import Thing, numbered
from understanding import changes as said
from understanding.offline.clauses import Clause, Mood
from understanding.offline.items.cues import Line, amended, clause_at, cued_line, share_cues, swapped
from understanding.offline.items.spare import awaited_line, bare_number, drops_line, unknown_things
from understanding.offline.lexicon import HAN, WORDS, content, is_han
from understanding.offline.message import (
    NUMBERS,
    Claim,
    Message,
    Span,
    Stance,
    Stretch,
    claim,
    overlap,
)

_LineChange = type[said.SetLines | said.Add | said.Remove]
_CHANGES: dict[Stance, _LineChange] = {
    Stance.GIVEN: said.SetLines,
    Stance.MORE: said.Add,
    Stance.LESS: said.Remove,
    Stance.DENIED: said.Remove,
}


def names_an_item(message: Message, clause: Clause) -> bool:
    """Such a clause is no command: A4纸不要了 drops one line, and does not end the ticket."""
    specs = [each.spec for each in message.vocabulary.of_type(FieldType.ITEMS)]
    return any(
        any(spec.key in each.values and not each.weak for each in message.spans_in(clause))
        or any(_by_head(spec, clause.text, list(_known(message, spec))))
        or (drops_line(clause) and awaited_line(message, spec) is not None)
        for spec in specs
    )


def without_items(message: Message) -> Message:
    """The message with its lines read. No later step sees their options."""
    for spec in (each.spec for each in message.vocabulary.of_type(FieldType.ITEMS)):
        message = message.after(_claims(message, spec))
        spans = (replace(e, values={k: v for k, v in e.values.items() if k != spec.key}) for e in message.spans)
        message = replace(message, spans=tuple(spans))
    return message


def _known(message: Message, spec: FieldSpec) -> dict[str, str]:
    """The lines that the ticket has. A closed ticket's count only for a message that goes on to change it."""
    context = message.context
    held = lines_in(context.held.get(spec.key, ""))
    return held | lines_in(context.values.get(spec.key, ""))


def _by_head(spec: FieldSpec, text: str, options: list[str]) -> Iterator[tuple[re.Match[str], list[str]]]:
    """A Chinese name ends in what the thing is, and after a number that is enough: 两包纸, 笔不要了."""
    heads = {option[-size:] for option in map(fold, options) for size in (1, 2) if len(option) > size}
    pattern = "|".join(sorted(filter(re.compile(f"[{HAN}]+").fullmatch, heads), key=len, reverse=True))
    for match in re.finditer(pattern, text) if pattern else ():
        lead, rest = text[: match.start()], text[match.end() :]
        opens = not content(lead[-3:]) or WORDS.counted_thing.closes(lead) or WORDS.drop_before.closes(lead)
        if opens and (WORDS.after_thing.opens(rest) or not is_han(rest[:1])):
            yield match, [option for option in options if fold(option).endswith(match[0])]


def _claims(message: Message, spec: FieldSpec) -> Iterator[Claim]:
    known, context = _known(message, spec), message.context
    spans = [each for each in message.spans if spec.key in each.values and _may_be_meant(message, each)]
    things = [Thing(each.start, each.end, each.values[spec.key]) for each in spans]
    doubtful = {thing.start for thing, span in zip(things, spans, strict=True) if span.weak}
    for match, options in _by_head(spec, message.text, [each.value for each in spec.options]):
        head = Thing(*match.span(), options[0])
        held = [each for each in options if each in known]
        taken: list[Stretch] = [
            *things,
            *message.labels,
            *(e for e in message.spans if not e.weak and e.kind not in NUMBERS),
        ]
        if any(overlap(head, each) for each in taken) or not (clause := clause_at(message, head.start)):
            continue
        if len(meant := held or options) == 1 and clause.mood is not Mood.INQUIRES:
            things.append(replace(head, option=meant[0]))
            doubtful.add(head.start)
        elif WORDS.counted_thing.closes(message.text[: head.start]) or spec.key in context.asked:
            yield claim(clause, said.Undecided(spec.key, tuple(meant[:5]), words=message.words(clause)), answer=True)
    things.sort(key=lambda each: each.start)
    things, spare = numbered(message.text, things, money=bool(spec.amounts), now=context.now)
    lines = share_cues([cued_line(message, things, place) for place in range(len(things))], message.text)
    lines = [
        each for each in swapped(lines, known) if _counts(message, spec, each, known, each.thing.start in doubtful)
    ]
    spare = [each for each in spare if clause_at(message, each.start) and not _is_for_another(message, each)]
    if not lines:
        yield from bare_number(message, spec, known, spare)
        return
    lines, spare = amended(message, lines, spare)
    yield from (Claim(_with_verb(message, each), each.end, answer=True) for each in lines)
    if any(WORDS.either.whole(message.text[one.end : other.start]) for one, other in pairwise(lines)):
        yield Claim(0, 0, (said.Undecided(spec.key, words=message.original[:200]),))
        return
    yield Claim(0, 0, tuple(_changes(message, spec, lines, known)))
    yield from unknown_things(message, spec, lines, spare)


def _with_verb(message: Message, line: Line) -> int:
    """Where the line begins with the words that only ask for it: 要领用2包纸."""
    clause = clause_at(message, line.start)
    ends = [each.end for each in (*message.spans, *message.labels) if each.end <= line.start]
    start = max([clause.start if clause else line.start, *ends])
    return start if set(content(message.text[start : line.start])) <= message.vocabulary.task else line.start


def _may_be_meant(message: Message, span: Span) -> bool:
    return span.clause in message.open_clauses and span.clause.mood is not Mood.INQUIRES


def _is_for_another(message: Message, number: Found) -> bool:
    return any(each.counted and overlap(each, number) for each in message.spans)


def _counts(message: Message, spec: FieldSpec, line: Line, known: dict[str, str], doubtful: bool) -> bool:
    """Whether the thing is named as a line. Without a number it may as well be part of a story, or of another word."""
    clause, option = clause_at(message, line.thing.start), line.thing.option
    if line.number != UNSAID:
        return not (doubtful and message.writing)
    if line.stance is Stance.DENIED:
        return option in known or not doubtful
    if spec.key in message.context.asked and len(message.clauses) == 1:
        return True
    others = [each for each in message.spans if not each.weak and spec.key in each.values]
    alone = clause is not None and message.leftover(clause, without=others) <= 2 * (not message.writing)
    if option in known:
        return not doubtful and (line.stance is Stance.MORE or (alone and len(message.clauses) == 1))
    remark = clause is not None and (WORDS.denies.within(clause.text) or WORDS.last_time.within(clause.text))
    named = not remark and (alone or not (message.writing or known))
    return named and (not doubtful or spec.key in message.context.asked)


def _changes(message: Message, spec: FieldSpec, lines: list[Line], known: dict[str, str]) -> Iterator[said.Change]:
    words = message.original[lines[0].start : lines[-1].end][:200]
    wanted: dict[_LineChange, dict[str, str]] = {}
    for line in lines:
        option, kind = line.thing.option, _CHANGES[line.stance]
        given = wanted.get(said.SetLines, {})
        if line.stance is Stance.DENIED and option not in known and (given.pop(option, "") or not known):
            continue  # it was only named in this message
        if line.stance is Stance.MORE and not known:
            kind = said.SetLines
        earlier = wanted.setdefault(kind, {}).get(option, UNSAID)
        takes_back = line.stance is Stance.GIVEN and message.correcting
        adds_up = UNSAID not in (earlier, line.number) and not takes_back  # 打车35，回来打车40
        number = total([earlier, line.number]) if adds_up else earlier if line.number == UNSAID else line.number
        wanted[kind][option] = number
    only = WORDS.only_these.closes(message.text[: lines[0].start]) and wanted.keys() == {said.SetLines}
    for kind, named in wanted.items():
        if (
            only
            and (others := known.keys() - named.keys())
            and all(known.get(e) in (n, None) or n == UNSAID for e, n in named.items())
        ):
            yield said.Remove(spec.key, join_lines(spec, dict.fromkeys(others, UNSAID)), words=words)
            named = {option: number for option, number in named.items() if option not in known}
        if named:
            yield kind(spec.key, join_lines(spec, named), words=words)
