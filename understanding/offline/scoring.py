"""How much speaks for an option, a number, a date or a contact as the value of each field."""

import re
from collections.abc import Iterator
from decimal import Decimal

from slots.bounds import fault_of
from slots.spec import NUMERIC, TEMPORAL, FieldType
from understanding.offline.clauses import Mood
from understanding.offline.lexicon import WORDS, content, is_han
from understanding.offline.message import NUMBERS, Message, Pair, Span, Stance
from understanding.offline.stance import FIRM
from understanding.offline.vocabulary import Holds, Role, Traits

# What each sign is worth. FITS is for being a value of the field at all, and outweighs a role that speaks against it.
NAMED, COUNTED, REPLACES, FITS, NEARBY, ASKED, RECENT, EMPTY = 10, 9, 8, 8, 4, 3, 1.5, 1


def score_values(message: Message) -> Iterator[Pair]:
    for span in message.spans:
        scores = {key: _score(message, span, message.vocabulary.fields[key]) for key in span.values}
        pairs = [Pair(span, key, FITS + score) for key, score in scores.items() if score is not None]
        if not _is_toss_up(message, span, pairs):
            yield from pairs


def _is_toss_up(message: Message, span: Span, pairs: list[Pair]) -> bool:
    """Equal scores go by order only for what was asked, a first date or time, or as many values as fields."""
    best = [each.key for each in pairs if each.score == max(other.score for other in pairs)]
    if len(best) < 2 or best[0] in message.context.asked:
        return False
    first = message.vocabulary.fields[best[0]].spec.type in TEMPORAL and best[0] not in message.context.values
    return not first and sum(other.values.keys() == span.values.keys() for other in message.spans) < 2


def _score(message: Message, span: Span, traits: Traits) -> float | None:
    context, key = message.context, traits.key
    current, asked = context.values.get(key), key in context.asked
    if span.named and key not in span.named:
        return None
    if span.stance in (Stance.OLD, Stance.DENIED):
        if _is_current(message, span, key) and span.said != "one":  # "we don't need one"
            return REPLACES
        return NAMED if span.named else None if span.kind in NUMBERS else ASKED * asked
    score: float = NAMED * bool(span.named) + REPLACES * _replaces(message, span, key) - RECENT * span.weak
    if span.kind in NUMBERS:
        evidence = _number_evidence(message, span, traits)
        if evidence is None or not (score or evidence):
            return None
        score += evidence
    if span.role and traits.role:
        score += span.role_weight if span.role is traits.role else -span.role_weight
    if len(span.values) > 1:
        score += NEARBY * _own_words_nearby(message, span, traits)
    if not _deliberate(message, span, traits, score):
        return None
    if current is None:
        score += EMPTY + ASKED * asked * (0.5 if message.correcting else 1)
    elif message.correcting or span.stance is not Stance.GIVEN:
        score += EMPTY + RECENT * (key in context.last_set) + ASKED * (not context.asked or message.correcting) / 2
    else:
        score += ASKED if asked else RECENT * (current == span.values[key])
    if span.kind in ("date", "time") and traits.role is Role.ORIGIN and not span.role:
        # "What about the 7th?" moves the start, and does not add an end.
        score += 0.25 + EMPTY * (current is not None and span.clause.mood is not Mood.STATES)
    return score - 0.5 * _out_of_bounds(message, span, traits)


def _out_of_bounds(message: Message, span: Span, traits: Traits) -> bool:
    return traits.spec.type in NUMERIC and bool(fault_of(traits.spec, span.values[traits.key], message.context.now))


def _is_current(message: Message, span: Span, key: str) -> bool:
    value, current = span.values[key], message.context.values.get(key, "")
    if span.kind == "time" and span.found and span.found.bare and value:
        return current.endswith((value, f"{(int(value[:2]) + 12) % 24:02}{value[2:]}"))
    return bool(value) and (value == current or (span.kind not in NUMBERS and value in current))


