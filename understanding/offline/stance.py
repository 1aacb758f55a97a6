"""What the words around a mention say of it: wanted, denied, replaced, added, or only talked about."""

from itertools import pairwise

from slots.spec import NO, YES, FieldType
from slots.text import fold
from understanding.offline.lexicon import REACH, WORDS, content, is_han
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
    remarks = {each.clause for each in message.mentions if each.kind == "option" and _is_remark(message, each)}
    message.mentions = [
        each
        for each in message.mentions
        if _answers(message, each) and not (each.kind == "date" and each.clause in remarks)
    ]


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
        changed = message.correcting and mention.kind in ("date", "time") and gap.strip() in ("to", "to the")
        linked = label.whole or changed or WORDS.text_link.whole(gap)
        if not linked and _is_role(message.text[label.start : label.end]):
            continue
        # A few words may stand between a whole label and its number: 额度给我开到三万.
        slack = 2 if label.whole and mention.kind in NUMBERS and not mention.unit and is_han(gap) else 0
        if precedes and (WORDS.link.whole(gap) or WORDS.changes_to.whole(gap) or len(content(gap)) <= slack):
            named = set(label.keys) & set(mention.values) or named
        elif mention.end <= label.start and message.text[mention.end : label.start].strip() in ("", "的"):
            named = named or (
                set(label.keys) & set(mention.values) if label.end >= end - 2 and end == mention.clause.end else set()
            )
    mention.named = frozenset(named or _named_earlier(message, mention))


def _is_role(word: str) -> bool:
    return WORDS.origin_field.whole(word) or WORDS.goal_field.whole(word)


def _named_earlier(message: Message, mention: Mention) -> set[str]:
    """In 日期写错了，是周五 and "as for the budget, 80", the label has a clause of its own."""
    number = message.clauses.index(mention.clause)
    if not number or message.mentions_in(previous := message.clauses[number - 1]) or previous.spent:
        return set()
    labels = message.labels_in(previous)
    leads = len(labels) == 1 and mention is message.mentions_in(mention.clause)[0]
    about = leads and (WORDS.amend.within(previous.text) or not message.leftover(previous))
    return set(labels[0].keys) & set(mention.values) if about and (labels[0].whole or message.correcting) else set()


def _supported(message: Message, mention: Mention) -> bool:
    """A weak option needs its label, its question or a sign such as 蓝色 or "the big one"."""
    fields = [message.vocabulary.fields[key] for key in mention.values]
    shade = None if WORDS.numeral.whole(message.text[mention.start : mention.end]) else WORDS.shade.opens(mention.after)
    dietary = WORDS.avoids.within(mention.clause.text) or WORDS.tolerates.opens(mention.after)
    if dietary and _is_listed(message, mention):
        return all(WORDS.avoids.opens(value.lower()) for value in mention.values.values())
    if shade:
        message.claim(mention.end, mention.end + shade.end())
    said = message.text[mention.start : mention.end]
    if said == mention.clause.text and any(said == fold(value) for value in mention.values.values()):
        listed = len(message.clauses) > 1 and not said.isdigit() and not WORDS.no.whole(said)
        if listed and not WORDS.yes.whole(said) and not WORDS.none.whole(said):
            return True
    if not is_han(said) and any(
        label.start == mention.end + 1 and set(label.keys) & set(mention.values) for label in message.labels
    ):
        return True
    asked = any(each in message.pending for each in fields)
    if mention.named or asked or message.correcting:
        return (
            alone(message, mention)
            or (asked and is_han(said[1:]) and not WORDS.commonplace.whole(said) and not mention.after)
            or bool(mention.named and not mention.after)
            or bool(shade and (asked or mention.named))
        )
    return (
        bool(shade)
        and (len(said) == 1 or not is_han(said) or alone(message, mention))
        and not any(key in message.context.values for key in mention.values)
    )


