"""One message into proposed changes. Each step is a function of the message so far, and changes nothing."""

from collections.abc import Callable, Iterable
from dataclasses import replace

from slots.spec import FormSpec
from slots.text import fold
from understanding import changes as said
from understanding.changes import Context, Reading
from understanding.matching import NEAR, PLAIN, asking_strength, with_matches
from understanding.offline import commands, describing, moments, replies, texts
from understanding.offline.answers import answers
from understanding.offline.assigning import assign
from understanding.offline.clauses import PICTURE, Clause, Mood
from understanding.offline.finding import find
from understanding.offline.items import without_items
from understanding.offline.lexicon import WORDS
from understanding.offline.message import READ, Claim, Message, Pair, Stance, claim, masked
from understanding.offline.names import find_names
from understanding.offline.naming import score_names
from understanding.offline.scoring import ASKED, FITS, score_values
from understanding.offline.shifting import shifts
from understanding.offline.stance import judge
from understanding.offline.typos import typos
from understanding.offline.vocabulary import vocabulary_of

_ANSWERS = (said.Set, said.Add, said.Remove, said.Suggest, said.Undecided, said.Invalid)
_BRIEF = 5  # more than this beside the form's words is a remark, and no failed attempt at a value


def read(form: FormSpec, text: str, context: Context) -> Reading:
    """What a cleaned and redacted message proposes. It never proposes a value for a field that is not asked."""
    message = find(vocabulary_of(form), text, context)
    message = _through(message, commands.keywords, commands.exact_option, texts.quoted, replies.other_types)
    message = _through(without_items(_with_intent(_through(message, commands.commands))), shifts)
    pairs = assign(message, _candidates(message))
    message = message.after(answers(message, pairs))
    message = message.after([*moments.implied(message, pairs), *moments.without_an_end(message, pairs)])
    message = _through(message, replies.booleans, replies.experience, replies.bare_answers, replies.verdicts)
    message = message.after(describing.unasked_description(message, pairs))
    message = _through(message, typos, commands.other_questions)
    return with_matches(form, text, context, _reading(message, pairs))


def _through(message: Message, *steps: Callable[[Message], Iterable[Claim]]) -> Message:
    for step in steps:
        message = message.after(step(message))
    return message


def _candidates(message: Message) -> list[Pair]:
    """Every span with every field that it could be for. Names and replies are looked for between the others."""
    wrong, labelled = list(texts.replaced(message)), list(texts.labelled(message))
    stated = [*wrong, *labelled]
    if texts.focus(message, wrong) in (None, *message.pending):
        stated += describing.asked_description(message, stated)
    firm = [each for each in stated if each.score > texts.PLAIN_REPLY]
    rest = message.after(claim(each.span, answer=True) for each in firm)
    values = list(score_values(judge(rest)))
    # A number that little speaks for may as well be a part of a name.
    rest = rest.after(claim(e.span, answer=True) for e in values if e.span.kind != "number" or e.score > FITS + ASKED)
    focus = texts.focus(rest, wrong)
    open_to = focus and all(each.key != focus.key for each in firm if each not in wrong)
    loose = texts.replies(rest, focus) if focus and open_to else ()
    return [*stated, *values, *score_names(rest, find_names(rest)), *loose]


def _has_correcting_cue(message: Message, clause: Clause) -> bool:
    text = masked(message.text, (each for each in message.labels if each.whole))[clause.start : clause.end]
    cue = WORDS.correcting.within(text) if clause.mood is not Mood.INQUIRES else None
    if message.context.finished and any(each.values for each in message.spans_in(clause)):
        cue = cue or WORDS.after_all.within(text)
    return bool(cue and not WORDS.negation.closes(text[: cue.start()]) and not WORDS.yes.whole(text))


