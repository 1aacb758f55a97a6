"""What the reader's steps hand to each other. None of it can be changed: a step returns something new."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from enum import Enum, auto
from functools import cached_property
from typing import Literal, Protocol

from slots.values import Found
from understanding.changes import Change, Context
from understanding.offline.clauses import Clause, Mood
from understanding.offline.lexicon import REACH, WORDS, content, weight
from understanding.offline.vocabulary import Holds, Role, Traits, Vocabulary

READ = "\0"  # stands for each character that has been accounted for
_UNPLACED = Clause(0, 0, "", Mood.STATES)  # values are found before the clauses, which must not cut them
NUMBERS = ("number", "money")
Kind = Literal["option", "boolean", "number", "money", "date", "time", "phone", "email", "text"]


class Stretch(Protocol):
    @property
    def start(self) -> int: ...
    @property
    def end(self) -> int: ...


def inside(inner: Stretch, outer: Stretch) -> bool:
    return outer.start <= inner.start and inner.end <= outer.end


def overlap(one: Stretch, other: Stretch) -> bool:
    return one.start < other.end and other.start < one.end


class Stance(Enum):
    GIVEN = auto()
    DENIED = auto()
    OLD = auto()  # the value that is being corrected
    MORE = auto()
    LESS = auto()


@dataclass(frozen=True)
class Label:
    start: int
    end: int
    keys: tuple[str, ...]
    whole: bool  # the label or an alias, not just one of its words


@dataclass(frozen=True, eq=False)
class Span:
    """Words that could be the value of some fields."""

    start: int
    end: int
    kind: Kind
    values: Mapping[str, str]  # by field; empty text for an impossible value
    clause: Clause = _UNPLACED
    found: Found | None = None
    unit: str = ""
    weak: bool = False  # only a part of an option, or too common a word to count without support
    counted: frozenset[str] = frozenset()  # fields whose unit follows it
    named: frozenset[str] = frozenset()  # fields whose label stands next to it
    before: str = ""  # its clause's words since the previous span
    after: str = ""
    stance: Stance = Stance.GIVEN
    role: Role | None = None
    role_weight: int = 0
    holds: Holds | None = None  # what a name is the name of, where its shape tells
    shape: float = 0  # how much a text looks like a value, whatever stands around it

    @property
    def said(self) -> str:
        return self.clause.text[self.start - self.clause.start : self.end - self.clause.start]

    @property
    def lead(self) -> str:
        """Its clause up to it."""
        return self.clause.text[: self.start - self.clause.start][-2 * REACH :]

    @property
    def rest(self) -> str:
        return self.clause.text[self.end - self.clause.start :][:REACH]

    @property
    def measures(self) -> bool:
        """Whether it is a number of nights, kilometres or the like, and so no amount of money."""
        unit = self.unit.removeprefix("个")
        return self.kind == "number" and bool(WORDS.measure.whole(unit) or WORDS.days.whole(unit))

    @property
    def telling(self) -> bool:
        """Whether it is what it seems. A bare number, or a part of an option, may as well be a part of a name."""
        return not self.weak and self.kind != "boolean" and (self.kind != "number" or bool(self.counted))


@dataclass(frozen=True)
class Pair:
    """A span as the value of one field, and how much speaks for that."""

    span: Span
    key: str
    score: float

    @property
    def value(self) -> str:
        return self.span.values[self.key]


@dataclass(frozen=True)
class Claim:
    """A stretch that a step has accounted for, and what it proposes."""

    start: int
    end: int
    changes: tuple[Change, ...] = ()
    answer: bool = False  # it gives a field its answer, and is no command, question or small talk
    guess: bool = False


def claim(stretch: Stretch, *changes: Change, answer: bool = False, guess: bool = False) -> Claim:
    return Claim(stretch.start, stretch.end, changes, answer, guess)


@dataclass(frozen=True)
class Message:
    vocabulary: Vocabulary
    original: str
    text: str  # folded
    context: Context
    clauses: tuple[Clause, ...]
    labels: tuple[Label, ...]
    spans: tuple[Span, ...]
    claims: tuple[Claim, ...] = ()
    correcting: bool = False
    starts: bool = False  # it asks for the form's task

    def after(self, claims: Iterable[Claim]) -> "Message":
        return replace(self, claims=(*self.claims, *more)) if (more := tuple(claims)) else self

    @cached_property
    def changes(self) -> list[Change]:
        return [change for each in self.claims for change in each.changes]

    @cached_property
    def pending(self) -> list[Traits]:
        return [self.vocabulary.fields[key] for key in self.context.asked if key in self.vocabulary.fields]

    @cached_property
    def describing(self) -> bool:
        """Whether the bot awaits a description, which may hold any words."""
        return any(each.holds is Holds.ACCOUNT for each in self.pending)

    @cached_property
    def writing(self) -> bool:
        return any(each.holds for each in self.pending)

    @cached_property
    def opening(self) -> bool:
        """Whether the ticket holds nothing yet, so that nothing in the message can overwrite a value."""
        return not self.context.values and not self.context.confirming

    @cached_property
    def open_clauses(self) -> list[Clause]:
        steering = [each for each in self.claims if not each.answer]
        return [clause for clause in self.clauses if not any(inside(clause, each) for each in steering)]

    @cached_property
    def answering(self) -> list[Clause]:
        answers = [each for each in self.claims if each.answer]
        return [clause for clause in self.clauses if any(overlap(clause, each) for each in answers)]

    @cached_property
    def unread(self) -> str:
        """The folded text, with `READ` for each character that has been accounted for."""
        return masked(self.text, self.claims)

    def words(self, first: Stretch, last: Stretch | None = None) -> str:
        return self.original[first.start : (last or first).end]

    def folded(self, stretch: Stretch) -> str:
        return self.text[stretch.start : stretch.end]

    def spans_in(self, clause: Clause) -> list[Span]:
        return [span for span in self.spans if span.clause is clause]

    def labels_in(self, clause: Clause) -> list[Label]:
        return [label for label in self.labels if clause.start <= label.start < clause.end]

    def leftover(self, clause: Clause, *, without: Sequence[Span] = ()) -> int:
        """How much the clause says beyond fillers, the form's own words, and what is accounted for or left out."""
        text = masked(self.unread, without)[clause.start : clause.end][:200]
        said = content(WORDS.cue.without(text) if without else text)
        return weight([term for term in said if term not in self.vocabulary.terms])

    def alone(self, span: Span) -> bool:
        """Whether the span's clause says nothing but values."""
        return not self.leftover(span.clause, without=self.spans_in(span.clause))

    def has(self, *kinds: type[Change]) -> bool:
        return any(isinstance(change, kinds) for change in self.changes)

    def touched(self, key: str) -> bool:
        return any(getattr(change, "field", None) == key for change in self.changes)


def masked(text: str, stretches: Iterable[Stretch]) -> str:
    for each in stretches:
        text = text[: each.start] + READ * (each.end - each.start) + text[each.end :]
    return text


def runs(text: str, clause: Clause) -> Iterator[tuple[int, int]]:
    """The stretches of the clause that are not masked in the text."""
    return (match.span() for match in re.compile(f"[^{READ}]+").finditer(text, clause.start, clause.end))