def _replaces(message: Message, span: Span, key: str) -> bool:
    """Whether the message names the field's present value as the wrong one."""
    wrong = [each for each in message.spans if each.stance in (Stance.OLD, Stance.DENIED) and key in each.values]
    fits = not span.unit or not span.counted or key in span.counted
    return fits and any(key in each.named or _is_current(message, each, key) for each in wrong)


def _number_evidence(message: Message, span: Span, traits: Traits) -> float | None:
    """A number belongs to no field without a reason. None if its unit rules the field out."""
    spec, context = traits.spec, message.context
    if spec.type in TEMPORAL:
        if "-" in span.values[spec.key]:
            return ASKED * (message.opening and not WORDS.spent.closes(span.before))
        ends = [each for each in message.spans_in(span.clause) if each.role_weight > FIRM and spec.key in each.values]
        if span in ends and len(ends) == 2 and any(each.kind == "date" for each in message.spans_in(span.clause)):
            return NEARBY  # "Friday 2-4"
        moved = WORDS.moves_in_time.within(span.before) or (message.correcting and context.last_set == (spec.key,))
        replies = context.asked == (spec.key,) and message.alone(span)
        return NEARBY * bool(moved or replies) * (not content(span.after) or span.after.strip() == "ish")
    priced = spec.type is FieldType.MONEY or bool(WORDS.price_field.within(f"{traits.name} {spec.unit}"))
    other = WORDS.other_quantity.within(span.before)
    if other and not span.named and other[0] not in traits.wording:
        return None  # what is left, or what was earned, is no answer to a question for another amount
    if spec.key in span.counted:
        return COUNTED
    if span.kind == "money":
        return COUNTED - 2 if priced else None
    if span.counted and not span.named:
        return None
    if spec.type is FieldType.MONEY and span.measures:
        return None
    quantity = spec.type is FieldType.INTEGER and WORDS.quantity_field.within(traits.name) and not traits.counts_people
    if quantity and span.unit and message.opening and not WORDS.measure.whole(span.unit.removeprefix("个")):
        article = span.values[spec.key] == "1" and not message.vocabulary.holding(Holds.THING)
        return None if article or WORDS.people.whole(span.unit) else 1 - (span.values[spec.key] == "1") / 2
    if span.unit and not WORDS.counter.whole(span.unit) and (is_han(span.unit) or not WORDS.everyday.whole(span.unit)):
        return _evidence_of_a_noun(message, span, traits, priced=priced)
    cue = set(content(span.before)[-2:]) if not span.unit and not content(span.after) else set()
    echoes = cue and cue <= traits.terms - message.vocabulary.task and (len(cue) > 1 or not is_han(span.before))
    party = traits.counts_people and WORDS.for_party.closes(span.before)
    if echoes or party or (priced and not span.unit and WORDS.spent.closes(span.before)):
        return NEARBY
    return 0 if priced and span.unit else _evidence_of_the_moment(message, span, traits)


def _evidence_of_a_noun(message: Message, span: Span, traits: Traits, *, priced: bool) -> float | None:
    """For a number that counts something which the field does not name."""
    spec, asked = traits.spec, traits in message.pending
    measured = priced or WORDS.measure.whole(span.unit.removeprefix("个")) or WORDS.people.whole(span.unit)
    if traits.counts_people and not measured and span.stance in (Stance.MORE, Stance.LESS) and span.unit[0] == "个":
        return 1
    things = spec.type is FieldType.INTEGER and WORDS.quantity_field.within(traits.name)
    counts = things and not measured and (not spec.unit or asked or WORDS.counter.whole(spec.unit))
    replies = asked and not priced and (not measured or not spec.unit) and message.alone(span)
    party = traits.counts_people and not measured and WORDS.for_party.closes(span.before) and not is_han(span.unit)
    return 1 if span.named or replies or party or (counts and span.values[spec.key] != "1") else None


