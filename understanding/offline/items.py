"""The lines of an items field: which things a message names, how many of each, and what is to happen to each line."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import pairwise

from slots.lines import NONE_LEFT, UNSAID, lines_in, open_line, total
from slots.spec import FieldSpec, FieldType, join_lines
from slots.text import fold
from slots.values import Found
from slots.values.items import WORDS as ITEM_WORDS
from slots.values.items import Thing, numbered
from understanding import changes as said
from understanding.offline.clauses import Clause, Mood
from understanding.offline.lexicon import HAN, WORDS, content, is_han
from understanding.offline.message import NUMBERS, Claim, Message, Span, Stance, claim, inside, overlap

_CHANGES = {Stance.GIVEN: said.SetLines, Stance.MORE: said.Add, Stance.LESS: said.Remove, Stance.DENIED: said.Remove}


@dataclass(frozen=True)
class Line:
    thing: Thing
    start: int  # with its number, and then its cue
    end: int
    number: str
    stance: Stance = Stance.GIVEN


def names_an_item(message: Message, clause: Clause) -> bool:
    """Such a clause is no command: A4纸不要了 drops one line, and does not end the ticket."""
    specs = [each.spec for each in message.vocabulary.of_type(FieldType.ITEMS)]
    return any(
        any(spec.key in each.values and not each.weak for each in message.spans_in(clause))
        or any(_by_head(spec, clause.text, list(_known(message, spec))))
        or (_drops(clause) and _awaited(message, spec) is not None)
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


def _awaited(message: Message, spec: FieldSpec) -> str | None:
    return open_line(message.context.held.get(spec.key, "")) if spec.key in message.context.asked else None


def _drops(clause: Clause) -> bool:
    return clause.mood is Mood.STATES and WORDS.drops_line.whole(WORDS.particle.without(clause.text))


def _by_head(spec: FieldSpec, text: str, options: list[str]) -> Iterator[tuple[re.Match[str], list[str]]]:
    """A Chinese name ends in what the thing is, and after a number that is enough: 两包纸, 笔不要了."""
    heads = {option[-size:] for option in map(fold, options) for size in (1, 2) if len(option) > size}
    pattern = "|".join(sorted(filter(re.compile(f"[{HAN}]+").fullmatch, heads), key=len, reverse=True))
    for match in re.finditer(pattern, text) if pattern else ():
        lead, rest = text[: match.start()], text[match.end() :]
        opens = not content(lead[-3:]) or WORDS.counted_thing.closes(lead) or WORDS.drop_before.closes(lead)
        if opens and (WORDS.after_thing.opens(rest) or not is_han(rest[:1])):
            yield match, [option for option in options if fold(option).endswith(match[0])]


def _clause_of(message: Message, start: int) -> Clause | None:
    return next((each for each in message.open_clauses if each.start <= start < each.end), None)


def _claims(message: Message, spec: FieldSpec) -> Iterator[Claim]:
    known, context = _known(message, spec), message.context
    spans = [each for each in message.spans if spec.key in each.values and _may_be_meant(message, each)]
    things = [Thing(each.start, each.end, each.values[spec.key]) for each in spans]
    doubtful = {thing.start for thing, span in zip(things, spans, strict=True) if span.weak}
    for match, options in _by_head(spec, message.text, [each.value for each in spec.options]):
        head = Thing(*match.span(), options[0])
        held = [each for each in options if each in known]
        taken = [*things, *message.labels, *(e for e in message.spans if not e.weak and e.kind not in NUMBERS)]
        if any(overlap(head, each) for each in taken) or not (clause := _clause_of(message, head.start)):
            continue
        if len(meant := held or options) == 1 and clause.mood is not Mood.INQUIRES:
            things.append(replace(head, option=meant[0]))
            doubtful.add(head.start)
        elif WORDS.counted_thing.closes(message.text[: head.start]) or spec.key in context.asked:
            yield claim(clause, said.Undecided(spec.key, tuple(meant[:5]), words=message.words(clause)), answer=True)
    things.sort(key=lambda each: each.start)
    things, spare = numbered(message.text, things, money=bool(spec.amounts), now=context.now)
    lines = _shared([_line(message, things, place) for place in range(len(things))], message.text)
    lines = [
        each for each in _swapped(lines, known) if _counts(message, spec, each, known, each.thing.start in doubtful)
    ]
    spare = [each for each in spare if _clause_of(message, each.start) and not _is_for_another(message, each)]
    if not lines:
        yield from _bare(message, spec, known, spare)
        return
    lines, spare = _amended(message, lines, spare)
    yield from (Claim(_with_verb(message, each), each.end, answer=True) for each in lines)
    if any(WORDS.either.whole(message.text[one.end : other.start]) for one, other in pairwise(lines)):
        yield Claim(0, 0, (said.Undecided(spec.key, words=message.original[:200]),))
        return
    yield Claim(0, 0, tuple(_changes(message, spec, lines, known)))
    yield from _unknown_things(message, spec, lines, spare)


def _with_verb(message: Message, line: Line) -> int:
    """Where the line begins with the words that only ask for it: 要领用2包纸."""
    clause = _clause_of(message, line.start)
    ends = [each.end for each in (*message.spans, *message.labels) if each.end <= line.start]
    start = max([clause.start if clause else line.start, *ends])
    return start if set(content(message.text[start : line.start])) <= message.vocabulary.task else line.start


def _may_be_meant(message: Message, span: Span) -> bool:
    return span.clause in message.open_clauses and span.clause.mood is not Mood.INQUIRES


def _is_for_another(message: Message, number: Found) -> bool:
    return any(each.counted and overlap(each, number) for each in message.spans)


def _line(message: Message, things: list[Thing], place: int) -> Line:
    """The words around a thing, as far as its neighbours and its clause's ends, say what is to happen to it."""
    thing, text = things[place], message.text
    start, end = thing.whole
    first, last = (_clause_of(message, at) for at in (start, end - 1))
    lead = text[max(first.start if first else start, things[place - 1].whole[1] if place else 0) : start]
    rest = text[end : min([last.end if last else end, *(each.whole[0] for each in things[place + 1 :][:1])])]
    line = Line(thing, start, end, thing.number.value if thing.number else UNSAID)
    ends = sorted((thing.start, thing.end, *((thing.number.start, thing.number.end) if thing.number else ())))
    gap = text[ends[1] : ends[2]] if thing.number else ""
    trails = thing.number is not None and thing.number.start > thing.start
    if cue := WORDS.swap_before.closes(lead):
        return replace(line, start=start - len(lead) + cue.start(), stance=Stance.OLD)
    if place + 1 < len(things) and (cue := WORDS.swap_after.opens(rest)):
        return replace(line, end=end + cue.end(), stance=Stance.OLD)
    before, after = WORDS.drop_before.closes(lead), WORDS.drop_after.opens(rest)
    if before or after:
        start, end = start - len(lead) + before.start() if before else start, end + after.end() if after else end
        return replace(line, start=start, end=end, stance=Stance.LESS if thing.number else Stance.DENIED)
    if trails and WORDS.changes_to.closes(gap):
        return line
    cued, words = (gap, rest) if trails else (lead, gap + rest)
    if thing.number and (WORDS.less_before.closes(cued) or WORDS.less_after.opens(words)):
        return replace(line, stance=Stance.LESS)
    another = thing.number is not None and WORDS.one_more_thing.whole(message.folded(thing.number))
    more = another or WORDS.more_after.opens(words) or any(WORDS.adds_line.closes(each) for each in (lead, cued))
    return replace(line, stance=Stance.MORE) if more else line


