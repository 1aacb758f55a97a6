"""Whether a span is meant as an answer, or is a chance likeness, a remark or the subject of a question."""

from slots.spec import FieldType
from slots.text import fold
from understanding.offline import tagger
from understanding.offline.clauses import Mood
from understanding.offline.lexicon import REACH, WORDS, content, is_han, terms
from understanding.offline.message import Message, Span, Stance


def supported(message: Message, span: Span) -> bool:
    """Whether a part of an option, or a common word that is one, stands for that option here."""
    said, context = span.said, message.context
    negative = any(WORDS.negative_option.within(fold(value)) for value in span.values.values())
    if negative and not span.named and not span.values.keys() & context.asked:
        return bool(WORDS.denies.within(span.clause.text)) and not WORDS.denies.within(said)
    if negative:
        return not WORDS.denies.within(said) and not WORDS.permitted.within(span.after)
    shade = not WORDS.numeral.whole(said) and WORDS.shade.opens(span.after)  # 蓝色, "the big one"
    labelled = any(0 <= label.start - span.end <= 1 and span.values.keys() & label.keys for label in message.labels)
    asked = span.values.keys() & context.asked
    if (labelled and not is_han(said)) or ((span.named or asked) and shade) or (span.named and not span.after):
        return True
    if (span.named or asked or message.correcting) and message.alone(span):
        return True
    if span.values.keys() & context.values or WORDS.commonplace.whole(said):
        listed = said == span.clause.text and len(message.clauses) > 1 and said in map(fold, span.values.values())
        return listed and not any(each.whole(said) for each in (WORDS.yes, WORDS.no, WORDS.none))
    lead = span.lead.removesuffix("不") if span.kind == "boolean" else span.lead
    if len(said) == 1 and said.isalpha() and is_han(message.text) and lead[-1:] in " " and span.rest[:1] in " ":
        return True  # it stands by itself, as an item of a list does
    if len(said) == 1 and not (message.opening and tagger.is_rare(said)):
        return bool(shade) or (said == span.clause.text and not said.isdigit() and len(message.clauses) > 1)
    writing = message.writing
    rivals = [each for each in message.spans if not each.weak and each.values.keys() & span.values.keys()]
    firm = any(
        each.kind == "option" and len(each.values) == 1 and not is_one_of_several(message, each) for each in rivals
    )
    return bool(asked or message.opening) and not writing and not firm and _is_a_word(message, span)


def _is_a_word(message: Message, span: Span) -> bool:
    said = span.said
    if not is_han(said):
        return not WORDS.wish.whole(said) and not WORDS.measure.opens(span.after)
    start = span.start - span.clause.start
    words = tagger.words(span.clause.text[:200])
    if len(said) == 1:  # the object within a verb names no option, unless the rest of the option is said too
        completed = any(value[-1] in message.text.replace(said, "") for value in span.values.values())
        return completed or not any(word.tag[0] == "v" and word.start < start < word.end for word in words)
    return any(word.start == start for word in words) or len(said) > 2


def answers(message: Message, span: Span) -> bool:
    clause = span.clause
    if span.kind == "number" and _counts_some(message, span):
        return False
    definite = span.kind == "option" and WORDS.definite.closes(span.before) and not message.correcting
    if definite and not span.values.keys() & message.context.asked and span.said in message.vocabulary.names:
        return False  # "the X" names the task
    if clause.mood is Mood.INQUIRES:
        # 能放蓝柜吗 proposes the value that it ends on, and so does an interest in the option that was asked for.
        permits = WORDS.modal.within(span.before) and WORDS.asks.whole(span.after)
        picks = not span.after and not clause.marked and span.values.keys() & message.context.asked
        proposes = span.kind == "option" and (permits or picks) and span is message.spans_in(clause)[0]
        brief = message.leftover(clause, without=[span]) <= 2 * bool(picks)
        return bool(proposes and brief) or _sets_the_scene(message, span)
    if clause.mood is not Mood.STATES and _asked_about(message, span):
        return False
    beside = [each for each in message.spans_in(clause) if each.kind == "option"] if span.kind == "date" else []
    return not any(_is_remark(message, each) for each in (span, *beside))


def _sets_the_scene(message: Message, span: Span) -> bool:
    """ "When is the first one from A to B on Friday?" asks something, and on the way says what is wanted."""
    if message.vocabulary.sought and not WORDS.about_it.within(span.clause.text):
        fields = [message.vocabulary.fields[key] for key in span.values]
        if span.kind == "date" or all(WORDS.place_field.within(each.name) and not each.role for each in fields):
            return True
    new = [each for each in message.spans_in(span.clause) if not each.values.keys() & message.context.values]
    scene = [each for each in new if each.kind in ("date", "time") or each.counted or each.role_weight > 4]
    return span in scene and len(scene) > 1


