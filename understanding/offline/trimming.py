"""Cutting a text value out of a message: without its lead-in and its tail, in the user's own characters."""

import re

from slots.text import CUT, fold
from understanding.changes import Add, Set
from understanding.offline.lexicon import WORDS, content, is_han
from understanding.offline.message import Clause, Message
from understanding.offline.names import frame, people
from understanding.offline.vocabulary import Holds, Traits

Span = tuple[int, int]
_EDGE = " \t\n,;:。、"
_CAPITALISED = re.compile(r"(?:[A-Z][\w.'-]{1,30} ){1,4}(?=(?:is|will|can)\b)")
_QUOTES = ('""', "''", "「」", "《》")


def give(message: Message, traits: Traits, spans: list[Span], kind: type[Set | Add] = Set) -> bool:
    """Proposes the spans as the field's value, unless they are empty."""
    pieces = [piece for start, end in spans if (piece := message.original[start:end].replace(CUT, "").strip())]
    value = ("，" if is_han("".join(pieces)) else ", ").join(pieces)
    if len(value) > 2 and fold(value[0] + value[-1]) in _QUOTES and fold(value[-1]) not in fold(value[1:-1]):
        value = value[1:-1]
    if not re.search(r"\w", value):
        return False
    message.changes.append(kind(traits.spec.key, value, words=message.original[spans[0][0] : spans[-1][1]]))
    for start, end in spans:
        message.claim(start, end)
        message.answering.update(each for each in message.clauses if each.start < end and start < each.end)
    return True


def spans_of(message: Message, clauses: list[Clause]) -> list[Span]:
    """The clauses as spans. Neighbours keep the punctuation between them."""
    spans: list[Span] = []
    for clause in clauses:
        previous = message.clauses[message.clauses.index(clause) - 1]
        if spans and previous.end == spans[-1][1] and CUT not in message.text[previous.end : clause.start]:
            spans[-1] = spans[-1][0], clause.end
        else:
            spans.append((clause.start, clause.end))
    return spans


def trim(message: Message, traits: Traits, span: Span, *, lead_in: bool = True) -> Span:
    start, end = span
    short = traits.holds is not Holds.ACCOUNT
    heads = [WORDS.lead_in, *[WORDS.lead_in_short] * short] if lead_in else []
    tails = [WORDS.tail, *[WORDS.tail_short] * short]
    for _ in range(4):
        text = message.text[start:end]
        start, end = start + len(text) - len(text.lstrip(_EDGE)), start + len(text.rstrip(_EDGE + ".!?~"))
        text = message.text[start:end]
        head = max((match.end() for each in heads if (match := each.opens(text))), default=0)
        tail = min((match.start() for each in tails if (match := each.closes(text))), default=len(text))
        # What is left must be long enough to be an answer: the name 向来 has no tail.
        head = head if len(text[head:].strip()) > 1 and not _is_title(message, start, head) else 0
        tail = tail if tail - head > 1 else len(text)
        if (head, tail) == (0, len(text)):
            break
        start, end = start + head, start + tail
    return start, max(start, end)


def _is_title(message: Message, start: int, length: int) -> bool:
    """Whether a would-be lead-in has a capital in mid-sentence, as in "it's In Bruges"."""
    within = re.search(r"\w $", message.text[max(0, start - 2) : start])
    return bool(within) and length > 1 and message.original[start : start + length].istitle()


def bare_answer(message: Message, traits: Traits, span: Span) -> Span:
    """Also without the words that only repeat the question, as 来领 does in 周禾来领."""
    start, end = trim(message, traits, span)
    if traits.holds is Holds.ACCOUNT:
        return start, end
    if traits.holds is Holds.PERSON and span[1] - span[0] > 3:
        for first, last in people(message, message.text[slice(*span)]):
            return span[0] + first, span[0] + last
    if traits.holds is Holds.PERSON and (name := _CAPITALISED.match(message.original[start:end])):
        return start, start + len(name[0].rstrip())
    verb, rest = frame(traits.question)
    for echo in filter(None, (verb, verb[:1])):
        if message.text.startswith(echo, start) and end - start > len(echo) + 2 + (echo != verb):
            start += len(echo)
            break
    if len(rest) > 1 and traits.holds is not Holds.THING and (at := message.text.find(rest, start + 2, end)) > 0:
        end = at
    if traits.holds is Holds.PERSON and end - start > 4 and message.text.endswith(deed := traits.name[:2], start, end):
        end -= len(deed) * bool(WORDS.beside_a_person.within(deed))  # 领取 of 领取人
    if traits.holds is Holds.PLACE and (moves := WORDS.moves_there.closes(message.text[start + 2 : end])):
        end = start + 2 + moves.start()
    if traits.holds is Holds.PERSON and (comes := WORDS.comes.within(message.text[start + 2 : end])):
        end = start + 2 + comes.start()
    return trim(message, traits, (start, end), lead_in=False)


def has_substance(message: Message, span: Span) -> bool:
    """Whether the span says more than "sorry", "no", or the task's own name."""
    said = message.text[slice(*span)][:200]
    text = WORDS.apology.without(said)
    if WORDS.yes.whole(bare := WORDS.particle.without(text)) or WORDS.no.whole(bare):
        return False
    found = content(text)
    if WORDS.none.within(said) and set(content(WORDS.none.without(said))) <= message.vocabulary.terms:
        return False
    if not found:
        return WORDS.also_a_name.whole(text)
    return not (len(found) > 1 and set(found) <= message.vocabulary.task)


def is_remnant(message: Message, clause: Clause) -> bool:
    """Whether the clause only led into something that the denylist cut."""
    return clause.cut and message.leftover(clause) <= 3
