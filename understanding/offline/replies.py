"""Short replies that mean something only next to the bot's question: yes, no, none, "the second one", a bare 7."""

import re
from collections.abc import Iterator

from slots.spec import LISTED, NO, NUMERIC, TEMPORAL, WITH_OPTIONS, YES, FieldSpec, FieldType, join_options
from slots.text import fold
from slots.values import find_period, find_values, parse_value
from understanding import changes as said
from understanding.offline.clauses import Clause, Mood
from understanding.offline.lexicon import WORDS, content, is_han, terms
from understanding.offline.message import Claim, Message, Pair, Span, claim
from understanding.offline.moments import settled
from understanding.offline.vocabulary import Traits

_ORDINALS = (("一", "1", "first", "前", "former"), ("二", "2", "second"), ("三", "3", "third"), ("四", "4", "fourth"))
_KNOWN_TYPES = {*WITH_OPTIONS, *NUMERIC, *TEMPORAL, FieldType.TEXT, FieldType.BOOLEAN, FieldType.PHONE, FieldType.EMAIL}


def _polarity(text: str) -> tuple[str, str] | None:
    """The yes or the no that the folded clause opens with, and the rest of the clause."""
    text = WORDS.hesitation.without(text).strip() or text
    for _ in range(4):
        yes, no = WORDS.yes.opens(text), WORDS.no.opens(text)
        if match := max(filter(None, (yes, no)), key=lambda each: each.end(), default=None):
            rest = text[match.end() :]
            mild = match is yes and WORDS.mild_yes.whole(match[0]) and not WORDS.yes.opens(rest)
            turns = WORDS.no.opens(rest) if mild else None  # 好的不用
            return (NO, rest[turns.end() :]) if turns else (YES if match is yes else NO, rest)
        if not (subject := WORDS.verdict_on.opens(text)):
            return None
        text = text[subject.end() :].strip()
    return None


def _verdict(message: Message, clause: Clause) -> str | None:
    """Yes or no, for a clause that says nothing else, or that ends by approving a read-back: 我核对过了没问题."""
    text = clause.text[:80] if clause.mood is Mood.STATES else ""
    if found := _polarity(text):
        rest = WORDS.thanks.without((WORDS.yes if found[0] == YES else WORDS.no).without(found[1]))
        if not content(WORDS.verdict_on.without(rest)):
            return found[0]
    match = WORDS.approves.closes(WORDS.particle.without(text).strip()) if message.context.confirming else None
    rest = match.string[: match.start()] if match else ""
    hedged = any(each.within(rest) for each in (WORDS.denies, WORDS.reservation, WORDS.wait))
    return YES if match and not hedged and not message.labels_in(clause) and len(content(rest)) <= 4 else None


def verdicts(message: Message) -> Iterator[Claim]:
    """A yes or a no to a read-back or an offer."""
    found = {
        each: one for each in message.open_clauses if each not in message.answering and (one := _verdict(message, each))
    }
    words = " ".join(map(message.words, found))
    yield from map(claim, found)
    if NO in found.values():
        yield Claim(0, 0, (said.No(words=words),))
    elif found and _wholehearted(message, list(found)):
        yield Claim(0, 0, (said.Yes(words=words),))


def _wholehearted(message: Message, clauses: list[Clause]) -> bool:
    """ "Yes, but…" and "OK, wait" are no yes. A yes may come with other values, or with a plea for haste."""
    rest = [e for e in message.open_clauses if e not in (*clauses, *message.answering) and message.leftover(e)]
    stated = [each.text for each in rest if each.mood is Mood.STATES]
    if _hesitates(message) or (all(map(_is_mild, clauses)) and (message.has(said.Question) or len(stated) < len(rest))):
        return False
    hurries = WORDS.haste.within(message.text) and not message.correcting
    doubts = any(WORDS.denies.within(each) or (WORDS.wish.within(each) and not hurries) for each in stated)
    return not doubts and (bool(message.answering) or not WORDS.but.within(message.text))


