"""What is to happen to each thing that a message names: set, add, take away or swap."""

from dataclasses import dataclass, replace
from itertools import pairwise

from slots.lines import NONE_LEFT, UNSAID, total
from slots.values import Found
from slots.values.items import WORDS as ITEM_WORDS
from slots.values.items import Thing
from understanding.offline.clauses import Clause
from understanding.offline.lexicon import WORDS, content
from understanding.offline.message import Message, Stance


@dataclass(frozen=True)
class Line:
    thing: Thing
    start: int  # with its number, and then its cue
    end: int
    number: str
    stance: Stance = Stance.GIVEN


def clause_at(message: Message, start: int) -> Clause | None:
    return next((each for each in message.open_clauses if each.start <= start < each.end), None)


def cued_line(message: Message, things: list[Thing], place: int) -> Line:
    """The words around a thing, as far as its neighbours and its clause's ends, say what is to happen to it."""
    thing, text = things[place], message.text
    start, end = thing.whole
    first, last = (clause_at(message, at) for at in (start, end - 1))
    lead = text[max(first.start if first else start, things[place - 1].whole[1] if place else 0) : start]
    rest = text[end : min([last.end if last else end, *(each.whole[0] for each in things[place + 1 :][:1])])]
    line = Line(thing, start, end, thing.number.value if thing.number else UNSAID)
    ends = sorted((thing.start, thing.end, *((thing.number.start, thing.number.end) if thing.number else ())))
    gap = text[ends[1] : ends[2]] if thing.number else ""
    if thing.number and WORDS.last_time.within(gap):  # A4纸上次领的5包还没用完
        return replace(line, number=UNSAID)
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
    goes_on = not place and WORDS.and_also.opens(text) and not message.correcting  # 还有打车35
    return replace(line, stance=Stance.MORE) if more or (goes_on and not WORDS.one_more.opens(text)) else line


def share_cues(lines: list[Line], text: str) -> list[Line]:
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


def swapped(lines: list[Line], known: dict[str, str]) -> list[Line]:
    """What takes another thing's place takes its number too, unless it has one of its own."""
    olds = [each for each in lines if each.stance is Stance.OLD]
    news = [each for each in lines if each.stance is Stance.GIVEN and each.number == UNSAID]
    if len(olds) == len(news) == 1 and (number := known.get(olds[0].thing.option, NONE_LEFT)) != NONE_LEFT:
        lines = [replace(each, number=number) if each is news[0] else each for each in lines]
    return [replace(each, stance=Stance.DENIED, number=UNSAID) if each in olds else each for each in lines]


def amended(message: Message, lines: list[Line], spare: list[Found]) -> tuple[list[Line], list[Found]]:
    """5支签字笔，不对，3支: a number that follows an apology replaces that of the line before it."""
    left = []
    for number in spare:
        place = max((at for at, each in enumerate(lines) if each.end <= number.start), default=None)
        between = "" if place is None else message.text[lines[place].end : number.start]
        clause = clause_at(message, number.start)
        cued = WORDS.apology.within(between) or WORDS.changes_to.within(between) or WORDS.rather.within(between)
        if place is not None and (denial := WORDS.not_this.closes(between)):  # 是38不是35
            lines[place] = (
                replace(lines[place], end=number.end) if not content(between[: denial.start()]) else lines[place]
            )
        elif place is not None and cued and clause and not content(message.text[number.end : clause.end]):
            lines[place] = replace(lines[place], end=number.end, number=number.value, stance=Stance.GIVEN)
        elif place is not None and (both := _with_further(lines[place], number, message.text)):
            lines[place] = both
        else:
            left.append(number)
    return lines, left


def _with_further(line: Line, number: Found, text: str) -> Line | None:
    """The line, if this is a further number of its thing. 打车35和42 adds up. Of 打车35，42 the total is asked."""
    first, between = line.thing.number, text[line.end : number.start]
    rest = ITEM_WORDS.pattern("together").split(ITEM_WORDS.pattern("joins").split(text[number.end :])[0])[0]
    if first is None or first.start < line.thing.start or content(rest):
        return None
    if first.unit and number.unit and first.unit != number.unit:
        return None
    adds = WORDS.lists_things.whole(between) or WORDS.variety.whole(between)
    if not (adds or (between.strip() in (",", "") and first.unit == number.unit)):
        return None
    if adds and line.number != UNSAID and not WORDS.opens_a_range.closes(text[: first.start]):
        return replace(line, end=number.end, number=total([line.number, number.value]))
    return replace(line, thing=replace(line.thing, rate=number), end=number.end, number=UNSAID)