def _counts_some(message: Message, span: Span) -> bool:
    """其中两个人要停车 counts some of the party, and not the party."""
    some = WORDS.some_of.closes(span.before) and not WORDS.in_all.within(span.before)
    earlier = any(each.start < span.start and each.counted & span.counted for each in message.spans)
    filled = span.counted and span.counted <= message.context.values.keys() - set(message.context.asked)
    if (filled or earlier) and some and span.stance is Stance.GIVEN and content(span.after):
        return True
    following = next((each for each in message.spans_in(span.clause) if each.start >= span.end), None)
    partly = earlier or WORDS.some_of.closes(span.before) or WORDS.some_are.opens(span.after)
    return bool(following and partly and not span.named and is_one_of_several(message, following))


def is_one_of_several(message: Message, span: Span) -> bool:
    return any(message.vocabulary.fields[key].spec.type is FieldType.MULTICHOICE for key in span.values)


def _asked_about(message: Message, span: Span) -> bool:
    """金卡有年费吗 asks about an option, and 周五有票吗 for one."""
    before, after, clause = span.lead, span.rest, span.clause
    if span.kind == "boolean" or is_one_of_several(message, span):
        if WORDS.about_it.within(before) and not WORDS.wish.within(before):
            return True
        return clause.mood is Mood.SEEKS and not any(map(WORDS.qualifies.within, (before, span.after)))
    first, *others = message.spans_in(clause)
    if first is not span and first.kind == "option" and WORDS.modal.opens(first.after):
        return _asked_about(message, first)  # 学生能办金卡吗 asks about the rules
    if span.kind != "option" or not (verb := WORDS.predicate.opens(after)):
        return False
    asked, task = after[verb.end() :], message.vocabulary.task
    if not WORDS.particle.without(WORDS.asks.without(WORDS.blank.without(asked))).strip():
        return False
    offered = WORDS.on_offer.within(asked) or task.intersection(terms(asked))
    open_ended = WORDS.searches.opens(after) and len(content(before)) < 2 and "的" in asked
    names_more = any(each.start > span.start for each in others) or len(task & set(content(asked)[-2:])) > 1
    seeks = clause.mood is Mood.SEEKS or WORDS.availability.within(clause.text) or set(content(asked)) <= {"不", *task}
    return not seeks or not (names_more or (offered and not open_ended))


def _is_remark(message: Message, span: Span) -> bool:
    """红柜空着 and "my friend has the gold one" talk about an option and do not choose it."""
    if span.stance is not Stance.GIVEN or WORDS.that_one.within(message.text[span.clause.end :][:REACH]):
        return False
    before, after = span.lead, span.rest
    if span.kind != "boolean" and (heard := WORDS.hearsay.within(before)):
        # A date or an amount from the past is still an answer to the question that asked for it.
        recounts = span.found and span.values.keys() & message.context.asked and not WORDS.remark.opens(after)
        wanted = WORDS.wish.within(before[heard.end() :]) or (span.named and not WORDS.remark.opens(after))
        return not (wanted or recounts or (span.kind == "option" and after in ("的", "了")))
    if span.kind == "email":
        return bool(WORDS.sent_to.closes(before)) and not span.values.keys() & message.context.asked
    faults = message.vocabulary.takes_faults and not span.values.keys() & {
        *message.context.values,
        *message.context.asked,
    }
    if (faults or message.context.finished) and span.kind == "option" and WORDS.in_order.opens(after):
        return True
    if WORDS.accepted.opens(after) or WORDS.wish.within(before) or len(content(span.before)) > 1:
        return False
    if span.kind == "date":
        return not is_han(after) and bool(WORDS.remark.opens(after)) and not message.alone(span)
    if span.kind not in ("option", "boolean") or span.clause.mood is Mood.SEEKS:
        return False
    # On a form for faults, "the printer is very slow" does say which device.
    if message.vocabulary.takes_faults and not span.values.keys() & message.context.values:
        return False
    alone = len(message.spans_in(span.clause)) == 1 and span.clause.mood is Mood.STATES and not span.role
    asked_what = any(each.key in span.values and WORDS.you_are.opens(each.question) for each in message.pending)
    told = message.opening and (message.starts or len(message.spans) > 1)
    subject = alone and not before and is_han(after) and not WORDS.wish.within(after) and not asked_what and not told
    return bool(WORDS.remark.opens(after)) or (subject and message.leftover(span.clause, without=[span]) > 3)
