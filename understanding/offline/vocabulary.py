"""What the reader learns from a form alone, worked out once for each form."""

import re
from dataclasses import dataclass, replace
from enum import Enum, auto
from functools import lru_cache

from slots.computing import LENGTHS
from slots.spec import NUMERIC, TEMPORAL, FieldSpec, FieldType, FormSpec
from slots.text import fold
from slots.words import any_of
from understanding.offline.lexicon import HAN, WORDS, content, equivalents, is_han, terms
from understanding.offline.spellings import Spotter, label_spellings, value_spellings

_ASKED_UNIT = re.compile(rf"(?:几|多少)个?([{HAN}])|how many ([a-z]+)")


class Role(Enum):
    """Where or when something starts, or where or when it ends."""

    ORIGIN = auto()
    GOAL = auto()


class Holds(Enum):
    """What a text field is for. The value names the words that tell it, and the first that fits counts."""

    CODE = "code_field"
    ACCOUNT = "account_field"  # sentences: a fault, a reason, a note
    PERSON = "person_field"
    GROUP = "group_field"  # a department, a class, a company
    PLACE = "place_field"
    THING = "goods_field"  # also whatever no words tell


@dataclass(frozen=True, eq=False)
class Traits:
    spec: FieldSpec
    name: str  # the folded label and aliases
    question: str
    terms: frozenset[str]
    role: Role | None
    holds: Holds | None
    units: tuple[str, ...]
    counts_people: bool
    verb: str  # what stands before the blank of a Chinese question: 借 in 想借哪本书

    @property
    def key(self) -> str:
        return self.spec.key

    @property
    def wording(self) -> str:
        return f"{self.name} {self.question}"

    @property
    def from_a_roster(self) -> bool:
        directory = self.spec.directory
        return directory is not None and (directory.people or holds_of(fold(self.spec.label)) is Holds.PERSON)


class Vocabulary:
    def __init__(self, form: FormSpec) -> None:
        self.form = form
        self.fields = {spec.key: _traits(spec) for spec in form.fields if spec.asked}
        # A stay begins with an arrival and ends with a departure, the other way round from a journey.
        dates = self.of_type(FieldType.DATE, FieldType.DATETIME)
        self.stay = len(dates) == 2 and bool(
            WORDS.comes_in.within(dates[0].wording) or WORDS.goes_out.within(dates[1].wording)
        )
        for traits, role in zip(dates if self.stay else (), Role, strict=False):
            self.fields[traits.key] = replace(traits, role=role)
        specs = [traits.spec for traits in self.fields.values()]
        self.names = fold(" ".join([form.title, *form.triggers]))
        self.titles = re.compile(any_of([form.title, *form.triggers]))
        self.wording = " ".join([self.names, *(traits.wording for traits in self.fields.values())])
        self.labels = Spotter(pair for spec in specs for pair in label_spellings(spec))
        self.options = Spotter(pair for spec in specs for pair in value_spellings(spec, self.names))
        self.task = frozenset(terms(WORDS.title_filler.without(self.names)))
        self.terms = self.task.union(*(traits.terms for traits in self.fields.values()))
        title = re.sub(r"\(.*", "", fold(form.title))
        looks_up = WORDS.looks_up.opens(title) or WORDS.looks_up.closes(title)
        self.sought = WORDS.looks_up.without(title).strip() if looks_up else ""  # what a form for looking up is about
        self.texts = [traits for traits in self.fields.values() if traits.holds]
        accounts = [each.wording for each in self.holding(Holds.ACCOUNT)]
        self.takes_faults = any(map(WORDS.trouble_field.within, accounts)) or bool(WORDS.repairs.within(self.names))
        self.periods = [pair for kind in sorted(TEMPORAL) if (pair := self._start_and_end(kind))]

    def of_type(self, *types: FieldType) -> list[Traits]:
        return [traits for traits in self.fields.values() if traits.spec.type in types]

    def holding(self, holds: Holds) -> list[Traits]:
        return [traits for traits in self.texts if traits.holds is holds]

    def _start_and_end(self, kind: FieldType) -> tuple[Traits, Traits] | None:
        fields = self.of_type(kind)
        ends = len(fields) == 2 and (fields[1].role is Role.GOAL or self.computed_length(fields[1]))
        return (fields[0], fields[1]) if ends else None

    def computed_length(self, end: Traits) -> FieldSpec | None:
        """The field that the engine works out from this end and its start."""
        lengths = (each for each in self.form.fields if each.compute and each.compute.op in LENGTHS)
        return next((each for each in lengths if each.compute and each.compute.of[-1] == end.key), None)


@lru_cache(maxsize=256)
def vocabulary_of(form: FormSpec) -> Vocabulary:
    return Vocabulary(form)


def holds_of(*wordings: str) -> Holds | None:
    return next((each for wording in wordings for each in Holds if getattr(WORDS, each.value).within(wording)), None)


def _traits(spec: FieldSpec) -> Traits:
    label, question = fold(spec.label), fold(spec.question).strip(" ?。.")
    name, unlisted = " ".join([label, *map(fold, spec.aliases)]), question
    for option in spec.options[:20]:
        unlisted = unlisted.replace(fold(option.value), " ")
    people = WORDS.people_field.within(f"{name} {question}") or WORDS.people.whole(fold(spec.unit))
    blank = WORDS.blank.within(question) if is_han(question) else None
    verb = (
        re.search(rf"[{HAN}]{{1,2}}$", WORDS.question_opening.without(question[: blank.start()].rstrip("了")))
        if blank
        else None
    )
    return Traits(
        spec=spec,
        name=name,
        question=question,
        terms=frozenset(content(f"{name} {unlisted}")),
        role=_role(label, spec.key.replace("_", " ").lower(), question),
        holds=holds_of(label, question) or Holds.THING if spec.type is FieldType.TEXT else None,
        units=_units(spec, name, question) if spec.type in NUMERIC else (),
        counts_people=spec.type is FieldType.INTEGER and bool(people),
        verb=verb[0] if verb else "",
    )


def _role(*wordings: str) -> Role | None:
    for wording in wordings:
        origin, goal = WORDS.origin_field.within(wording), WORDS.goal_field.within(wording)
        if bool(origin) != bool(goal):
            return Role.ORIGIN if origin else Role.GOAL
    return None


def _units(spec: FieldSpec, name: str, question: str) -> tuple[str, ...]:
    """Words that may follow the field's number: its unit, what its question counts, and its label's own words."""
    units = [fold(spec.unit).removeprefix("个") or fold(spec.unit)]
    units += [match[1] or match[2] for match in _ASKED_UNIT.finditer(question)]
    units += re.findall(rf"(?:几|多少)[个位名]([{HAN}]{{2}})$", question)
    units += [re.sub("(?<=..)人数$|数量?$", "", word) for word in name.split() if not WORDS.filler.whole(word)]
    units += [other for unit in units for other in equivalents(unit)]
    return tuple(unit for unit in dict.fromkeys(units) if unit and unit != "number")