def _evidence_of_the_moment(message: Message, span: Span, traits: Traits) -> float:
    """For a number without a label or a unit, which only the state of the conversation can place."""
    key, context = traits.key, message.context
    if span.stance is not Stance.GIVEN:
        return key in context.values
    if key in context.asked:
        spare = 0 if span.values[key] == "1" or len(message.spans) > 1 else 6  # 一个 and "one" are mostly articles
        return message.leftover(span.clause, without=message.spans_in(span.clause)) <= spare
    if traits.spec.type not in NUMERIC or _out_of_bounds(message, span, traits):
        return 0
    only = message.vocabulary.of_type(*NUMERIC) == [traits]
    if key in context.values:
        recent = message.correcting and key in context.last_set
        return 0.5 * ((recent or (only and (message.correcting or context.confirming))) and message.alone(span))
    size, writing = Decimal(span.values[key]), message.writing
    if writing or WORDS.code_before.closes(span.before) or not (message.opening or (only and message.alone(span))):
        return 0
    listed = span.clause.text.strip("()") == span.said and len(message.clauses) > 2
    if traits.counts_people:
        told = any(each.counted for each in message.spans)
        bare = not is_han(message.text) or (span.unit == "个" and span.rest[:1] in " ")  # 我们来六个
        return 0.5 * (only and size > 1 and message.opening and not told and bare)
    if traits.spec.type is not FieldType.MONEY:  # an item of a list, or "I'm 17"
        return 0.5 * (only and bool(WORDS.self_named.closes(span.before) or listed))
    ends = span.after[:1] == " " if is_han(span.after) else not content(span.after)
    ends = ends or bool(re.search(r"\.\d\d$", span.said))
    least = 10 if message.starts or len(message.spans) > 1 else 100
    return 0.5 * (message.vocabulary.of_type(FieldType.MONEY) == [traits] and ends and least <= size < 1_000_000)


def _own_words_nearby(message: Message, span: Span, traits: Traits) -> bool:
    """Whether words that only this field's label or question has stand by the span."""
    shared = [message.vocabulary.fields[key].terms for key in span.values if key != traits.key]
    own = traits.terms.difference(message.vocabulary.task, *shared)
    last = span is message.spans_in(span.clause)[-1]
    return not span.role and bool(own.intersection(content(f"{span.before} {span.after * last}")))


def _deliberate(message: Message, span: Span, traits: Traits, score: float) -> bool:
    """To overwrite, to end a period or to pass over a pending text field, a span needs more than to be there."""
    context, clause, current = message.context, span.clause, message.context.values.get(traits.key)
    if span.kind == "time" and traits.role is Role.ORIGIN and WORDS.ends_at.closes(span.lead):
        return False
    if span.named or traits in message.pending or span.kind in ("phone", "email") or span.stance is not Stance.GIVEN:
        return True
    ends = any(traits is end and start.key not in context.values for start, end in message.vocabulary.periods)
    if ends and span.kind == "date" and score <= 0:
        return False
    if message.alone(span):
        return True
    asks, wishes = clause.mood is not Mood.STATES, WORDS.wish.within(span.lead)
    if context.finished and not message.correcting:  # 期待我的金卡 opens no new ticket
        complains = message.vocabulary.takes_faults and any(e.within(span.after) for e in (WORDS.trouble, WORDS.wish))
        return bool(asks or wishes or complains or WORDS.another.within(span.lead))
    writing = span.kind == "option" and message.writing and not message.opening
    if traits.spec.type is FieldType.MULTICHOICE and not writing:
        return True
    in_passing = WORDS.today.whole(span.said) and not message.vocabulary.sought
    if (in_passing and not (message.opening and len(message.spans) > 1)) or writing:
        return bool(WORDS.wish.within(clause.text)) and (current is None or message.correcting)
    cued = wishes or WORDS.accepted.opens(span.after) or WORDS.after_all.opens(span.after)
    same = current in (None, span.values[traits.key])
    return bool(same or cued or asks or score >= NEARBY or message.correcting or span.kind == "time")
