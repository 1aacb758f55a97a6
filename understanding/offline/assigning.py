"""Which field each mention belongs to. Every pairing gets a score, and the best are taken first."""

from decimal import Decimal

from slots.bounds import fault_of
from slots.spec import NUMERIC, TEMPORAL, FieldType
from understanding.offline.lexicon import WORDS, content, is_han
from understanding.offline.message import Mention, Message, Mood, Stance
from understanding.offline.stance import FAIR, NUMBERS, alone, lead
from understanding.offline.vocabulary import Role, Traits

NAMED, COUNTED, REPLACES, NEARBY, ASKED, RECENT, EMPTY = 10, 9, 8, 4, 3, 1.5, 1


def assign(message: Message) -> dict[str, list[Mention]]:
    """The mentions for each field, in the message's order. One that fits no field well enough is left out."""
    scored = [
        (score, mention, key)
        for mention in message.mentions
        for key in mention.values
        if (score := _score(message, mention, message.vocabulary.fields[key])) is not None
    ]
    chosen: dict[Mention, str] = {}
    for score, mention, key in sorted(scored, key=lambda each: -each[0]):
        if mention in chosen:
            continue
        if (
            mention.role_weight < FAIR
            and key not in message.context.asked
            and any(_repeats(each, taken, mention, key) for each, taken in chosen.items())
        ):
            continue
        rivals = [(other, other_key) for other, same, other_key in scored if same is mention and other_key != key]
        free = [other for other, other_key in rivals if not _occupied(chosen, mention, other_key)]
        if _occupied(chosen, mention, key) and any(other > score - NEARBY for other in free):
            if not any(_alternatives(message, each, mention) for each in chosen if chosen[each] == key):
                continue
        elif score in free and _is_toss_up(message, mention, key):
            message.guessed = True
            chosen[mention] = ""
            continue
        chosen[mention] = key
    assigned: dict[str, list[Mention]] = {}
    for mention in message.mentions:
        if key := chosen.get(mention, ""):
            assigned.setdefault(key, []).append(mention)
    return assigned


def _occupied(chosen: dict[Mention, str], mention: Mention, key: str) -> bool:
    return mention.stance is Stance.GIVEN and any(
        taken == key and other.stance is Stance.GIVEN and (other.kind == "time") == (mention.kind == "time")
        for other, taken in chosen.items()
    )


def _repeats(earlier: Mention, taken: str, mention: Mention, key: str) -> bool:
    """Whether an option that the message gives to one field is only said again, and not for another."""
    return mention.kind == "option" and not mention.named and taken != key and earlier.values == mention.values


def _alternatives(message: Message, one: Mention, other: Mention) -> bool:
    first, second = sorted((one, other), key=lambda each: each.start)
    return WORDS.either.whole(message.text[first.end : second.start].strip(" ,"))


def _is_toss_up(message: Message, mention: Mention, key: str) -> bool:
    """Equal scores go by order only for what was asked, a first date, or as many values as fields."""
    if key in message.context.asked or (mention.kind in ("date", "time") and key not in message.context.values):
        return False
    return sum(other.values.keys() == mention.values.keys() for other in message.mentions) < 2


def _score(message: Message, mention: Mention, traits: Traits) -> float | None:
    context, key = message.context, traits.spec.key
    current, asked = context.values.get(key), key in context.asked
    if mention.named and key not in mention.named:
        return None
    if mention.stance in (Stance.OLD, Stance.DENIED):
        if mention.kind in NUMBERS and mention.stance is Stance.DENIED and message.words(mention).lower() == "one":
            return None  # "we don't need one"
        if _is_current(message, mention, key):
            return REPLACES
        return NAMED if mention.named else None if mention.kind in NUMBERS else ASKED * asked
    score: float = NAMED * bool(mention.named) + REPLACES * _replaces(message, mention, key)
    if mention.kind in NUMBERS:
        evidence = _number_evidence(message, mention, traits)
        if evidence is None or not (score or evidence):
            return None
        score += evidence
    if mention.role and traits.role:
        score += mention.role_weight if mention.role is traits.role else -mention.role_weight
    if len(mention.values) > 1:
        score += NEARBY * _own_words_nearby(message, mention, traits)
    if not _deliberate(message, mention, traits, score):
        return None
    if current is not None and (message.correcting or mention.stance is not Stance.GIVEN):
        score += EMPTY + RECENT * (key in context.last_set) + ASKED * (not context.asked or message.correcting) / 2
    elif current is None:
        score += EMPTY + ASKED * asked * (0.5 if message.correcting else 1)
    elif asked:
        score += ASKED
    if current == mention.values[key] and not asked:
        score += RECENT
    if mention.kind in ("date", "time") and traits.role is Role.ORIGIN and not mention.role:
        # "What about the 7th?" moves the start, and does not add an end.
        score += 0.25 + EMPTY * (current is not None and mention.clause.mood is not Mood.STATES)
    return score - 0.5 * (traits.spec.type in NUMERIC and _out_of_bounds(message, mention, traits))


def _out_of_bounds(message: Message, mention: Mention, traits: Traits) -> bool:
    return fault_of(traits.spec, mention.values[traits.spec.key], message.context.now) is not None


def _is_current(message: Message, mention: Mention, key: str) -> bool:
    value, current = mention.values[key], message.context.values.get(key, "")
    if mention.kind == "time" and mention.bare and value:
        return current.endswith((value, f"{(int(value[:2]) + 12) % 24:02}{value[2:]}"))
    return bool(value) and (value == current or (mention.kind not in NUMBERS and value in current))


