"""Short replies that mean something only next to the bot's question: yes, no, none, "the second one", a bare 7."""

import re

from slots.spec import LISTED, NO, NUMERIC, TEMPORAL, YES, FieldSpec, FieldType, join_options
from slots.text import fold
from slots.values import find_values, parse_value
from understanding import changes as said
from understanding.matching import PLAIN, asking_strength
from understanding.offline.answers import settle_hour
from understanding.offline.lexicon import WORDS, content, is_han, terms
from understanding.offline.message import Clause, Message, Mood
from understanding.offline.typos import likely_option

_ORDINALS = (("一", "1", "first", "前", "former"), ("二", "2", "second"), ("三", "3", "third"), ("四", "4", "fourth"))


def polarity(text: str) -> tuple[str, str] | None:
    """The yes or the no that the folded clause opens with, and the rest of the clause."""
    text = WORDS.hesitation.without(text).strip() or text
    for _ in range(4):
        yes, no = WORDS.yes.opens(text), WORDS.no.opens(text)
        if match := max(filter(None, (yes, no)), key=lambda each: each.end(), default=None):
            rest = text[match.end() :]
            if (
                match is yes
                and WORDS.mild_yes.whole(match[0])
                and (after := WORDS.no.opens(rest))
                and not WORDS.yes.opens(rest)
            ):
                return NO, rest[after.end() :]
            return YES if match is yes else NO, rest
        if not (subject := WORDS.verdict_on.opens(text)):
            return None
        text = text[subject.end() :].strip()
    return None


def _verdict(clause: Clause) -> str | None:
    """Yes or no, for a clause that says nothing else."""
    found = polarity(clause.text[:80]) if clause.mood is Mood.STATES else None
    if found is None:
        return None
    rest = WORDS.thanks.without(WORDS.yes.without(found[1]) if found[0] == YES else WORDS.no.without(found[1]))
    return None if content(WORDS.verdict_on.without(rest)) else found[0]


def _approval(message: Message, clause: Clause) -> str | None:
    """A yes to a read-back that comes at the end of its clause: 我核对过了没问题."""
    if not message.context.confirming or clause.mood is not Mood.STATES or clause in message.answering:
        return None
    match = WORDS.approves.closes(WORDS.particle.without(clause.text[:80]).strip())
    rest = match.string[: match.start()] if match else ""
    hedged = any(each.within(rest) for each in (WORDS.denies, WORDS.reservation, WORDS.wait))
    return YES if match and not hedged and not message.labels_in(clause) and len(content(rest)) <= 4 else None


def read_replies(message: Message) -> None:
    for traits in message.pending if not message.context.confirming else ():
        if traits.spec.type is FieldType.BOOLEAN and not message.touched(traits.spec.key):
            _read_boolean(message, traits.spec)
            break
    verdicts = [(each, one) for each in message.open_clauses() if (one := _verdict(each) or _approval(message, each))]
    if message.pending and not message.answering and not message.context.confirming:
        _read_for_pending(message, message.pending[0].spec)
    verdicts = [(clause, verdict) for clause, verdict in verdicts if clause not in message.answering]
    for clause, _ in verdicts:
        message.spend(clause)
    if not verdicts:
        return
    words = " ".join(message.words(clause) for clause, _ in verdicts)
    if any(verdict == NO for _, verdict in verdicts):
        message.changes.append(said.No(words=words))
    elif _wholehearted(message, [clause for clause, _ in verdicts]):
        message.changes.append(said.Yes(words=words))


def _wholehearted(message: Message, clauses: list[Clause]) -> bool:
    """ "Yes, but…" and "OK, wait" are no yes. A yes to an offer may come with other values."""
    if _hesitates(message):
        return False
    rest = [each for each in message.open_clauses() if each not in message.answering and message.leftover(each)]
    asks = message.has(said.Question) or any(each.mood is not Mood.STATES for each in rest)
    if asks and all(WORDS.mild_yes.whole(WORDS.particle.without(each.text)) for each in clauses):
        return False
    doubts = any(
        each.mood is Mood.STATES and (WORDS.denies.within(each.text) or WORDS.wish.within(each.text)) for each in rest
    )
    return not doubts and (bool(message.answering) or not WORDS.but.within(message.text))


def _read_boolean(message: Message, spec: FieldSpec) -> None:
    found = [(clause, value) for clause in message.open_clauses() if (value := _boolean_in(message, spec, clause))]
    firm = [each for each in found if not WORDS.mild_yes.whole(WORDS.particle.without(each[0].text))]
    if not found or (not firm and (message.has(said.Question) or _hesitates(message))):
        return
    clause, value = (firm or found)[0]
    if WORDS.no.whole(WORDS.hesitation.without(clause.text)) and _overwrites(message):
        return  # "no, make it Friday" rejects something other than this question
    message.changes.append(said.Set(spec.key, value, words=message.words(clause)))
    for clause, _ in found:
        message.claim(clause.start, clause.end)
        message.answering.add(clause)


