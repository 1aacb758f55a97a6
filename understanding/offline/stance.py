"""What the words around a mention say of it: wanted, denied, replaced, added, or only talked about."""

from itertools import pairwise

from slots.spec import NO, YES, FieldType
from understanding.offline.lexicon import REACH, WORDS, content
from understanding.offline.message import Mention, Message, Mood, Stance
from understanding.offline.vocabulary import Role

NUMBERS = ("number", "money")
FIRM, FAIR, FAINT = 6, 4, 2  # how much a role's evidence weighs


def judge_mentions(message: Message) -> None:
    """Gives each mention its stance, role and labels, and drops those that answer nothing."""
    message.mentions = [each for each in message.mentions if not each.clause.spent and "\0" not in message.unread(each)]
    for mention in message.mentions:
        _surround(message, mention)
    message.mentions = [each for each in message.mentions if not each.weak or _supported(message, each)]
    for mention in message.mentions:
        _surround(message, mention)
        mention.stance = _stance(message, mention)
        mention.role, mention.role_weight = _role(message, mention)
    for first, second in pairwise(message.mentions):
        _relate(message, first, second)
    for mention in message.mentions:
        if mention.kind == "boolean" and mention.stance is Stance.DENIED:
            mention.values = {key: NO if value == YES else YES for key, value in mention.values.items()}
            mention.stance = Stance.GIVEN
    message.mentions = [each for each in message.mentions if _answers(message, each)]


def lead(message: Message, mention: Mention) -> str:
    """The clause up to the mention."""
    return message.text[max(mention.clause.start, mention.start - 2 * REACH) : mention.start]


def alone(message: Message, mention: Mention) -> bool:
    """Whether the mention's clause says nothing but values."""
    return message.leftover(mention.clause, without=message.mentions_in(mention.clause)) == 0


def _surround(message: Message, mention: Mention) -> None:
    others = [each for each in message.mentions_in(mention.clause) if not each.weak]
    start = max([mention.clause.start, mention.start - REACH, *(e.end for e in others if e.end <= mention.start)])
    end = min([mention.clause.end, mention.end + REACH, *(e.start for e in others if e.start >= mention.end)])
    mention.before, mention.after = message.text[start : mention.start], message.text[mention.end : end]
    named: set[str] = set()
    for label in message.labels_in(mention.clause):
        gap = message.text[label.end : mention.start]
        precedes = start <= label.start and label.end <= mention.start
        if precedes and (WORDS.link.whole(gap) or WORDS.changes_to.whole(gap) or not content(gap)):
            named = set(label.keys) & set(mention.values) or named
        elif mention.end <= label.start and message.text[mention.end : label.start].strip() in ("", "的"):
            named = named or (set(label.keys) & set(mention.values) if label.end >= end - 2 else set())
    mention.named = frozenset(named)


def _supported(message: Message, mention: Mention) -> bool:
    """A weak option needs its label, its question or a sign such as 蓝色 or "the big one"."""
    fields = [message.vocabulary.fields[key] for key in mention.values]
    shade = (
        WORDS.shade.opens(mention.after) if not message.text[mention.start : mention.end] in "一二三四五六" else None
    )
    if any(each.spec.type is FieldType.MULTICHOICE for each in fields) and WORDS.avoids.within(mention.clause.text):
        return all(WORDS.avoids.opens(value.lower()) for value in mention.values.values())
    if shade:
        message.claim(mention.end, mention.end + shade.end())
    asked = any(each in message.pending for each in fields)
    if mention.named or asked or message.correcting:
        return alone(message, mention) or bool(mention.named and not mention.after) or bool(shade and asked)
    return bool(shade) and not any(key in message.context.values for key in mention.values)


def _stance(message: Message, mention: Mention) -> Stance:
    before, after, rest = mention.before, mention.after, message.text[mention.end : mention.clause.end][:REACH]
    if WORDS.replaced_before.closes(before) or WORDS.replaced_after.opens(after):
        # 首卡改成否 names a boolean, and then gives it its value.
        return Stance.DENIED if mention.kind == "boolean" and WORDS.denies.within(after) else Stance.OLD
    if mention.kind in NUMBERS:
        if WORDS.less_before.closes(before) or WORDS.less_after.opens(after):
            return Stance.LESS
        if WORDS.more_before.closes(before) or WORDS.more_after.opens(after):
            return Stance.MORE
    if mention.weak and any(WORDS.avoids.opens(value.lower()) for value in mention.values.values()):
        return Stance.GIVEN  # the negation is the option's own, as in 不吃辣和海鲜
    listed = mention.kind == "boolean" or any(
        message.vocabulary.fields[key].spec.type is FieldType.MULTICHOICE for key in mention.values
    )
    denied = WORDS.negation.closes(before) or (listed and WORDS.lacks.closes(before)) or WORDS.rejected.opens(rest)
    return Stance.DENIED if denied else Stance.GIVEN


