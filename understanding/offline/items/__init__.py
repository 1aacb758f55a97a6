"""The lines of an items field: which things a message names, how many of each, and what is to happen to each line."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import pairwise

from slots.lines import UNSAID, among, lines_in, total, written
from slots.spec import FieldSpec, FieldType, join_lines
from slots.text import fold
from slots.values import Found
from slots.values.items import numbered
from understanding import changes as said
from understanding.offline.clauses import Clause
from understanding.offline.items.cues import Line, amended, clause_at, cued_line, share_cues, swapped
from understanding.offline.items.spare import awaited_line, drops_line, short_reply
from understanding.offline.items.strays import strays
from understanding.offline.items.things import by_head, things_in
from understanding.offline.lexicon import WORDS, content, is_han
from understanding.offline.message import Claim, Message, Stance, Stretch, claim, overlap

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
        or any(by_head(clause.text, _known(message, spec)))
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


def _claims(message: Message, spec: FieldSpec) -> Iterator[Claim]:
    known, context = _known(message, spec), message.context
    things, doubtful = things_in(message, spec, known)
    things, spare = numbered(message.text, things, money=bool(spec.amounts), now=context.now)
    lines = share_cues([cued_line(message, things, place) for place in range(len(things))], message.text)
    lines = [
        each for each in swapped(lines, known) if _counts(message, spec, each, known, each.thing.start in doubtful)
    ]
    spare = [each for each in spare if clause_at(message, each.start) and not _is_for_another(message, each)]
    lines, spare = amended(message, lines, spare)
    if not lines and (replies := list(short_reply(message, spec, known, spare))):
        yield from replies
        return
    misspelt, unknown = strays(message, spec, lines, spare)
    lines = sorted([*lines, *misspelt], key=lambda each: each.start)
    refused = said.Invalid(spec.key, words=("、" if is_han(message.text) else ", ").join(map(message.words, unknown)))
    yield from (claim(each, refused, answer=True) for each in unknown)
    if not lines:
        return
    yield from (Claim(_with_verb(message, each), each.end, answer=True) for each in lines)
    if any(WORDS.either.whole(message.text[one.end : other.start]) for one, other in pairwise(lines)):
        yield Claim(0, 0, (said.Undecided(spec.key, words=message.original[:200]),))
        return
    yield Claim(0, 0, tuple(_changes(message, spec, lines, known)))


def _with_verb(message: Message, line: Line) -> int:
    """Where the line begins with the words that only ask for it: 要领用2包纸."""
    clause = clause_at(message, line.start)
    found: list[Stretch] = [*message.spans, *message.labels]
    ends = [each.end for each in found if each.end <= line.start]
    start = max([clause.start if clause else line.start, *ends])
    return start if set(content(message.text[start : line.start])) <= message.vocabulary.task else line.start


def _is_for_another(message: Message, number: Found) -> bool:
    return any(each.counted and overlap(each, number) for each in message.spans)


def _counts(message: Message, spec: FieldSpec, line: Line, known: dict[str, str], doubtful: bool) -> bool:
    """Whether the thing is named as a line. Without a number it may as well be part of a story, or of another word."""
    clause, option = clause_at(message, line.thing.start), line.thing.option
    if line.number != UNSAID or line.thing.rate:
        return not (doubtful and message.describing)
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
    parts: dict[_LineChange, dict[str, str]] = {}
    synonyms = {fold(name): name for option in spec.options for name in option.synonyms if spec.amounts}
    for line in lines:
        option, kind = line.thing.option, _CHANGES[line.stance]
        given = wanted.get(said.SetLines, {})
        if kind is said.Remove and among(option) and option not in known:
            yield said.Undecided(spec.key, tuple(among(option)), words=words)
            continue
        if line.stance is Stance.DENIED and option not in known and (given.pop(option, "") or not known):
            continue  # it was only named in this message
        if line.stance is Stance.MORE and not known:
            kind = said.SetLines
        takes_back, costs = line.stance is Stance.GIVEN and message.correcting, parts.setdefault(kind, {})
        if name := synonyms.get(message.folded(line.thing)):
            _put(costs, name, line.number, takes_back=takes_back)
        _put(wanted.setdefault(kind, {}), option, line.number, takes_back=takes_back)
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
            yield kind(spec.key, join_lines(spec, named), words=words, parts=written(parts[kind]))


def _put(lines: dict[str, str], name: str, number: str, *, takes_back: bool) -> None:
    """A thing that is named twice in one message adds up (打车35，回来打车40), unless the message corrects."""
    earlier = lines.get(name, UNSAID)
    adds_up = UNSAID not in (earlier, number) and not takes_back
    lines[name] = total([earlier, number]) if adds_up else earlier if number == UNSAID else number
