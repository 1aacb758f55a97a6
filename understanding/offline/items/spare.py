"""Numbers that go with no option: the answer to "how many?", or a thing that is not on offer."""

from collections.abc import Iterator

from slots.lines import NONE_LEFT, UNSAID, lines_in, open_line
from slots.spec import FieldSpec, FieldType, join_lines
from slots.values import Found
from slots.values.items import WORDS as ITEM_WORDS
from understanding import changes as said
from understanding.offline.clauses import Clause, Mood
from understanding.offline.items.cues import Line, clause_at
from understanding.offline.lexicon import WORDS, content
from understanding.offline.message import Claim, Message, Stretch, claim, inside, overlap


def awaited_line(message: Message, spec: FieldSpec) -> str | None:
    return open_line(message.context.held.get(spec.key, "")) if spec.key in message.context.asked else None


def drops_line(clause: Clause) -> bool:
    return clause.mood is Mood.STATES and WORDS.drops_line.whole(WORDS.particle.without(clause.text))


def bare_number(message: Message, spec: FieldSpec, known: dict[str, str], spare: list[Found]) -> Iterator[Claim]:
    """No thing is named: the answer to "how many?", or 改成3支."""
    awaited, context = awaited_line(message, spec), message.context
    gone = awaited is not None and lines_in(context.held[spec.key])[awaited] == NONE_LEFT
    for clause in message.open_clauses if awaited else ():
        if drops_line(clause) or (
            gone and WORDS.yes.whole(WORDS.particle.without(clause.text)) and not message.answering
        ):
            value = join_lines(spec, {str(awaited): UNSAID})
            yield claim(clause, said.Remove(spec.key, value, words=message.words(clause)))
            return
    numbers = [(each, clause) for each in spare for clause in message.open_clauses if inside(each, clause)]
    numbers = [pair for pair in numbers if pair[1].mood is not Mood.INQUIRES and not _names_more(message, *pair)]
    others = [
        traits.spec for traits in message.vocabulary.of_type(FieldType.INTEGER, FieldType.NUMBER, FieldType.MONEY)
    ]
    if not numbers:
        yield from unknown_things(message, spec, [], spare)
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


def unknown_things(message: Message, spec: FieldSpec, lines: list[Line], spare: list[Found]) -> Iterator[Claim]:
    """A number with a thing that is no option must not vanish without a word: 2包A4纸和3个鼠标."""
    taken: list[Stretch] = [*lines, *message.spans, *message.labels]
    for line in lines:  # "two soups and a pizza"
        if one := WORDS.and_one.opens(message.text[line.end :]):
            noun = Found(line.end + one.start(), line.end + one.end(), "number", "1")
            if not any(overlap(noun, each) for each in taken):
                yield claim(noun, said.Invalid(spec.key, words=message.words(noun)), answer=True)
    for number in spare:
        clause = clause_at(message, number.start)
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
