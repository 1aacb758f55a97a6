"""Cutting a text value out of a message: without its lead-in and its tail, in the user's own characters."""

import re

from slots.text import CUT, fold
from understanding.offline.clauses import Clause
from understanding.offline.lexicon import WORDS, content, is_han
from understanding.offline.message import Message, Span
from understanding.offline.vocabulary import Holds, Traits

_EDGE = " \t\n,;:。、"
_QUOTES = ('""', "''", "「」", "《》")


def text_span(message: Message, traits: Traits, clause: Clause, start: int, end: int) -> Span | None:
    """What stands between the two places as a value of the field, if anything is left of it."""
    start, end = trim(message, traits, start, end)
    value = message.original[start:end].replace(CUT, "").strip()
    if len(value) > 2 and fold(value[0] + value[-1]) in _QUOTES and fold(value[-1]) not in fold(value[1:-1]):
        value = value[1:-1]
    worth = re.search(r"\w", value) and has_substance(message, message.text[start:end])
    return Span(start, end, "text", {traits.key: value}, clause) if worth else None


def trim(message: Message, traits: Traits, start: int, end: int) -> tuple[int, int]:
    short = traits.holds is not Holds.ACCOUNT
    heads, tails = [WORDS.lead_in, *[WORDS.lead_in_short] * short], [WORDS.tail, *[WORDS.tail_short] * short]
    for _ in range(4):
        text = message.text[start:end]
        start, end = start + len(text) - len(text.lstrip(_EDGE)), start + len(text.rstrip(_EDGE + ".!?~"))
        text = message.text[start:end]
        head = max((match.end() for each in heads if (match := each.opens(text))), default=0)
        tail = min((match.start() for each in tails if (match := each.closes(text))), default=len(text))
        # A capital in mid-sentence begins a title, as in "it's In Bruges".
        titled = (
            head > 1 and message.text[start - 1 : start] == " " and message.original[start : start + head].istitle()
        )
        # What is left must be long enough to be an answer: the name 向来 has no tail.
        head = head if len(text[head:].strip()) > 1 and not titled else 0
        tail = tail if tail - head > 1 else len(text)
        if (head, tail) == (0, len(text)):
            break
        start, end = start + head, start + tail
    return start, max(start, end)


def has_substance(message: Message, said: str) -> bool:
    """Whether the folded text says more than "sorry", "no", "as last time" or the task's own name."""
    text = WORDS.no_answer.without(WORDS.apology.without(said[:200]))
    if WORDS.yes.whole(bare := WORDS.particle.without(text)) or WORDS.no.whole(bare):
        return False
    if WORDS.none.within(said) and set(content(WORDS.none.without(said[:200]))) <= message.vocabulary.terms:
        return False
    found = content(text)
    return not (len(found) > 1 and set(found) <= message.vocabulary.task) if found else WORDS.also_a_name.whole(text)


def joined(pieces: list[str]) -> str:
    return ("，" if is_han("".join(pieces)) else ", ").join(pieces)


def is_remnant(message: Message, clause: Clause) -> bool:
    """Whether the clause only led into something that the denylist cut."""
    return clause.cut and message.leftover(clause) <= 3


def only_corrects(message: Message, clause: Clause) -> bool:
    """型号说错了 leads into a correction, and is no text."""
    named = any(each.whole for each in message.labels_in(clause)) and WORDS.amend.closes(clause.text)
    corrects = named or WORDS.corrects_text.within(clause.text)
    return bool(corrects) and set(content(WORDS.apology.without(clause.text))) <= message.vocabulary.terms
