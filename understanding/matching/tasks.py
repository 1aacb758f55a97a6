"""Whether a message asks for a form's task, and which of several forms it is for."""

import datetime as dt
import re
from collections.abc import Sequence
from functools import lru_cache
from itertools import islice, pairwise

from slots.spec import WITH_OPTIONS, FormSpec
from slots.text import fold
from slots.words import any_of
from understanding.matching.faqs import match_faq
from understanding.matching.features import WORDS, is_han, terms
from understanding.matching.likeness import MOST_OFFERED, Subjects, by_words

PLAIN, NEAR = 0.9, 0.4
_SIGN, _LEAD = 0.3, 0.25  # the least affinity that counts, and the lead that makes one form the only one
_SENTENCE = re.compile(r"[^,.;!?。\n]{1,200}")
_MOST_OPTIONS = 50  # of one field: a longer list is a roster, and says little of the task


@lru_cache(maxsize=256)
def _names(form: FormSpec) -> list[list[str]]:
    """The title and the triggers, each as its terms."""
    names = (re.sub(r"\(.*\)", "", fold(name)) for name in (form.title, *form.triggers))
    return [found for name in names if (found := terms(WORDS.pattern("title_filler").sub(" ", name)))]


def _closeness(name: list[str], said: list[str]) -> float:
    """The share of the name that was said. Chinese characters count in pairs, or spread out in their order."""
    if not is_han(name[0]):
        return len(set(name) & set(said)) / len(set(name))
    text = "".join(said)
    if set(name) <= set(said) and re.search(".{0,5}?".join(map(re.escape, name)), text):
        return 1
    pairs = [number for number, (one, two) in enumerate(pairwise(name)) if one + two in text]
    return len({*pairs, *(number + 1 for number in pairs)}) / len(name)


def asking_strength(form: FormSpec, text: str) -> float:
    """From 0 to 1: how plainly the folded text asks for the task."""
    best = 0.0
    for sentence in (match[0].strip() for match in islice(_SENTENCE.finditer(text), 40)):
        said = terms(sentence)
        closeness = max((_closeness(name, said) for name in _names(form)), default=0)
        if closeness <= best or WORDS.pattern("gives_up", "thanks").search(sentence):
            continue
        if WORDS.pattern("inquires").search(sentence) and not WORDS.pattern("how_to").search(sentence):
            continue
        if closeness >= 0.5 or WORDS.pattern("wish").search(sentence):
            best = closeness
    return best


def asks_for(form: FormSpec, text: str) -> bool:
    """Whether the message plainly asks for this form's task."""
    return asking_strength(form, fold(text)) >= PLAIN


def route(forms: Sequence[FormSpec], text: str, now: dt.datetime) -> list[FormSpec]:
    """The forms that a first message may be for, the likeliest first: one if sure, up to three, or none."""
    return likeliest(forms, affinities(forms, text))


def likeliest(forms: Sequence[FormSpec], scores: Sequence[float]) -> list[FormSpec]:
    order = sorted(range(len(forms)), key=lambda number: -scores[number])[:MOST_OFFERED]
    if not forms or (best := max(scores)) < _SIGN:
        return []
    return [forms[number] for number in order if scores[number] > max(best - _LEAD, _SIGN / 2)]


def affinities(forms: Sequence[FormSpec], text: str) -> list[float]:
    """For each form, how much speaks for it: 1 for its name, and less for its options, labels and FAQs."""
    folded = fold(text)[:500]
    alike = by_words(tasks_of(tuple(forms)), text)
    return [
        asking_strength(form, folded) + _mentions(form, folded) + 0.5 * match_faq(form, text).sure + likeness
        for form, likeness in zip(forms, alike, strict=True)
    ]


@lru_cache(maxsize=8)
def tasks_of(forms: tuple[FormSpec, ...]) -> Subjects:
    return Subjects([(form.title, *form.triggers) for form in forms], [" ".join(option_names(form)) for form in forms])


def option_names(form: FormSpec) -> list[str]:
    options = [
        option for field in form.fields if field.type in WITH_OPTIONS for option in field.options[:_MOST_OPTIONS]
    ]
    return [name for option in options for name in (option.value, *option.synonyms) if len(name) > 1]


@lru_cache(maxsize=256)
def _vocabulary(form: FormSpec) -> tuple[re.Pattern[str], re.Pattern[str]]:
    labels = [name for field in form.fields for name in (field.label, *field.aliases)]
    return re.compile(any_of(option_names(form))), re.compile(any_of(labels))


def _mentions(form: FormSpec, folded: str) -> float:
    options, labels = (len(set(pattern.findall(folded))) for pattern in _vocabulary(form))
    goods = (field.directory for field in form.list_fields if field.asked)
    options += sum(len(each.named_in(folded)) for each in goods if each and not each.people)
    return min(0.3 * options + 0.1 * labels, 0.6)
