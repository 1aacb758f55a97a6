"""One message into proposed changes, in stages that each take the words they can account for."""

from dataclasses import replace

from slots.spec import FieldType, FormSpec
from slots.text import fold
from understanding import changes as said
from understanding.changes import Context, Reading
from understanding.matching import NEAR, PLAIN, asking_strength, with_matches
from understanding.offline.answers import read_answers
from understanding.offline.commands import read_commands, read_keywords
from understanding.offline.free_text import (
    read_account,
    read_correction,
    read_labelled,
    read_quoted,
    read_short_answers,
)
from understanding.offline.lexicon import WORDS
from understanding.offline.mentions import find_mentions
from understanding.offline.message import Clause, Message, Mood, Stance
from understanding.offline.questions import read_faqs, read_other_questions
from understanding.offline.replies import read_replies, read_typos
from understanding.offline.shifts import read_shifts
from understanding.offline.sums import read_sum
from understanding.offline.vocabulary import vocabulary_of

_ANSWERS = (said.Set, said.Add, said.Remove, said.Suggest, said.Undecided, said.Invalid)
_BRIEF = 5  # more than this beside the form's words is a remark, and no failed attempt at a value


def read(form: FormSpec, text: str, context: Context) -> Reading:
    """What a cleaned and redacted message proposes. It never proposes a value for a derived field."""
    message = Message(vocabulary_of(form), text, context)
    find_mentions(message)
    read_keywords(message)
    read_quoted(message)
    read_faqs(message, sure=True)
    read_commands(message)
    read_faqs(message)
    correction = _correction(message)
    opens_with_no = len(message.clauses) > 1 and not context.asked and WORDS.no.whole(message.clauses[0].text)
    message.correcting = correction is not None or opens_with_no
    strength = asking_strength(form, ",".join(clause.text for clause in message.open_clauses()))
    if message.has(said.Restart) or (context.finished and not message.correcting and strength >= PLAIN):
        message.context, message.pending = replace(context, values={}, asked=(), held={}, last_set=()), []
    read_shifts(message)
    read_sum(message)
    read_labelled(message)
    read_correction(message)
    read_account(message)
    read_answers(message)
    if message.vocabulary.texts:
        read_short_answers(message)
    read_replies(message)
    read_typos(message)
    starts = strength >= (PLAIN if context.asked or context.finished else NEAR)
    read_other_questions(message, starts=starts)
    if starts:
        message.changes.insert(0, said.Start(words=text[:200]))
    if _corrects(message, correction, starts=strength >= PLAIN):
        message.changes.insert(0, said.Correcting(words=message.words(correction) if correction else text[:200]))
    rest = [clause for clause in message.open_clauses() if _unexplained(message, clause)]
    changes = _reconciled(message) or [_fallback(message, rest)]
    sure = not rest and not message.guessed and said.Unclear() not in changes
    return with_matches(form, text, context, Reading(tuple(changes), sure))


def _correction(message: Message) -> Clause | None:
    for clause in message.open_clauses():
        cue = WORDS.correcting.within(clause.text) if clause.mood is not Mood.INQUIRES else None
        if message.context.finished and message.mentions_in(clause):
            cue = cue or WORDS.after_all.within(clause.text)
        if cue and not WORDS.negation.closes(clause.text[: cue.start()]) and not WORDS.yes.whole(clause.text):
            return clause
    return None


def _corrects(message: Message, correction: Clause | None, *, starts: bool) -> bool:
    """A cue that was not part of a text value, or "X, not Y" about a present value."""
    values = message.context.values
    denies = any(
        each.stance in (Stance.OLD, Stance.DENIED) and each.values.items() & values.items() for each in message.mentions
    )
    if correction is None:
        return bool(denies or message.correcting)
    if starts and message.context.finished and WORDS.another.within(message.text):
        return False
    outside = correction.text
    for change in message.changes:
        if isinstance(change, said.Set) and message.vocabulary.fields[change.field].holds:
            outside = "" if outside in fold(change.value) else outside.replace(fold(change.value), " ")
    return bool(WORDS.correcting.within(outside) or WORDS.after_all.within(outside) or correction.spent or denies)


def _unexplained(message: Message, clause: Clause) -> bool:
    return message.leftover(clause) > (2 if clause in message.answering else 0)


def _reconciled(message: Message) -> list[said.Change]:
    """The changes, less those that the rest of the message overrules."""
    changes = list(dict.fromkeys(message.changes))
    answered = {change.field for change in changes if isinstance(change, _ANSWERS)}
    overruled: list[said.Change] = [kind(key) for key in answered for kind in (said.Unknown, said.Refuse, said.Decline)]
    steers = (said.Cancel, said.Restart, said.Undo, said.Clear, said.Resume, said.Human, said.Unknown, said.Refuse)
    # 算了，还是金卡吧 and "scratch that, make it Friday" only lead into what follows.
    if answered or message.has(*steers):
        leads = (said.Pause, said.Undo) if answered else (said.Pause,)
        overruled += [each for each in changes if isinstance(each, leads) and WORDS.never_mind.whole(fold(each.words))]
        overruled.append(said.Unclear())
    if message.has(said.Cancel):
        overruled += [said.Pause(), said.Start(), said.No()]
    if any(not isinstance(change, said.SmallTalk) for change in changes):
        overruled += [said.SmallTalk(), said.SmallTalk("greeting")]
    if answered or message.has(said.Question):
        overruled.append(said.SmallTalk("wait"))
    return [change for change in changes if change not in overruled]


def _fallback(message: Message, rest: list[Clause]) -> said.Change:
    """Nothing was understood. A brief reply to a question is a failed answer; anything else is just unclear."""
    words = message.original[:200]
    if not message.pending or message.context.confirming or not rest or any(each.cut for each in message.clauses):
        return said.Unclear(words=words)
    spec = message.pending[0].spec
    talks = any(not each.weak and each.kind in ("option", "boolean") for each in message.spotted)
    chats = any(WORDS.chatty.within(clause.text) for clause in rest) and not WORDS.vague.within(message.text)
    long = sum(map(message.leftover, rest)) > _BRIEF and not any(spec.key in each.values for each in message.spotted)
    if spec.type is FieldType.TEXT or talks or chats or long:
        return said.Unclear(words=words)
    return said.Invalid(spec.key, words=words)
