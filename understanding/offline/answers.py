"""From the mentions that belong to a field to the changes that they propose."""

from itertools import pairwise

from slots.bounds import fault_of
from slots.spec import NUMERIC, TEMPORAL, FieldSpec, FieldType, Op, join_options, split_options
from slots.text import fold
from slots.values import find_values
from understanding.changes import Add, Change, Clear, Invalid, Remove, Set, Undecided
from understanding.offline.assigning import assign
from understanding.offline.lexicon import WORDS
from understanding.offline.message import Mention, Message, Stance
from understanding.offline.stance import judge_mentions
from understanding.offline.vocabulary import Role


def read_answers(message: Message) -> None:
    """Proposes changes for every field that is not free text."""
    judge_mentions(message)
    assigned = assign(message)
    for key, mentions in assigned.items():
        spec = message.vocabulary.fields[key].spec
        read = _several if spec.type is FieldType.MULTICHOICE else _single
        message.changes += read(message, spec, mentions)
    message.changes += _implied_way(message)
    for mention in (each for mentions in assigned.values() for each in mentions):
        message.claim(mention.start, mention.end)
        message.answering.add(mention.clause)


def _implied_way(message: Message) -> list[Change]:
    """A phone number, in reply to "by phone or by chat?", also picks the phone."""
    for change in message.changes:
        spec = message.vocabulary.fields[change.field].spec if isinstance(change, Set) else None
        if spec and spec.type in (FieldType.PHONE, FieldType.EMAIL) and spec.ask_if and spec.ask_if.op is Op.EQ:
            way = spec.ask_if.field
            if way in message.context.asked and not message.touched(way):
                return [Set(way, spec.ask_if.values[0], words=change.words)]
    return []


def _words(message: Message, mentions: list[Mention]) -> str:
    return message.original[mentions[0].start : mentions[-1].end]


def _single(message: Message, spec: FieldSpec, mentions: list[Mention]) -> list[Change]:
    key, words, current = spec.key, _words(message, mentions), message.context.values.get(spec.key)
    given = [each for each in mentions if each.stance is Stance.GIVEN]
    shifts = [each for each in mentions if each.stance in (Stance.MORE, Stance.LESS)]
    if shifts and not given:
        if spec.type not in NUMERIC or (current is None and shifts[0].stance is Stance.MORE):
            return [Set(key, shifts[0].values[key], words=words)]
        return [(Add if each.stance is Stance.MORE else Remove)(key, each.values[key], words=words) for each in shifts]
    if not given:
        denied = any(each.stance is Stance.DENIED and each.values[key] == current for each in mentions)
        if not denied or current is None:
            return []
        return [Clear(key, words=words) if spec.type in NUMERIC else Remove(key, current, words=words)]
    halves = [
        [each for each in given if (spec.type in TEMPORAL and each.kind != "date") == timed] for timed in (False, True)
    ]
    picked = [_pick(message, spec, half) for half in halves if half]
    if None in picked:
        return [Undecided(key, words=words)]
    values = [_value(message, spec, each) for each in picked if each]
    return [Set(key, " ".join(values), words=words) if all(values) else Invalid(key, words=words)]


def _pick(message: Message, spec: FieldSpec, given: list[Mention]) -> Mention | None:
    """The one of a field's mentions that is meant, or None for "A or B"."""
    if len({each.values[spec.key] for each in given}) == 1:
        return given[0]
    if named := [each for each in given if each.named or spec.key in each.counted or WORDS.counter.whole(each.unit)]:
        given = named if len(named) == 1 and given[0].clause is not given[-1].clause else given
    for first, second in pairwise(given):
        between = message.text[first.end : second.start].strip(" ,")
        if first.role is Role.ORIGIN and second.role is Role.GOAL and spec.type not in NUMERIC:
            return second if message.vocabulary.fields[spec.key].role is Role.GOAL else first
        if WORDS.correcting.within(between) or WORDS.no.within(between):
            continue
        joined = WORDS.either.closes(between) or WORDS.either.opens(between) or WORDS.both.whole(between)
        settles = first.clause is not second.clause and between.endswith("还是") and not second.clause.marked
        if WORDS.through.whole(between) or not between or (joined and not settles):
            return None
        if first.clause is second.clause and first.kind == "date" and not message.correcting:
            return None
        if WORDS.either_way.within(message.text[first.end : second.clause.end]):
            return None
    message.guessed = True
    fresh = [each for each in given if each.values[spec.key] != message.context.values.get(spec.key)]
    return (fresh or given)[-1]


