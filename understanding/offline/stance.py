"""What the words around a span say of it: whose label it has, whether it starts or ends, and whether it is wanted."""

from dataclasses import replace

from slots.spec import NO, YES
from slots.text import fold
from understanding.offline.lexicon import REACH, WORDS, content, is_han
from understanding.offline.message import NUMBERS, READ, Message, Span, Stance, masked
from understanding.offline.relevance import answers, is_one_of_several, supported
from understanding.offline.vocabulary import Role

FIRM, FAIR, FAINT = 6, 4, 2  # how much a role's evidence weighs


def judge(message: Message) -> Message:
    """The message with only the spans that may answer something, each with its labels, stance and role."""
    spans = [each for each in message.spans if each.values and READ not in message.unread[each.start : each.end]]
    message = replace(message, spans=tuple(spans))
    spans = [each for span in spans if not (each := _surrounded(message, span)).weak or supported(message, each)]
    message, judged = replace(message, spans=tuple(spans)), list[Span]()
    for span in spans:
        role, weight = _role(message, span)
        span = replace(span, stance=_stance(message, span), role=role, role_weight=weight)
        judged[-1:] = _related(message, judged[-1], span) if judged else [span]
    message = replace(message, spans=tuple(map(_turned, judged)))
    return replace(message, spans=tuple(each for each in message.spans if answers(message, each)))


def _turned(span: Span) -> Span:
    """To deny a yes is to say no."""
    if span.kind != "boolean" or span.stance is not Stance.DENIED:
        return span
    values = {key: NO if value == YES else YES for key, value in span.values.items()}
    return replace(span, values=values, stance=Stance.GIVEN)


def _surrounded(message: Message, span: Span) -> Span:
    others = [each for each in message.spans_in(span.clause) if not each.weak]
    # The two nights of 住宿两晚一共760 do not part the amount from its label.
    priced = span.kind in NUMBERS and (span.kind == "money" or not span.unit)
    lengths = [each for each in others if priced and each.end <= span.start and not each.counted and each.measures]
    others, text = [each for each in others if each not in lengths], masked(message.text, lengths)
    start = max([span.clause.start, span.start - REACH, *(each.end for each in others if each.end <= span.start)])
    end = min([span.clause.end, span.end + REACH, *(each.start for each in others if each.start >= span.end)])
    named: set[str] = set()
    for label in message.labels_in(span.clause):
        gap, keys = text[label.end : span.start].replace(READ, ""), span.values.keys() & label.keys
        changed = message.correcting and gap.strip() in ("to", "to the")
        directs = WORDS.origin_field.whole(message.folded(label)) or WORDS.goal_field.whole(message.folded(label))
        if directs and not (label.whole or changed or WORDS.text_link.whole(gap)):
            continue
        # A few words may stand between a whole label and its number: 额度给我开到三万.
        slack = 2 if label.whole and span.kind in NUMBERS and not span.unit and is_han(gap) else 0
        if start <= label.start and label.end <= span.start:
            linked = WORDS.link.whole(gap) or WORDS.changes_to.whole(gap) or len(content(gap)) <= slack
            named = keys if linked and keys else named
        elif span.end <= label.start and message.text[span.end : label.start].strip() in ("", "的", "is the"):
            named = named or (keys if label.end >= end - 2 and end == span.clause.end else set())
    before, after = message.text[start : span.start], message.text[span.end : end]
    return replace(span, before=before, after=after, named=frozenset(named or _named_earlier(message, span)))


def _named_earlier(message: Message, span: Span) -> set[str]:
    """In 日期写错了，是周五 and "as for the budget, 80", the label has a clause of its own."""
    previous = message.clauses[message.clauses.index(span.clause) - 1]
    labels = message.labels_in(previous)
    if previous.start >= span.clause.start or previous not in message.open_clauses or message.spans_in(previous):
        return set()
    leads = len(labels) == 1 and span is message.spans_in(span.clause)[0] and (labels[0].whole or message.correcting)
    about = leads and (WORDS.amend.within(previous.text) or not message.leftover(previous))
    return span.values.keys() & labels[0].keys if about else set()


