"""What the reader learns from a form alone, worked out once for each form."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from enum import Enum, auto
from functools import lru_cache

from slots.spec import LISTED, NO, NUMERIC, YES, FieldSpec, FieldType, FormSpec
from slots.text import fold
from understanding.offline.lexicon import HAN, WORDS, content, equivalents, is_han, terms
from understanding.offline.spellings import Meaning, Spotter, label_spellings, name_parts, option_spellings

_ASKED_DEED = re.compile(rf"([{HAN}]过)[吗么]")  # 学过 of 以前学过吗
_ASKED_UNIT = re.compile(rf"(?:几|多少)个?([{HAN}])|how many ([a-z]+)")


class Role(Enum):
    """Where or when something starts, or where or when it ends."""

    ORIGIN = auto()
    GOAL = auto()


class Holds(Enum):
    """What a text field is for."""

    ACCOUNT = auto()  # sentences: a fault, a reason, a note
    PERSON = auto()
    PLACE = auto()
    CODE = auto()
    THING = auto()


@dataclass(frozen=True)
class Traits:
    spec: FieldSpec
    name: str  # the folded label and aliases
    question: str
    terms: frozenset[str]
    role: Role | None
    holds: Holds | None
    units: tuple[str, ...]
    counts_people: bool


class Vocabulary:
    def __init__(self, form: FormSpec) -> None:
        self.form = form
        self.fields = {spec.key: _traits(spec) for spec in form.fields if spec.derive is None}
        # A stay begins with an arrival and ends with a departure, the other way round from a journey.
        dates = self.of_type(FieldType.DATE, FieldType.DATETIME)
        self.stay = len(dates) == 2 and bool(
            WORDS.comes_in.within(dates[0].name) or WORDS.goes_out.within(dates[1].name)
        )
        for traits, role in zip(dates if self.stay else (), Role, strict=False):
            self.fields[traits.spec.key] = replace(traits, role=role)
        specs = [traits.spec for traits in self.fields.values()]
        self.labels = Spotter(pair for spec in specs for pair in label_spellings(spec))
        self.names = fold(" ".join([form.title, *form.triggers]))
        self.options = Spotter(pair for spec in specs for pair in _spellings(spec, self.names))
        self.task = frozenset(terms(WORDS.title_filler.without(self.names)))
        title = re.sub(r"\(.*", "", fold(form.title))
        looks_up = WORDS.looks_up.opens(title) or WORDS.looks_up.closes(title)
        self.sought = WORDS.looks_up.without(title).strip() if looks_up else ""
        self.terms = self.task.union(*(traits.terms for traits in self.fields.values()))
        self.texts = [traits for traits in self.fields.values() if traits.holds]
        self.takes_faults = any(WORDS.trouble_field.within(traits.name) for traits in self.texts)

    def of_type(self, *types: FieldType) -> list[Traits]:
        return [traits for traits in self.fields.values() if traits.spec.type in types]


@lru_cache(maxsize=256)
def vocabulary_of(form: FormSpec) -> Vocabulary:
    return Vocabulary(form)


def _traits(spec: FieldSpec) -> Traits:
    label, question = fold(spec.label), fold(spec.question).strip(" ?。.")
    name, key = " ".join([label, *map(fold, spec.aliases)]), spec.key.replace("_", " ").lower()
    unlisted = question
    for option in spec.options[:20]:
        unlisted = unlisted.replace(fold(option.value), " ")
    return Traits(
        spec=spec,
        name=name,
        question=question,
        terms=frozenset(content(f"{name} {unlisted}")),
        role=_role(label, key, question),
        holds=_holds(label, question) if spec.type is FieldType.TEXT else None,
        units=_units(spec, name, question) if spec.type in NUMERIC else (),
        counts_people=spec.type is FieldType.INTEGER
        and bool(WORDS.people_field.within(f"{name} {question}") or WORDS.people.whole(fold(spec.unit))),
    )


def _role(*wordings: str) -> Role | None:
    for wording in wordings:
        origin, goal = WORDS.origin_field.within(wording), WORDS.goal_field.within(wording)
        if bool(origin) != bool(goal):
            return Role.ORIGIN if origin else Role.GOAL
    return None


def _holds(label: str, question: str) -> Holds:
    signs = {
        Holds.CODE: WORDS.code_field,
        Holds.ACCOUNT: WORDS.account_field,
        Holds.PERSON: WORDS.person_field,
        Holds.PLACE: WORDS.place_field,
    }
    found = (holds for wording in (label, question) for holds, sign in signs.items() if sign.within(wording))
    return next(found, Holds.THING)


def _units(spec: FieldSpec, name: str, question: str) -> tuple[str, ...]:
    """Words that may follow the field's number: its unit, what its question counts, and its label's own words."""
    units = [fold(spec.unit).removeprefix("个") or fold(spec.unit)]
    units += [match[1] or match[2] for match in _ASKED_UNIT.finditer(question)]
    units += [word.removesuffix("数量").removesuffix("数") for word in name.split() if not WORDS.filler.whole(word)]
    units += [other for unit in units for other in equivalents(unit)]
    return tuple(unit for unit in dict.fromkeys(units) if unit and unit != "number")


def _spellings(spec: FieldSpec, task: str) -> Iterator[tuple[str, Meaning]]:
    if spec.type in LISTED:
        yield from option_spellings(spec)
    elif spec.type is FieldType.BOOLEAN:
        for option in spec.options:
            if option.value in (YES, NO):
                for phrase in map(fold, option.synonyms):
                    yield phrase, Meaning(spec.key, option.value)
                    yield from ((other, Meaning(spec.key, option.value, 1)) for other in equivalents(phrase))
        if done := _ASKED_DEED.search(fold(spec.question)):
            yield done[1], Meaning(spec.key, YES, 1)
        # To name the subject of a boolean is to want it, unless that is negated.
        asked = " ".join(WORDS.boolean_frame.without(WORDS.filler.without(fold(spec.question))).strip(" ?").split())
        for name in (
            *map(fold, (spec.label, *spec.aliases)),
            *[asked] * (asked.isascii() and asked.isalpha() and is_han(spec.label)),
        ):
            subject = " ".join(WORDS.boolean_frame.without(name).strip(" ?").split()) or name
            parts = name_parts(subject)
            if not is_han(subject):
                parts = [
                    part for part in parts if len(parts) == 1 or part.endswith("ed") or not WORDS.everyday.whole(part)
                ]
                roots = [re.sub("(?:ing|ed)$", "", part) for part in parts if re.search(r"\w{3}(?:ing|ed)$", part)]
                parts += [root + ending for root in roots for ending in ("", "e", "ing")]
            parts = [part for part in parts if part not in task]  # to ask for the task says nothing of this field
            for spelling in (subject, *parts, *equivalents(subject)):
                yield spelling, Meaning(spec.key, YES, 1)
            for part in (subject, *parts):
                opposites = equivalents(f"不{part}" if is_han(part) else f"not {part}")
                yield from ((other, Meaning(spec.key, NO, 1)) for other in opposites)
            if not is_han(subject):
                yield f"un{subject}", Meaning(spec.key, NO, 1)