def _boolean_in(message: Message, spec: FieldSpec, clause: Clause) -> str | None:
    """A yes or a no, the start of one of the field's phrases, or the question's own verb: 不带, "we do"."""
    text, question = clause.text[:80], fold(f"{spec.question} {spec.label}")
    if clause.mood is not Mood.STATES or WORDS.correcting.within(text):
        return None
    opening = polarity(text)
    if clause in message.answering:
        return opening[0] if opening and not is_han(text) and not message.correcting else None
    if not _verdict(clause) and (told := _by_experience(text, question)):
        return told
    if any(each.whole and spec.key not in each.keys for each in message.labels_in(clause)) and not opening:
        return None
    if WORDS.no_objection.within(text) and (not opening or opening[0] == YES):
        return YES
    if opening and (not is_han(text) or message.leftover(clause) <= 2):
        return NO if WORDS.mild_yes.opens(text) and WORDS.denies.within(opening[1]) else opening[0]
    if WORDS.goes_without.within(text) or (WORDS.by_oneself.within(text) and WORDS.offer_question.within(question)):
        return NO
    phrases = [(fold(each), option.value) for option in spec.options for each in option.synonyms if len(each) > 3]
    if len(near := {value for phrase, value in phrases if is_han(phrase) and phrase[:3] in text}) == 1:
        return near.pop()
    asked = set(terms(question))
    rest = content(WORDS.affirms.without(WORDS.denies.without(WORDS.hesitation.without(text))))
    if len(set(rest) - asked) > 1 or asking_strength(message.vocabulary.form, text) >= PLAIN:
        return None
    if WORDS.denies.within(text):
        return NO
    verb = WORDS.affirms.within(text)
    echoes = verb and (not is_han(text) or verb[0][-1] in asked or WORDS.offer_question.within(question))
    return YES if echoes or (rest and set(rest) <= asked) or (is_han(text) and len(asked & set(rest)) > 1) else None


def _by_experience(text: str, question: str) -> str | None:
    """ "Is it your first?" and "have you before?" are both answered by saying what one has, or has done."""
    first = WORDS.first_time.within(question)
    if not first and not WORDS.ever.within(question):
        return None
    denied = bool(WORDS.denies.within(text))
    if WORDS.first_time.within(text):
        new = not denied
    elif WORDS.experience.within(text):
        new = denied
    else:
        return None
    return YES if new == bool(first) else NO


def _hesitates(message: Message) -> bool:
    return message.has(said.Pause, said.Unknown) or said.SmallTalk("wait") in message.changes


def _overwrites(message: Message) -> bool:
    context = message.context
    keys = context.values if message.correcting else context.last_set
    return any(
        isinstance(each, said.Set) and each.field in keys and each.value != context.values.get(each.field)
        for each in message.changes
    )


def _read_for_pending(message: Message, spec: FieldSpec) -> None:
    for clause in message.open_clauses():
        if clause.mood is not Mood.INQUIRES and len(clause.text) < 80 and (change := _bare(message, spec, clause)):
            message.changes.append(change)
            message.claim(clause.start, clause.end)
            message.answering.add(clause)
            return


def _bare(message: Message, spec: FieldSpec, clause: Clause) -> said.Change | None:
    words, text = message.words(clause), clause.text
    core = " ".join(WORDS.hedge.without(text).split())
    if (none := WORDS.none.within(text)) and message.leftover(clause) <= len(content(none[0])) * 2:
        nothing = [option.value for option in spec.options if WORDS.none_option.whole(fold(option.value))]
        if nothing and spec.type in LISTED:
            return said.Set(spec.key, nothing[0], words=words)
        if spec.type in NUMERIC and spec.min in (None, "0") and spec.required:
            return said.Set(spec.key, "0", words=words)
        if not spec.required:
            return said.Decline(spec.key, words=words)
        if spec.type is FieldType.TEXT and not WORDS.no.whole(core):
            return said.Unknown(spec.key, words=words)
    if spec.type in LISTED:
        return _listed(spec, core, words)
    if spec.type is FieldType.DATE and WORDS.same_day.whole(core):
        dates = [message.context.values.get(each.spec.key) for each in message.vocabulary.of_type(FieldType.DATE)]
        given = set(filter(None, dates))
        return said.Set(spec.key, given.pop(), words=words) if len(given) == 1 else None
    if spec.type in TEMPORAL:
        if spec.type is not FieldType.TIME and "-" not in message.context.held.get(spec.key, ""):
            value = parse_value(spec, core, message.context.now)
        elif value := parse_value(FieldSpec("", "", FieldType.TIME), core, message.context.now):
            bare = all(each.bare for each in find_values(f"at {core}", message.context.now))
            value = settle_hour(message, spec, value) if bare else value
        return said.Set(spec.key, value, words=words) if value else None
    return None


def _listed(spec: FieldSpec, core: str, words: str) -> said.Change | None:
    if spec.type is FieldType.MULTICHOICE and WORDS.every_option.whole(core):
        every = [each.value for each in spec.options if not WORDS.none_option.whole(fold(each.value))]
        return said.Set(spec.key, join_options(spec, set(every)), words=words)
    if WORDS.picks.whole(core):
        places = [number for number, names in enumerate(_ORDINALS) if any(name in core for name in names)]
        place = -1 if WORDS.last.within(core) else places[0] if places else len(spec.options)
        if place < len(spec.options):
            return said.Set(spec.key, spec.options[place].value, words=words)
    return None


def read_typos(message: Message) -> None:
    """Suggests an option for a misspelling, where its field was asked for or named, or has no value yet."""
    for clause in message.open_clauses()[:4]:
        if clause.mood is Mood.INQUIRES or not message.leftover(clause) or WORDS.negation.within(clause.text):
            continue
        named = {key for label in message.labels_in(clause) for key in label.keys}
        for traits in message.vocabulary.of_type(*LISTED):
            key = traits.spec.key
            open_to = key not in message.context.values or message.correcting
            likely = key in named or traits in message.pending or (open_to and message.leftover(clause) <= 4)
            if (
                not likely
                or message.touched(key)
                or any(key in each.values for each in message.spotted if each.clause is clause and not each.weak)
            ):
                continue
            if value := likely_option(traits.spec, re.sub("\0+", " ", message.unread(clause))):
                message.changes.append(said.Suggest(key, value, words=message.words(clause)))
                message.answering.add(clause)
                return