def _stance(message: Message, mention: Mention) -> Stance:
    before, after, rest = mention.before, mention.after, message.text[mention.end : mention.clause.end][:REACH]
    restores = WORDS.goes_back_to.within(before) and mention is message.mentions[-1]
    if (WORDS.replaced_before.closes(before) and not restores) or WORDS.replaced_after.opens(after):
        # 首卡改成否 names a boolean, and then gives it its value.
        return Stance.DENIED if mention.kind == "boolean" and WORDS.denies.within(after) else Stance.OLD
    if mention.kind in NUMBERS and not WORDS.me_and.closes(before):
        after = message.text[mention.start : mention.end].partition(" ")[2] + after if mention.counted else after
        if WORDS.less_before.closes(before) or WORDS.less_after.opens(after):
            return Stance.LESS
        if WORDS.more_before.closes(before) or WORDS.more_after.opens(after):
            return Stance.MORE
    if mention.weak and any(WORDS.avoids.opens(value.lower()) for value in mention.values.values()):
        # The negation is the option's own, as in 不吃辣和海鲜.
        return Stance.DENIED if WORDS.tolerates.opens(after) else Stance.GIVEN
    listed = mention.kind == "boolean" or _is_listed(message, mention)
    for label in message.labels_in(mention.clause):  # 假别 holds no negation
        before = before.replace(message.text[label.start : label.end], " " if label.whole else "")
    if mention.kind == "boolean" and is_han(before) and (bare := WORDS.boolean_frame.without(before).replace(" ", "")):
        before = bare if bare.endswith(("不", "没", "不用")) else before  # 不需要有免费停车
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
    if timed and message.vocabulary.stay:
        beside = mention.after if is_han(mention.clause.text) else mention.before
        if bool(coming := WORDS.comes_in.within(beside)) != bool(WORDS.goes_out.within(beside)):
            return Role.ORIGIN if coming else Role.GOAL, FIRM
    # What follows a time is read across other values: 三点前到达剑桥.
    role, weight = role_of(mention.before, message.text[mention.end : mention.clause.end][:REACH])
    verbs = [(match.end(), Role.ORIGIN) for match in WORDS.origin_verb.each(lead(message, mention))]
    verbs += [(match.end(), Role.GOAL) for match in WORDS.goal_verb.each(lead(message, mention))]
    if timed and WORDS.goal_after.opens(mention.after) and WORDS.goal_verb.within(mention.after):
        role, weight, verbs = Role.GOAL, FIRM, []
    if timed and (owner := _owner_of_verb(message, mention)):
        return owner, FIRM
    if verbs and (role is None or (timed and WORDS.deadline.closes(mention.before))):
        if mention.kind == "option" and mention.before.endswith(" for "):
            return Role.GOAL, FAIR
        return max(verbs, key=lambda verb: verb[0])[1], FAIR
    return role, weight


def _owner_of_verb(message: Message, mention: Mention) -> Role | None:
    """A form's own questions outrank general usage: at a hotel, "arrive" is the start and "leave" the end."""
    verb = (content(mention.before)[-1:] or [""])[0]
    fields = [message.vocabulary.fields[key] for key in mention.values]
    owners = [each for each in fields if verb in each.terms]
    moves = WORDS.origin_verb.within(mention.before) or WORDS.goal_verb.within(mention.before)
    return (
        owners[0].role
        if len(owners) == 1 and moves and not is_han(verb) and " to " not in mention.before[-8:]
        else None
    )


def _relate(message: Message, first: Mention, second: Mention) -> None:
    if first.clause is not second.clause:
        return
    between = message.text[first.end : second.start]
    if not set(first.values) & set(second.values):
        joined = WORDS.either.whole(WORDS.boolean_frame.without(between)) or (
            is_han(between) and WORDS.both.whole(between)
        )
        if joined and first.kind == second.kind == "boolean" and first.stance is Stance.DENIED:
            second.stance = Stance.DENIED  # "no wifi or parking"
        return
    if WORDS.both.whole(between) or WORDS.either.whole(between):
        if first.stance is Stance.DENIED or second.stance is Stance.DENIED:
            first.stance = second.stance = Stance.DENIED
        second.named = second.named or first.named
        days = first.kind == "date" and len(first.values) > 1 and not WORDS.either.whole(between)
        if not days and not first.before.endswith("between "):
            return
    if WORDS.through.whole(between):
        replaces = WORDS.changes_to.closes(lead(message, second)) and not first.before.endswith("from ")
        if replaces and set(first.values.values()) & set(message.context.values.values()):
            first.stance = Stance.OLD
        else:
            (first.role, first.role_weight), (second.role, second.role_weight) = (Role.ORIGIN, FIRM), (Role.GOAL, FIRM)


def _answers(message: Message, mention: Mention) -> bool:
    clause = mention.clause
    if mention.kind == "number" and _counts_some(message, mention):
        return False
    if mention.kind == "option" and WORDS.definite.closes(mention.before) and not message.correcting:
        asked = mention.values.keys() & set(message.context.asked)
        if not asked and message.text[mention.start : mention.end] in message.vocabulary.names:
            return False  # "book the hotel" names the task
    if clause.mood is Mood.INQUIRES:
        if _sets_the_scene(message, mention):
            return True
        # 周五怎么样 and 能放蓝柜吗 propose the value that they end on.
        permits = mention.kind == "option" and WORDS.modal.within(mention.before) and WORDS.asks.whole(mention.after)
        first = mention is message.mentions_in(clause)[0]
        return bool(WORDS.proposes.opens(mention.after) or (permits and first)) and alone(message, mention)
    if clause.mood is not Mood.STATES and _asked_about(message, mention):
        return False
    return not _is_remark(message, mention)