def _shared(lines: list[Line], text: str) -> list[Line]:
    """Things that are listed together share a cue at either end: 纸和笔都不要了, 再加一包纸和两支笔."""
    for way in (1, -1):
        for one, other in pairwise(range(len(lines))[::way]):
            left, right = (lines[each] for each in sorted((one, other)))
            between, stance = text[left.end : right.start], lines[one].stance
            cued_outside = (lines[one].start < lines[one].thing.whole[0]) == (way == 1)
            passes = (stance is Stance.DENIED and cued_outside and lines[other].number == UNSAID) or (
                stance is Stance.MORE and way == 1
            )
            if passes and lines[other].stance is Stance.GIVEN and WORDS.lists_things.whole(between):
                lines[other] = replace(lines[other], stance=stance)
    return lines


def _swapped(lines: list[Line], known: dict[str, str]) -> list[Line]:
    """What takes another thing's place takes its number too, unless it has one of its own."""
    olds = [each for each in lines if each.stance is Stance.OLD]
    news = [each for each in lines if each.stance is Stance.GIVEN and each.number == UNSAID]
    if len(olds) == len(news) == 1 and (number := known.get(olds[0].thing.option, NONE_LEFT)) != NONE_LEFT:
        lines = [replace(each, number=number) if each is news[0] else each for each in lines]
    return [replace(each, stance=Stance.DENIED, number=UNSAID) if each in olds else each for each in lines]


def _counts(message: Message, spec: FieldSpec, line: Line, known: dict[str, str], doubtful: bool) -> bool:
    """Whether the thing is named as a line. Without a number it may as well be part of a story, or of another word."""
    clause, option = _clause_of(message, line.thing.start), line.thing.option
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


def _amended(message: Message, lines: list[Line], spare: list[Found]) -> tuple[list[Line], list[Found]]:
    """5支签字笔，不对，3支: a number that follows an apology replaces that of the line before it."""
    left = []
    for number in spare:
        place = max((at for at, each in enumerate(lines) if each.end <= number.start), default=None)
        between = "" if place is None else message.text[lines[place].end : number.start]
        clause = _clause_of(message, number.start)
        cued = WORDS.apology.within(between) or WORDS.changes_to.within(between) or WORDS.rather.within(between)
        if place is not None and cued and clause and not content(message.text[number.end : clause.end]):
            lines[place] = replace(lines[place], end=number.end, number=number.value, stance=Stance.GIVEN)
        else:
            left.append(number)
    return lines, left