def _is_mild(clause: Clause) -> bool:
    return WORDS.mild_yes.whole(WORDS.particle.without(clause.text))


def _hesitates(message: Message) -> bool:
    return message.has(said.Pause, said.Unknown) or said.SmallTalk("wait") in message.changes


def booleans(message: Message) -> Iterator[Claim]:
    """The answer to a pending yes or no question."""
    context = message.context
    asked = [each.spec for each in message.pending if each.spec.type is FieldType.BOOLEAN]
    spec = next((each for each in asked if not message.touched(each.key)), None)
    if spec is None or context.confirming:
        return
    found = [(clause, value) for clause in message.open_clauses if (value := _boolean_in(message, spec, clause))]
    firm = [each for each in found if not _is_mild(each[0])]
    if not found or (not firm and (message.has(said.Question) or _hesitates(message))):
        return
    clause, value = (firm or found)[0]
    old = context.values if message.correcting else context.last_set
    sets = [each for each in message.changes if isinstance(each, said.Set)]
    overwrites = any(each.field in old and each.value != context.values.get(each.field) for each in sets)
    if not (overwrites and WORDS.no.whole(WORDS.hesitation.without(clause.text))):  # "no, make it Friday"
        yield claim(clause, said.Set(spec.key, value, words=message.words(clause)), answer=True)
        yield from (claim(each, answer=True) for each, _ in found)


def _boolean_in(message: Message, spec: FieldSpec, clause: Clause) -> str | None:
    """A yes or a no, the start of one of the field's phrases, or the question's own verb: 不带, "we do"."""
    text, question = clause.text[:80], fold(f"{spec.question} {spec.label}")
    if clause.mood is not Mood.STATES or WORDS.correcting.within(text):
        return None
    opening, denied = _polarity(text), bool(WORDS.denies.within(text))
    if clause in message.answering:
        return opening[0] if opening and not is_han(text) and not message.correcting else None
    # "Is it your first?" and "have you before?" are both answered by saying what one has, or has done.
    first, new = bool(WORDS.first_time.within(question)), bool(WORDS.first_time.within(text))
    recounts = (first or WORDS.ever.within(question)) and (new or WORDS.experience.within(text))
    if recounts and not _verdict(message, clause):
        return YES if (new != denied) == first else NO
    if any(each.whole and spec.key not in each.keys for each in message.labels_in(clause)) and not opening:
        return None
    if WORDS.no_objection.within(text) and (not opening or opening[0] == YES):
        return YES
    if opening and (not is_han(text) or message.leftover(clause) <= 2):
        return NO if WORDS.mild_yes.opens(text) and WORDS.denies.within(opening[1]) else opening[0]
    if WORDS.goes_without.within(text):
        return NO
    phrases = [(fold(each), option.value) for option in spec.options for each in option.synonyms if len(each) > 3]
    if len(near := {value for phrase, value in phrases if is_han(phrase) and phrase[:3] in text}) == 1:
        return near.pop()
    asked = set(terms(question))
    rest = set(content(WORDS.affirms.without(WORDS.denies.without(WORDS.hesitation.without(text)))))
    if len(rest - asked) > 1 or message.starts:
        return None
    verb = WORDS.affirms.within(text)
    echoes = verb and (not is_han(text) or verb[0][-1] in asked or WORDS.offer_question.within(question))
    repeats = (rest and rest <= asked) or (is_han(text) and len(asked & rest) > 1)
    return NO if denied else YES if echoes or repeats else None


def experience(message: Message) -> Iterator[Claim]:
    """A first message may say whether this is a first time before that is asked."""
    for traits in message.vocabulary.of_type(FieldType.BOOLEAN) if message.opening else ():
        first = bool(WORDS.first_time_field.within(traits.wording))
        if message.touched(traits.key) or not (first or WORDS.ever.within(traits.question)):
            continue
        for clause in (each for each in message.open_clauses if each.mood is Mood.STATES):
            if match := (new := WORDS.newcomer.within(clause.text)) or WORDS.returning.within(clause.text):
                denied = bool(WORDS.negation.closes(clause.text[: match.start()]))
                change = said.Set(traits.key, YES if (bool(new) != denied) == first else NO, words=match[0])
                yield Claim(clause.start + match.start(), clause.start + match.end(), (change,), True, guess=True)
                break