def _sets_the_scene(message: Message, mention: Mention) -> bool:
    """ "When is the first train from A to B on Friday?" asks something, and on the way says what is wanted."""
    if message.vocabulary.sought and not WORDS.about_it.within(mention.clause.text):
        # Where the task is to look something up, a question is the way to ask for it.
        fields = [message.vocabulary.fields[key] for key in mention.values]
        if mention.kind == "date" or all(WORDS.place_field.within(each.name) and not each.role for each in fields):
            return True
    scene = [
        each
        for each in message.mentions_in(mention.clause)
        if (each.kind in ("date", "time") or each.role_weight == FIRM)
        and not each.values.keys() & message.context.values
    ]
    return mention in scene and len(scene) > 1


def _counts_some(message: Message, mention: Mention) -> bool:
    """有两个人不吃辣 counts some of the party, and not the party."""
    filled = mention.counted and mention.counted <= message.context.values.keys() - set(message.context.asked)
    some = WORDS.some_of.closes(mention.before) and not WORDS.in_all.within(mention.before)
    if filled and some and mention.stance is Stance.GIVEN and content(mention.after):
        return True
    following = next((each for each in message.mentions_in(mention.clause) if each.start >= mention.end), None)
    if (
        following is None
        or mention.named
        or not (WORDS.some_of.closes(mention.before) or WORDS.some_are.opens(mention.after))
    ):
        return False
    return _is_listed(message, following)


def _is_listed(message: Message, mention: Mention) -> bool:
    return any(message.vocabulary.fields[key].spec.type is FieldType.MULTICHOICE for key in mention.values)


def _asked_about(message: Message, mention: Mention) -> bool:
    """金卡有年费吗 asks about an option, and 周五有票吗 for one."""
    before, clause = lead(message, mention), mention.clause
    if mention.kind == "boolean" or _is_listed(message, mention):
        if WORDS.about_it.within(before) and not WORDS.wish.within(before):
            return True
        return clause.mood is Mood.SEEKS and not (
            WORDS.qualifies.within(before) or WORDS.qualifies.within(mention.after)
        )
    first = message.mentions_in(clause)[0]
    if first is not mention and first.kind == "option" and WORDS.modal.opens(first.after):
        return _asked_about(message, first)  # 学生能办金卡吗 asks about the rules
    if mention.kind != "option" or not (verb := WORDS.predicate.opens(message.text[mention.end : clause.end])):
        return False
    rest = message.text[mention.end + verb.end() : clause.end]
    if not WORDS.particle.without(WORDS.asks.without(WORDS.blank.without(rest))).strip():
        return False
    names_more = any(each.start > mention.start for each in message.mentions_in(clause))
    offered = WORDS.on_offer.within(rest) or message.vocabulary.task.intersection(content(rest))
    open_ended = WORDS.searches.opens(message.text[mention.end : clause.end]) and len(content(before)) < 2
    seeks = clause.mood is Mood.SEEKS or WORDS.availability.within(clause.text)
    names_more = names_more or (len(last := set(content(rest)[-2:])) > 1 and last <= message.vocabulary.task)
    return not seeks or not (names_more or (offered and not (open_ended and "的" in rest)))


def _is_remark(message: Message, mention: Mention) -> bool:
    """红柜空着 and "my friend has the gold one" talk about an option and do not choose it."""
    if mention.stance is not Stance.GIVEN or WORDS.that_one.within(message.text[mention.clause.end :][:REACH]):
        return False
    before, after = lead(message, mention), message.text[mention.end : mention.clause.end][:REACH]
    if mention.kind != "boolean" and (heard := WORDS.hearsay.within(before)):
        if mention.kind in NUMBERS and WORDS.remark.opens(after):
            return True
        if WORDS.since.closes(before) and WORDS.has_become.whole(after):
            return False  # 去年退休的 says how things stand now
        return not (WORDS.wish.within(before[heard.end() :]) or mention.named or _recounts(message, mention))
    if WORDS.accepted.opens(after) or WORDS.wish.within(before) or len(content(mention.before)) > 1:
        return False
    if mention.kind == "date":
        return not is_han(after) and bool(WORDS.remark.opens(after)) and not alone(message, mention)
    if mention.kind not in ("option", "boolean") or mention.clause.mood is Mood.SEEKS:
        return False
    others = message.mentions_in(mention.clause)
    goes_on = len(others) == 1 and not WORDS.wish.within(after) and message.leftover(mention.clause, without=others) > 3
    goes_on = goes_on and mention.clause.mood is Mood.STATES and not _describes_user(message, mention)
    if not WORDS.remark.opens(after) and not (goes_on and is_han(after) and not mention.role and not before):
        return False
    # On a form for faults, "the printer is very slow" does say which device.
    return not (message.vocabulary.takes_faults and not set(mention.values) & set(message.context.values))


def _describes_user(message: Message, mention: Mention) -> bool:
    """Asked what they are, people answer with a sentence that opens with the option: 退休在家带孙子."""
    return any(each.spec.key in mention.values and WORDS.you_are.opens(each.question) for each in message.pending)


def _recounts(message: Message, mention: Mention) -> bool:
    """A date or an amount from the past is still an answer to the question that asked for it."""
    return mention.kind != "option" and any(key in message.context.asked for key in mention.values)