def _changes(message: Message, spec: FieldSpec, lines: list[Line], known: dict[str, str]) -> Iterator[said.Change]:
    words = message.original[lines[0].start : lines[-1].end][:200]
    wanted: dict[type[said.SetLines | said.Add | said.Remove], dict[str, str]] = {}
    for line in lines:
        option, kind = line.thing.option, _CHANGES[line.stance]
        given = wanted.get(said.SetLines, {})
        if line.stance is Stance.DENIED and option not in known and (given.pop(option, None) or not known):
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


def _bare(message: Message, spec: FieldSpec, known: dict[str, str], spare: list[Found]) -> Iterator[Claim]:
    """No thing is named: the answer to "how many?", or 改成3支."""
    awaited, context = _awaited(message, spec), message.context
    gone = awaited is not None and lines_in(context.held[spec.key])[awaited] == NONE_LEFT
    for clause in message.open_clauses if awaited else ():
        if _drops(clause) or (gone and WORDS.yes.whole(WORDS.particle.without(clause.text)) and not message.answering):
            value = join_lines(spec, {str(awaited): UNSAID})
            yield claim(clause, said.Remove(spec.key, value, words=message.words(clause)))
            return
    numbers = [(each, clause) for each in spare for clause in message.open_clauses if inside(each, clause)]
    numbers = [pair for pair in numbers if pair[1].mood is not Mood.INQUIRES and not _names_more(message, *pair)]
    others = [
        traits.spec for traits in message.vocabulary.of_type(FieldType.INTEGER, FieldType.NUMBER, FieldType.MONEY)
    ]
    if not numbers:
        yield from _unknown_things(message, spec, [], spare)
        return
    number, clause = numbers[-1]
    lead, words = message.text[clause.start : number.start], message.words(clause)
    more = WORDS.adds_line.closes(lead) or WORDS.more_after.opens(message.text[number.end : clause.end])
    kind = said.Add if more else said.Remove if WORDS.less_before.closes(lead) else said.SetLines
    waiting = [option for option, held in lines_in(context.held.get(spec.key, "")).items() if held == UNSAID]
    if awaited and not gone:
        each = ITEM_WORDS.pattern("each").search(clause.text)
        named = dict.fromkeys(waiting if each else [awaited], number.value)
        if len(numbers) == len(waiting) > 1 and not message.correcting:  # 两包，五支
            named = {option: found.value for option, (found, _) in zip(waiting, numbers, strict=True)}
        yield from (claim(each, answer=True) for _, each in numbers)
        yield Claim(0, 0, (kind(spec.key, join_lines(spec, named), words=words),))
    elif known and (message.correcting or kind is not said.SetLines) and not (others or message.labels_in(clause)):
        change: said.Change = said.Undecided(spec.key, tuple(known), words=words)
        if len(known) == 1:
            change = kind(spec.key, join_lines(spec, dict.fromkeys(known, number.value)), words=words)
        yield claim(clause, change, answer=True)


def _names_more(message: Message, number: Found, clause: Clause) -> bool:
    """Whether a thing follows the number, or stands before it."""
    rest = message.text[number.end : clause.end].replace(number.unit, "", 1) if number.unit else ""
    rest = rest if number.unit else message.text[number.end : clause.end]
    unknown_noun = number.unit.isascii() and number.unit and not WORDS.packs.whole(number.unit)
    lead = WORDS.adds_line.without(WORDS.less_before.without(message.text[clause.start : number.start]))
    lead = ITEM_WORDS.pattern("each").sub("", WORDS.apology.without(lead))
    said_more = content(WORDS.accepted.without(WORDS.more_after.without(rest))) or len(content(lead)) > 1
    return bool(said_more or (unknown_noun and number.kind == "number"))


def _unknown_things(message: Message, spec: FieldSpec, lines: list[Line], spare: list[Found]) -> Iterator[Claim]:
    """A number with a thing that is no option must not vanish without a word: 2包A4纸和3个鼠标."""
    for line in lines:  # "two soups and a pizza"
        if one := WORDS.and_one.opens(message.text[line.end :]):
            noun = Found(line.end + one.start(), line.end + one.end(), "number", "1")
            if not any(overlap(noun, each) for each in (*lines, *message.spans, *message.labels)):
                yield claim(noun, said.Invalid(spec.key, words=message.words(noun)), answer=True)
    for number in spare:
        clause = _clause_of(message, number.start)
        between = [
            message.text[each.end : number.start] if each.end <= number.start else message.text[number.end : each.start]
            for each in lines
        ]
        near = any(len(content(ITEM_WORDS.pattern("joins").sub(" ", each))) <= 4 for each in between)
        told = bool(number.unit) or spec.key in message.context.asked or (bool(spec.amounts) and near)
        if not clause or not told or not (near or spec.key in message.context.asked):
            continue
        summed = ITEM_WORDS.pattern("together").search(message.text, clause.start, number.start)
        labelled = any(spec.key not in each.keys for each in message.labels_in(clause))
        if _names_more(message, number, clause) and not (summed or labelled):
            yield claim(number, said.Invalid(spec.key, words=message.words(clause)), answer=True)
            return