def _with_intent(message: Message) -> Message:
    """Whether the message corrects, and whether it asks for the task. A new ticket starts without values."""
    context, form = message.context, message.vocabulary.form
    opens_with_no = len(message.clauses) > 1 and not context.asked and WORDS.no.whole(message.clauses[0].text)
    strength = asking_strength(form, ",".join(clause.text for clause in message.open_clauses))
    again = strength >= PLAIN and context.finished and WORDS.another.within(message.text)
    correcting = (opens_with_no or any(_has_correcting_cue(message, e) for e in message.open_clauses)) and not again
    if message.has(said.Restart, said.Start) or (context.finished and not correcting and strength >= PLAIN):
        context = replace(context, values={}, asked=(), held={}, last_set=(), finished=False)
    starts = strength >= (PLAIN if message.context.asked or message.context.finished else NEAR)
    return replace(message, context=context, correcting=correcting, starts=starts)


def _corrects(message: Message, pairs: list[Pair]) -> bool:
    """A cue that was not part of a text value, or "X, not Y" about a present value."""
    values = message.context.values.items()
    if any(each.span.stance in (Stance.OLD, Stance.DENIED) and (each.key, each.value) in values for each in pairs):
        return True
    outside = message.text
    for pair in (each for each in pairs if each.span.kind == "text" and each.span.stance is Stance.GIVEN):
        outside = outside.replace(fold(pair.value), " ")
    cued = WORDS.correcting.within(outside) or WORDS.after_all.within(outside) or WORDS.no.opens(outside)
    return message.correcting and bool(cued)


def _reading(message: Message, pairs: list[Pair]) -> Reading:
    words = message.original[:200]
    intent = [*[said.Correcting(words=words)] * _corrects(message, pairs), *[said.Start(words=words)] * message.starts]
    rest = [each for each in message.open_clauses if message.leftover(each) > (each in message.answering)]
    changes = _reconciled([*intent, *message.changes]) or [_fallback(message, rest)]
    unused = any(each.values and not each.weak and message.unread[each.start] != READ for each in message.spans)
    pictured = message.answering and PICTURE.search(message.unread)  # it may stand for a value
    guessed = pictured or any(each.guess for each in message.claims)
    return Reading(tuple(changes), sure=not (rest or unused or guessed or said.Unclear() in changes))


def _reconciled(changes: list[said.Change]) -> list[said.Change]:
    """The changes, less those that the rest of the message overrules."""
    changes, kinds = list(dict.fromkeys(changes)), {type(each) for each in changes}
    answered = {change.field for change in changes if isinstance(change, _ANSWERS)}
    overruled: list[said.Change] = [kind(key) for key in answered for kind in (said.Unknown, said.Refuse, said.Decline)]
    steers = {said.Cancel, said.Restart, said.Undo, said.Clear, said.Resume, said.Human, said.Unknown, said.Refuse}
    if answered or kinds & steers:
        # 算了，还是金卡吧 and "scratch that, make it Friday" only lead into what follows.
        leads = (said.Pause, said.Undo) if answered else (said.Pause,)
        overruled += [each for each in changes if isinstance(each, leads) and WORDS.never_mind.whole(fold(each.words))]
        overruled.append(said.Unclear())
    if said.Cancel in kinds:
        overruled += [said.Pause(), said.Start(), said.No()]
    if kinds - {said.SmallTalk}:
        overruled += [said.SmallTalk(), said.SmallTalk("greeting")]
    if answered or said.Question in kinds:
        overruled.append(said.SmallTalk("wait"))
    return [change for change in changes if change not in overruled]


def _fallback(message: Message, rest: list[Clause]) -> said.Change:
    """Nothing was understood. A brief reply to a question is a failed answer; anything else is just unclear."""
    words, traits = message.original[:200], message.pending[0] if message.pending else None
    tried = (rest or WORDS.vague.within(message.text)) and not any(each.cut for each in message.clauses)
    if not traits or traits.holds or message.context.confirming or not tried:
        return said.Unclear(words=words)
    talks = any(not each.weak and each.kind in ("option", "boolean") for each in message.spans)
    chats = any(WORDS.chatty.within(clause.text) for clause in rest) and not WORDS.vague.within(message.text)
    long = sum(map(message.leftover, rest)) > _BRIEF and not any(traits.key in each.values for each in message.spans)
    return said.Unclear(words=words) if talks or chats or long else said.Invalid(traits.key, words=words)