def _value(message: Message, spec: FieldSpec, mention: Mention) -> str:
    value = mention.values[spec.key]
    if value and spec.type in TEMPORAL and mention.bare and ":" in value:
        return settle_hour(message, spec, value)
    if value and mention.kind == "date" and message.vocabulary.fields[spec.key].role is Role.GOAL:
        return _after_the_start(message, mention, value)
    return value


def _after_the_start(message: Message, mention: Mention, value: str) -> str:
    """In "from next Monday to Wednesday", the end is counted from the start."""
    values = {**message.context.values, **{c.field: c.value for c in message.changes if isinstance(c, Set)}}
    starts = [values.get(key, "")[:10] for key in mention.values if message.vocabulary.fields[key].role is Role.ORIGIN]
    if (
        len(starts) != 1
        or len(starts[0]) < 10
        or starts[0] <= value
        or WORDS.relative.within(fold(message.words(mention)))
    ):
        return value
    year, month, day = map(int, starts[0].split("-"))
    again = find_values(message.words(mention), message.context.now.replace(year, month, day), past=False)
    return again[0].value[:10] if again and again[0].valid else value


def settle_hour(message: Message, spec: FieldSpec, value: str) -> str:
    """Morning or afternoon, for a time that does not say: by its bounds, its old value and the words around."""
    hour = int(value[:2]) % 12
    early, late = f"{hour:02}{value[2:]}", f"{hour + 12}{value[2:]}"
    if spec.type is FieldType.TIME:
        fitting = [each for each in (early, late) if fault_of(spec, each, message.context.now) is None]
        if len(fitting) == 1:
            return fitting[0]
    if hour == 0:
        return late
    old = message.context.values.get(spec.key) or message.context.held.get(spec.key, "")
    form = fold(f"{message.vocabulary.form.title} {spec.label} {spec.question}")
    evening, morning = WORDS.part_of_evening.within(message.text), WORDS.morning.within(message.text)
    if bool(evening) != bool(morning):
        return late if evening else early
    if ":" in old and abs(int(old[-5:-3]) - hour - 6) > 1:
        return late if int(old[-5:-3]) > hour + 6 and hour < 11 else early if hour > 5 else late
    if WORDS.morning.within(form):
        return early
    return late if hour < 7 or (hour < 10 and WORDS.evening.within(form)) else early


def _several(message: Message, spec: FieldSpec, mentions: list[Mention]) -> list[Change]:
    key, words = spec.key, _words(message, mentions)
    given = [each for each in mentions if each.stance is Stance.GIVEN]
    either = any(WORDS.either.whole(message.text[one.end : two.start]) for one, two in pairwise(given))
    if either and not any(WORDS.avoids.opens(fold(each.values[key])) for each in given):
        return [Undecided(key, words=words)]
    held = set(split_options(spec, message.context.values.get(key, "")))
    chosen = {each.values[key] for each in given}
    dropped = {each.values[key] for each in mentions if each.stance in (Stance.DENIED, Stance.OLD)} & held
    nothing = {option.value for option in spec.options if WORDS.none_option.whole(fold(option.value))}
    if not chosen and WORDS.all_but.within(message.text):
        others = {option.value for option in spec.options} - nothing - {each.values[key] for each in mentions}
        return [Set(key, join_options(spec, others), words=words)] if others else []
    if not chosen:
        return [Remove(key, join_options(spec, dropped), words=words)] if dropped else []
    chosen = chosen - nothing or chosen
    adds = WORDS.also.within(message.text) or dropped
    replaces = WORDS.only.within(message.text) or message.correcting or message.context.finished
    if held - nothing and not chosen & nothing and (adds or not replaces):
        if not dropped:
            return [Add(key, join_options(spec, chosen), words=words)]
        chosen |= held - dropped
    return [Set(key, join_options(spec, chosen), words=words)]