def role_of(before: str, after: str) -> tuple[Role | None, int]:
    """The role that the words next to a value give it."""
    if WORDS.origin_before.closes(before) and not WORDS.goal_verb.within(before):
        return Role.ORIGIN, FIRM
    if WORDS.origin_after.opens(after):
        return Role.ORIGIN, FIRM
    if WORDS.goal_before.closes(before) and not WORDS.changes_to.closes(before):
        return Role.GOAL, FIRM
    if WORDS.goal_after.opens(after):
        return Role.GOAL, FIRM
    return (Role.ORIGIN, FAINT) if WORDS.origin_hint.closes(before) else (None, 0)


def _role(message: Message, mention: Mention) -> tuple[Role | None, int]:
    if not any(message.vocabulary.fields[key].role for key in mention.values):
        return None, 0
    timed = mention.kind in ("date", "time")
    # What follows a time is read across other values: 三点前到达剑桥.
    role, weight = role_of(mention.before, message.text[mention.end : mention.clause.end][:REACH])
    verbs = [(match.end(), Role.ORIGIN) for match in WORDS.origin_verb.each(lead(message, mention))]
    verbs += [(match.end(), Role.GOAL) for match in WORDS.goal_verb.each(lead(message, mention))]
    if verbs and (role is None or (timed and WORDS.deadline.closes(mention.before))):
        if mention.kind == "option" and mention.before.endswith(" for "):
            return Role.GOAL, FAIR
        return max(verbs, key=lambda verb: verb[0])[1], FAIR
    return role, weight


def _relate(message: Message, first: Mention, second: Mention) -> None:
    if first.clause is not second.clause or not set(first.values) & set(second.values):
        return
    between = message.text[first.end : second.start]
    if WORDS.both.whole(between) or WORDS.either.whole(between):
        if first.stance is Stance.DENIED or second.stance is Stance.DENIED:
            first.stance = second.stance = Stance.DENIED
        second.named = second.named or first.named
        if not first.before.endswith("between "):
            return
    if WORDS.through.whole(between):
        replaces = WORDS.changes_to.closes(lead(message, second)) and not first.before.endswith("from ")
        if replaces and set(first.values.values()) & set(message.context.values.values()):
            first.stance = Stance.OLD
        else:
            (first.role, first.role_weight), (second.role, second.role_weight) = (Role.ORIGIN, FIRM), (Role.GOAL, FIRM)


def _answers(message: Message, mention: Mention) -> bool:
    clause = mention.clause
    if clause.mood is Mood.INQUIRES:
        return bool(WORDS.proposes.opens(mention.after)) and alone(message, mention)
    if clause.mood is not Mood.STATES and _asked_about(message, mention):
        return False
    return mention.stance is not Stance.GIVEN or not _remarked_on(message, mention)


def _asked_about(message: Message, mention: Mention) -> bool:
    """金卡有年费吗 asks about an option, and 周五有票吗 for one."""
    before, clause = lead(message, mention), mention.clause
    if mention.kind == "boolean":
        if WORDS.about_it.within(before) and not WORDS.wish.within(before):
            return True
        return clause.mood is Mood.SEEKS and not (
            WORDS.qualifies.within(before) or WORDS.qualifies.within(mention.after)
        )
    if mention.kind != "option" or not (verb := WORDS.predicate.opens(message.text[mention.end : clause.end])):
        return False
    rest = message.text[mention.end + verb.end() : clause.end]
    if not content(rest):
        return False
    names_more = any(each.start > mention.start for each in message.mentions_in(clause))
    return clause.mood is not Mood.SEEKS or not (names_more or WORDS.on_offer.within(rest))


def _remarked_on(message: Message, mention: Mention) -> bool:
    """红柜空着 and "my friend has the gold one" talk about an option and do not choose it."""
    before, after = lead(message, mention), message.text[mention.end : mention.clause.end][:REACH]
    if mention.kind != "boolean" and (heard := WORDS.hearsay.within(before)):
        return not (WORDS.wish.within(before[heard.end() :]) or mention.named or _recounts(message, mention))
    if mention.kind not in ("option", "boolean") or mention.named - {*mention.values} or WORDS.accepted.opens(after):
        return False
    if WORDS.wish.within(before) or len(content(before)) > 1 or not WORDS.remark.opens(after):
        return False
    # On a form for faults, "the printer is very slow" does say which device.
    return not (message.vocabulary.takes_faults and not set(mention.values) & set(message.context.values))


def _recounts(message: Message, mention: Mention) -> bool:
    """A date or an amount from the past is still an answer to the question that asked for it."""
    return mention.kind != "option" and any(key in message.context.asked for key in mention.values)
