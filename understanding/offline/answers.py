"""From the spans that each field was given to the changes that they propose."""

from collections.abc import Iterator
from itertools import pairwise

from slots.spec import NUMERIC, FieldSpec, FieldType, Op, join_options, split_options
from slots.text import fold
from understanding.changes import Add, Change, Clear, Invalid, Remove, Set, Undecided
from understanding.offline.lexicon import WORDS
from understanding.offline.message import Claim, Message, Pair, Stance, claim
from understanding.offline.moments import settled
from understanding.offline.trimming import joined
from understanding.offline.vocabulary import Holds, Role, Traits


def answers(message: Message, pairs: list[Pair]) -> Iterator[Claim]:
    """Fields come in the form's order, so that an end is read after its start."""
    known = dict(message.context.values)
    for key, traits in message.vocabulary.fields.items():
        if not (own := [pair for pair in pairs if pair.key == key]):
            continue
        words = message.words(own[0].span, own[-1].span)
        if traits.spec.type is FieldType.MULTICHOICE:
            changes = _several(message, traits.spec, own, words)
        else:
            changes = _single(message, traits, own, words, known)
        known |= {each.field: each.value for each in changes if isinstance(each, Set)}
        way = traits.spec.ask_if if traits.spec.type in (FieldType.PHONE, FieldType.EMAIL) else None
        if way and way.op is Op.EQ and way.field in set(message.context.asked) - {each.key for each in pairs}:
            changes.append(Set(way.field, way.values[0], words=words))  # a phone number also picks "by phone"
        several = traits.holds or traits.spec.type is FieldType.MULTICHOICE
        torn = not several and len({each.value for each in own}) > len({each.span.kind for each in own})
        thin = any((each.span.weak or each.span.kind == "text") and not each.span.named for each in own)
        yield claim(own[0].span, *changes, answer=True, guess=torn or (thin and traits not in message.pending))
        yield from (claim(each.span, answer=True) for each in own[1:])


def _single(message: Message, traits: Traits, pairs: list[Pair], words: str, known: dict[str, str]) -> list[Change]:
    key, current, numeric = traits.key, message.context.values.get(traits.key), traits.spec.type in NUMERIC
    given = [each for each in pairs if each.span.stance is Stance.GIVEN]
    shifts = [each for each in pairs if each.span.stance in (Stance.MORE, Stance.LESS)]
    if shifts and not given:
        if not (numeric or traits.holds) or (current is None and shifts[0].span.stance is Stance.MORE):
            return [Set(key, shifts[0].value, words=words)]
        return [(Add if each.span.stance is Stance.MORE else Remove)(key, each.value, words=words) for each in shifts]
    if not given:
        if current is None or not any(each.span.stance is Stance.DENIED and each.value == current for each in pairs):
            return []
        return [Clear(key, words=words) if numeric else Remove(key, current, words=words)]
    if traits.holds:
        value = joined([each.value for each in given])
        either = traits.holds is not Holds.ACCOUNT and WORDS.either.within(fold(value)[2:-1].replace("/", ""))
        return [Undecided(key, words=words) if either else Set(key, value, words=words)]
    times = [each for each in given if ":" in each.value and each.span.kind != "option"]
    picked = [_pick(message, traits, half) for half in ([each for each in given if each not in times], times) if half]
    if None in picked:
        among = tuple(dict.fromkeys(each.value for each in given if each.span.kind == "option"))
        return [Undecided(key, among, words=words)]
    values = [settled(message, traits, each, known) for each in picked if each]
    return [Set(key, " ".join(values), words=words) if all(values) else Invalid(key, words=words)]


def _pick(message: Message, traits: Traits, given: list[Pair]) -> Pair | None:
    """The one of a field's values that is meant, or None for "A or B"."""
    if len({each.value for each in given}) == 1:
        return given[0]
    best = max(each.score for each in given)
    kept = [given[0]]
    for first, second in pairwise(given):
        one, other = first.span, second.span
        between = message.text[one.end : other.start].strip(" ,")
        if one.role is Role.ORIGIN and other.role is Role.GOAL and traits.spec.type not in NUMERIC:
            return second if traits.role is Role.GOAL else first
        if WORDS.correcting.within(between) or WORDS.apology.within(between) or WORDS.no.within(between):
            kept = [second]
            continue
        joined = WORDS.either.closes(between) or WORDS.either.opens(between) or WORDS.both.whole(between)
        settles = one.clause is not other.clause and between.endswith("还是") and not other.clause.marked
        torn = WORDS.through.whole(between) or WORDS.either_way.within(message.text[one.end : other.clause.end])
        equals = min(first.score, second.score) > best - 1.25
        dates = one.clause is other.clause and one.kind == "date" and not message.correcting
        if torn or (joined and not settles) or (equals and (dates or not between)):
            return None
        kept.append(second)
    fresh = [each for each in kept if each.value != message.context.values.get(traits.key)] or kept
    return max(reversed(fresh), key=lambda each: round(each.score / 1.25))


def _several(message: Message, spec: FieldSpec, pairs: list[Pair], words: str) -> list[Change]:
    key, given = spec.key, [each for each in pairs if each.span.stance is Stance.GIVEN]
    either = any(WORDS.either.whole(message.text[one.span.end : two.span.start]) for one, two in pairwise(given))
    if either and not any(WORDS.negative_option.within(fold(each.value)) for each in given):
        return [Undecided(key, tuple(each.value for each in given), words=words)]
    held, chosen = set(split_options(spec, message.context.values.get(key, ""))), {each.value for each in given}
    dropped = {each.value for each in pairs if each.span.stance in (Stance.DENIED, Stance.OLD)} & held
    nothing = {option.value for option in spec.options if WORDS.none_option.whole(fold(option.value))}
    if not chosen and WORDS.all_but.within(message.text):
        others = {option.value for option in spec.options} - nothing - {each.value for each in pairs}
        open_to_all = spec.offered == spec.options  # or it would copy a whole roster into the ticket
        return [Set(key, join_options(spec, others), words=words)] if others and open_to_all else []
    if not chosen:
        return [Remove(key, join_options(spec, dropped), words=words)] if dropped else []
    chosen = chosen - nothing or chosen
    replaces = WORDS.only.within(message.text) or message.correcting or message.context.finished
    if held - nothing and not chosen & nothing and (dropped or WORDS.also.within(message.text) or not replaces):
        if not dropped:
            return [Add(key, join_options(spec, chosen), words=words)]
        chosen |= held - dropped
    return [Set(key, join_options(spec, chosen), words=words)]