def _replaces(message: Message, mention: Mention, key: str) -> bool:
    """Whether the message names the field's present value as the wrong one."""
    return any(
        other.stance in (Stance.OLD, Stance.DENIED)
        and key in other.values
        and (key in other.named or _is_current(message, other, key))
        and (not mention.unit or not mention.counted or key in mention.counted)
        for other in message.mentions
    )


def _number_evidence(message: Message, mention: Mention, traits: Traits) -> float | None:
    """A number belongs to no field without a reason. None if its unit rules the field out."""
    spec, context = traits.spec, message.context
    if spec.type in TEMPORAL:
        moved = WORDS.moves_in_time.within(mention.before) or (message.correcting and context.last_set == (spec.key,))
        return NEARBY if moved else 0
    priced = spec.type is FieldType.MONEY or bool(WORDS.price_field.within(f"{traits.name} {spec.unit}"))
    other = WORDS.other_quantity.within(mention.before)
    if other and not mention.named and other[0] not in f"{traits.name} {traits.question}":
        return None  # a salary is no answer to a question for another amount
    if spec.key in mention.counted:
        return COUNTED
    if mention.kind == "money":
        return COUNTED - 2 if priced else None
    if mention.counted and not mention.named:
        return None
    asked, plain = spec.key in context.asked, not mention.unit or WORDS.counter.whole(mention.unit)
    if traits.counts_people and mention.stance in (Stance.MORE, Stance.LESS) and mention.unit.startswith("个"):
        plain = not WORDS.measure.whole(mention.unit[1:])
    if not plain and not WORDS.everyday.whole(mention.unit):
        measured = WORDS.measure.whole(mention.unit) or WORDS.people.whole(mention.unit) or priced
        fits = not measured and (not spec.unit or asked) and mention.values[spec.key] != "1"
        counts_things = spec.type is FieldType.INTEGER and bool(WORDS.quantity_field.within(traits.name))
        if mention.named or (fits and counts_things) or (asked and not measured and alone(message, mention)):
            return 1
        return 1 if asked and not spec.unit and not priced and alone(message, mention) else None
    if traits.counts_people and WORDS.for_party.closes(mention.before):
        return NEARBY
    cue = set(content(mention.before)[-2:]) if not mention.unit and not content(mention.after) else set()
    if cue and cue <= traits.terms - message.vocabulary.task and (len(cue) > 1 or not is_han(mention.before)):
        return NEARBY
    if priced and not mention.unit and WORDS.spent.closes(mention.before):
        return NEARBY
    if mention.stance is not Stance.GIVEN:
        return 1 if spec.key in context.values and not (priced and mention.unit) else 0
    # 一个 and "one" are mostly just articles.
    spare = 0 if mention.values[spec.key] == "1" or len(message.mentions) > 1 else 6
    brief = message.leftover(mention.clause, without=message.mentions_in(mention.clause)) <= spare
    if priced and mention.unit:
        return 0
    if asked:
        return 1 if brief else 0
    if not alone(message, mention) or _out_of_bounds(message, mention, traits):
        return 0
    if spec.key in context.values:
        recent = message.correcting and spec.key in context.last_set
        return 0.5 if recent or (_only_number(message, traits) and (message.correcting or context.confirming)) else 0
    large = spec.type is FieldType.MONEY and Decimal(mention.values[spec.key]) >= 100
    return 0.5 if large and _only_number(message, traits) and not any(each.holds for each in message.pending) else 0


def _only_number(message: Message, traits: Traits) -> bool:
    return message.vocabulary.of_type(*NUMERIC) == [traits]


def _own_words_nearby(message: Message, mention: Mention, traits: Traits) -> bool:
    """Whether words that only this field's label or question has stand by the mention."""
    shared = [message.vocabulary.fields[key].terms for key in mention.values if key != traits.spec.key]
    own = traits.terms.difference(message.vocabulary.task, *shared)
    last = mention is message.mentions_in(mention.clause)[-1]
    return not mention.role and bool(own.intersection(content(f"{mention.before} {mention.after * last}")))


def _deliberate(message: Message, mention: Mention, traits: Traits, score: float) -> bool:
    """To overwrite, or to pass over a pending text field, a mention needs more than to be there."""
    key, clause = traits.spec.key, mention.clause
    current = message.context.values.get(key)
    if mention.named or key in message.context.asked or mention.kind in ("phone", "email") or alone(message, mention):
        return True
    if mention.stance is not Stance.GIVEN:
        return True
    if message.context.finished and not message.correcting:  # 期待我的金卡 opens no new ticket
        before = lead(message, mention)
        return bool(WORDS.wish.within(before) or WORDS.another.within(before)) or clause.mood is not Mood.STATES
    if traits.spec.type is FieldType.MULTICHOICE and not any(each.holds for each in message.pending):
        return True
    today = not message.vocabulary.sought and WORDS.today.whole(message.words(mention).lower())
    writing = mention.kind == "option" and any(each.holds for each in message.pending)
    if current in (None, mention.values[key]) and not today and not writing:
        return True
    if today or writing:
        return bool(WORDS.wish.within(clause.text)) and (current is None or message.correcting)
    cued = WORDS.wish.within(lead(message, mention)) or WORDS.accepted.opens(mention.after)
    cued = cued or WORDS.after_all.opens(mention.after)
    return (
        bool(cued) or score >= NEARBY or message.correcting or clause.mood is not Mood.STATES or mention.kind == "time"
    )