def _stance(message: Message, span: Span) -> Stance:
    before, after = span.before, span.after
    restores = WORDS.goes_back_to.within(before) and span is message.spans[-1]
    # On a form for faults, 打印机不行 and "can't use the printer" tell what is broken.
    faulty = span.kind == "option" and message.vocabulary.takes_faults and message.opening and not message.correcting
    # A form that moves something has a field for the old value too.
    moves = message.opening and any(WORDS.old_field.opens(message.vocabulary.fields[key].name) for key in span.values)
    if not (faulty or moves) and (
        (WORDS.replaced_before.closes(before) and not restores) or WORDS.replaced_after.opens(after)
    ):
        # 发票改成不要 names a yes or no, and then gives it its value.
        return Stance.DENIED if span.kind == "boolean" and WORDS.denies.within(after) else Stance.OLD
    if span.kind in NUMBERS:
        after = span.said.partition(" ")[2] + after if span.counted and span.found else after
        if WORDS.less_before.closes(before) or WORDS.less_after.opens(after):
            return Stance.LESS
        if WORDS.more_before.closes(before) or WORDS.more_after.opens(after):
            return Stance.MORE
    if span.weak and any(WORDS.negative_option.within(fold(value)) for value in span.values.values()):
        return Stance.GIVEN  # the negation beside it is the option's own
    for label in message.labels_in(span.clause):  # 假别 holds no negation
        before = before.replace(message.folded(label), " " if label.whole else "")
    if span.kind == "boolean" and (bare := WORDS.boolean_frame.without(before).rstrip()).endswith(("不", "没", "不用")):
        before = bare  # 不需要有发票
    optional = span.kind == "boolean" or is_one_of_several(message, span)
    lacking = (optional and WORDS.lacks.closes(before)) or (span.kind == "boolean" and WORDS.missing.opens(after))
    denied = WORDS.negation.closes(before) or WORDS.rejected.opens(span.rest)
    return Stance.DENIED if lacking or (denied and not (faulty and not WORDS.is_not.closes(before))) else Stance.GIVEN


def role_of(message: Message, before: str, after: str) -> tuple[Role | None, int]:
    """The role that the words next to a value give it."""
    if (WORDS.origin_before.closes(before) and not WORDS.goal_verb.within(before)) or WORDS.origin_after.opens(after):
        return Role.ORIGIN, FIRM
    changes = WORDS.changes_to.closes(before) and not message.opening
    if (WORDS.goal_before.closes(before) and not changes) or WORDS.goal_after.opens(after):
        return Role.GOAL, FIRM
    return (Role.ORIGIN, FAINT) if WORDS.origin_hint.closes(before) else (None, 0)


def _role(message: Message, span: Span) -> tuple[Role | None, int]:
    if not any(message.vocabulary.fields[key].role for key in span.values):
        return None, 0
    timed = span.kind in ("date", "time")
    if timed and message.vocabulary.stay:
        beside = span.after if is_han(span.clause.text) else span.before
        if bool(coming := WORDS.comes_in.within(beside)) != bool(WORDS.goes_out.within(beside)):
            return Role.ORIGIN if coming else Role.GOAL, FIRM
    ends = [last for _, last in message.vocabulary.periods if last.key in span.values]
    if ends and WORDS.arrives.opens(span.after) and not WORDS.arrival_field.within(ends[0].wording):
        return None, 0  # to arrive ends a journey, and nothing else
    if timed and WORDS.goal_after.opens(span.after) and WORDS.goal_verb.within(span.after):
        return Role.GOAL, FIRM
    role, weight = role_of(message, span.lead if span.before.endswith(" for ") else span.before, span.rest)
    verbs = [(match.end(), Role.ORIGIN) for match in WORDS.origin_verb.each(span.lead)]
    verbs += [(match.end(), Role.GOAL) for match in WORDS.goal_verb.each(span.lead)]
    if verbs and (role is None or (timed and WORDS.deadline.closes(span.before))):
        return max(verbs, key=lambda verb: verb[0])[1], FAIR
    return role, weight


def _related(message: Message, first: Span, second: Span) -> list[Span]:
    """Two neighbours, as the words between them make them: a list that shares a denial, or a range."""
    between = message.text[first.end : second.start]
    if first.kind == second.kind == "number" and not second.unit and WORDS.apology.whole(between.strip(" ,")):
        return [first, replace(second, before=first.before, counted=first.counted, unit=first.unit)]  # "14, sorry 16"
    if first.clause is not second.clause:
        return [first, second]
    listed = WORDS.both.whole(between) or WORDS.either.whole(WORDS.boolean_frame.without(between))
    if not first.values.keys() & second.values.keys():
        shares = listed and first.kind == second.kind == "boolean" and first.stance is Stance.DENIED
        return [first, replace(second, stance=Stance.DENIED) if shares and "and" not in between else second]
    if listed:
        denied = Stance.DENIED in (first.stance, second.stance)
        first, second = (replace(each, stance=Stance.DENIED) if denied else each for each in (first, second))
        second = replace(second, named=second.named or first.named)
    days = first.kind == second.kind == "date" and len(first.values) > 1 and not WORDS.either.whole(between)
    through = WORDS.through.whole(between) and (not listed or first.before.endswith("between "))
    if not through and not (days and (listed or not between.strip())):
        return [first, second]
    replaces = WORDS.changes_to.closes(second.lead) and not first.before.endswith("from ")
    if replaces and set(first.values.values()) & set(message.context.values.values()):
        return [replace(first, stance=Stance.OLD), second]
    # The label before a range is that of the whole range.
    named = first.named if first.kind == "option" else frozenset()
    start = replace(first, role=Role.ORIGIN, role_weight=FIRM + 1, named=named)
    return [start, replace(second, role=Role.GOAL, role_weight=FIRM + 1, named=second.named if named else named)]