def bare_answers(message: Message) -> Iterator[Claim]:
    """A reply that only the pending question makes a value of."""
    clauses = [each for each in message.open_clauses if each.mood is not Mood.INQUIRES and len(each.text) < 80]
    for clause in clauses if message.pending and not message.answering and not message.context.confirming else ():
        if change := _bare(message, message.pending[0], clause):
            yield claim(clause, change, answer=True)
            return


def _bare(message: Message, traits: Traits, clause: Clause) -> said.Change | None:
    spec, words, core = traits.spec, message.words(clause), " ".join(WORDS.hedge.without(clause.text).split())
    nothing = [each.value for each in spec.options if spec.type in LISTED and WORDS.none_option.whole(fold(each.value))]
    if (none := WORDS.none.within(clause.text)) and message.leftover(clause) <= len(content(none[0])) * 2:
        if nothing or (spec.type in NUMERIC and spec.min in (None, "0") and spec.required):
            return said.Set(spec.key, nothing[0] if nothing else "0", words=words)
        if not spec.required:
            return said.Decline(spec.key, words=words)
        if spec.type is FieldType.TEXT and not WORDS.no.whole(core):
            return said.Unknown(spec.key, words=words)
    value = None
    if spec.type is FieldType.MULTICHOICE and WORDS.every_option.whole(core) and spec.offered == spec.options:
        value = join_options(spec, {each.value for each in spec.options} - set(nothing))
    elif spec.type in LISTED and WORDS.picks.whole(core):
        places = [number for number, names in enumerate(_ORDINALS) if any(name in core for name in names)]
        picked = spec.offered[-1:] if WORDS.last.within(core) else spec.offered[places[0] :] if places else ()
        value = picked[0].value if picked else None
    elif spec.type in TEMPORAL:
        value = _moment(message, traits, core)
    return said.Set(spec.key, value, words=words) if value else None


def _moment(message: Message, traits: Traits, text: str) -> str | None:
    spec, context = traits.spec, message.context
    held = context.held.get(spec.key, "")
    if spec.type is FieldType.DATE and WORDS.same_day.whole(text):
        given = {context.values.get(each.key) for each in message.vocabulary.of_type(FieldType.DATE)} - {None}
        return given.pop() if len(given) == 1 else None
    if spec.type is not FieldType.TIME and (len(held) != 10 or spec.type is FieldType.DATE):
        period = find_period(text, context.now)
        return parse_value(spec, text, context.now) or (f"{period.value}/{period.until}" if period else None)
    value = parse_value(FieldSpec("", "", FieldType.TIME), text, context.now)
    found = find_values(f"at {text}", context.now)
    span = Span(0, 0, "time", {spec.key: value or ""}, found=found[0] if found else None)
    return settled(message, traits, Pair(span, spec.key, 0), context.values)


def other_types(message: Message) -> Iterator[Claim]:
    """A field of a type that the reader does not know is read by the type's own parser, after its label or in reply."""
    for traits in (each for each in message.vocabulary.fields.values() if each.spec.type not in _KNOWN_TYPES):
        places = [(0, len(message.text))] * (traits in message.pending)
        for clause in message.open_clauses:
            for label in (each for each in message.labels_in(clause) if each.whole and traits.key in each.keys):
                link = WORDS.link.opens(message.text[label.end : clause.end])
                places += [(label.end + (link.end() if link else 0), end) for end in (len(message.text), clause.end)]
            places += [(clause.start, clause.end)] * (traits in message.pending)
        for start, end in places:
            words = re.sub(r"[\s.。!]+$", "", message.original[start:end].strip())
            if value := parse_value(traits.spec, words, message.context.now):
                yield Claim(start, end, (said.Set(traits.key, value, words=words),), answer=True)
                break
