"""Whether a message asks for a form's task, and which of several forms it is for."""

import datetime as dt
import re
from collections.abc import Sequence
from functools import lru_cache
from itertools import pairwise

from slots.spec import FormSpec
from slots.text import fold
from understanding.offline.lexicon import WORDS, is_han, terms
from understanding.offline.questions import best_faq
from understanding.offline.vocabulary import vocabulary_of

PLAIN, NEAR = 0.9, 0.4
_SENTENCE = re.compile(r"[^,.;!?。\n]{1,200}")


@lru_cache(maxsize=256)
def _names(form: FormSpec) -> list[list[str]]:
    """The title and the triggers, each as its terms."""
    names = (re.sub(r"\(.*\)", "", fold(name)) for name in (form.title, *form.triggers))
    return [found for name in names if (found := terms(WORDS.title_filler.without(name)))]


def _closeness(name: list[str], said: list[str]) -> float:
    """The share of the name that was said. Chinese characters count in pairs, or spread out in their order."""
    if not is_han(name[0]):
        return len(set(name) & set(said)) / len(set(name))
    if re.search(".{0,5}?".join(map(re.escape, name)), text := "".join(said)):
        return 1
    pairs = [number for number, (one, two) in enumerate(pairwise(name)) if one + two in text]
    return len({*pairs, *(number + 1 for number in pairs)}) / len(name)


def asking_strength(form: FormSpec, text: str) -> float:
    """From 0 to 1: how plainly the folded text asks for the task."""
    best = 0.0
    for _, sentence in zip(range(40), (match[0].strip() for match in _SENTENCE.finditer(text)), strict=False):
        said = terms(sentence)
        closeness = max((_closeness(name, said) for name in _names(form)), default=0)
        if closeness <= best or WORDS.gives_up.within(sentence) or WORDS.thanks.opens(sentence):
            continue
        if WORDS.wh.within(sentence) and not WORDS.how_to.within(sentence):
            continue
        if closeness >= 0.5 or WORDS.wish.within(sentence):
            best = closeness
    return best


def asks_for(form: FormSpec, text: str) -> bool:
    """Whether the message plainly asks for this form's task."""
    return asking_strength(form, fold(text)) >= PLAIN


def route(forms: Sequence[FormSpec], text: str, now: dt.datetime) -> list[FormSpec]:
    """The forms that a first message may be for, the likeliest first: one if sure, none if there is no sign."""
    folded = fold(text)[:500]
    scores = sorted(((_affinity(form, folded), -number) for number, form in enumerate(forms)), reverse=True)
    return [forms[-number] for score, number in scores if score >= 0.3 and score > scores[0][0] - 0.25]


def _affinity(form: FormSpec, text: str) -> float:
    vocabulary = vocabulary_of(form)
    options = sum(end - start > 1 and found[0].rank < 2 for start, end, found in vocabulary.options.spot(text))
    labels = sum(found[0].rank == 0 for _, _, found in vocabulary.labels.spot(text))
    _, faq = best_faq(vocabulary, text)
    return asking_strength(form, text) + min(0.3 * options + 0.1 * labels, 0.6) + 0.5 * (faq >= 0.7)
