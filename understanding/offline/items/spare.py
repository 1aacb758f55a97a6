"""Replies that name no option: the answer to "how many?" or "which?", or a bare 改成3支."""

from collections.abc import Iterator

from slots.lines import NONE_LEFT, UNSAID, among, lines_in, open_line
from slots.spec import FieldSpec, FieldType, join_lines
from slots.text import fold
from slots.values import Found
from slots.values.items import WORDS as ITEM_WORDS
from understanding import changes as said
from understanding.offline.clauses import Clause, Mood
from understanding.offline.lexicon import WORDS, content, terms
from understanding.offline.message import Claim, Message, Stretch, claim, inside, masked


def awaited_line(message: Message, spec: FieldSpec) -> str | None:
    return open_line(message.context.held.get(spec.key, "")) if spec.key in message.context.asked else None


def drops_line(clause: Clause) -> bool:
    return clause.mood is Mood.STATES and WORDS.drops_line.whole(WORDS.particle.without(clause.text))


def _picked(clause: Clause, options: list[str]) -> list[str]:
    """The options that the reply agrees to, or is a part of: 5号, "the veggie one"."""
    text = WORDS.particle.without(clause.text)
    if len(options) == 1 and WORDS.yes.whole(text):
        return options
    words = content(WORDS.picks.without(text))
    return [each for each in options if words and not text.strip().isdigit() and set(words) <= set(terms(fold(each)))]


def short_reply(message: Message, spec: FieldSpec, known: dict[str, str], spare: list[Found]) -> Iterator[Claim]:
    awaited, context = awaited_line(message, spec), message.context
    gone = awaited is not None and lines_in(context.held[spec.key])[awaited] == NONE_LEFT
    for clause in message.open_clauses if awaited else ():
        options = among(str(awaited))
        if len(picked := _picked(clause, options)) == 1:
            value = join_lines(spec, {picked[0]: UNSAID})
            yield claim(clause, said.SetLines(spec.key, value, words=message.words(clause)), answer=True)
            return
        denied = len(options) == 1 and WORDS.no.whole(WORDS.particle.without(clause.text))
        if (
            denied
            or drops_line(clause)
            or (gone and WORDS.yes.whole(WORDS.particle.without(clause.text)) and not message.answering)
        ):
            value = join_lines(spec, {str(awaited): UNSAID})
            yield claim(clause, said.Remove(spec.key, value, words=message.words(clause)))
            return
    numbers = [(each, clause) for each in spare for clause in message.open_clauses if inside(each, clause)]
    several = len(spare) > 1 and not content(masked(message.text, spare))  # 5、2、50
    numbers = [e for e in numbers if e[1].mood is not Mood.INQUIRES and (several or not names_more(message, *e))]
    others = [
        traits.spec for traits in message.vocabulary.of_type(FieldType.INTEGER, FieldType.NUMBER, FieldType.MONEY)
    ]
    if not numbers:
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


def names_more(message: Message, number: Found, clause: Stretch) -> bool:
    """Whether a thing follows the number, or stands before it."""
    rest = message.text[number.end : clause.end].replace(number.unit, "", 1) if number.unit else ""
    rest = rest if number.unit else message.text[number.end : clause.end]
    unknown_noun = number.unit.isascii() and number.unit and not WORDS.packs.whole(number.unit)
    lead = WORDS.adds_line.without(WORDS.less_before.without(message.text[clause.start : number.start]))
    lead = ITEM_WORDS.pattern("each").sub("", WORDS.apology.without(lead))
    said_more = content(WORDS.accepted.without(WORDS.more_after.without(rest))) or len(content(lead)) > 1
    return bool(said_more or (unknown_noun and number.kind == "number"))
