"""A message being read: its clauses, the possible values in it, and what has been accounted for."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from enum import Enum, auto
from functools import cached_property

from slots.text import CUT, fold
from understanding.changes import Change, Context
from understanding.offline.lexicon import HAN, WORDS, content, terms, weight
from understanding.offline.vocabulary import Role, Traits, Vocabulary

MAX_CLAUSES = 32  # the rest of a longer message is one clause, which bounds the time that reading takes
_BREAK = re.compile(rf"[,;!?。\n…]+|\.(?:\.+|(?![a-z0-9]))|(?<=[{HAN}]) +(?=[{HAN}])| [-–—]+ |(?:{CUT})+")
_NOT_HAN = re.compile(f"[^{HAN}]")
_TITLE = re.compile(r"\b(?:mrs?|ms|dr|st|prof|no(?=\. ?\d)|[a-z])\.")


class Mood(Enum):
    STATES = auto()
    REQUESTS = auto()  # a request put as a question, which gives its values
    SEEKS = auto()  # "is there…": gives what it looks for
    INQUIRES = auto()  # a real question, which gives none


class Stance(Enum):
    GIVEN = auto()
    DENIED = auto()
    OLD = auto()  # the value that is being corrected
    MORE = auto()
    LESS = auto()


@dataclass(eq=False)
class Clause:
    start: int
    end: int
    text: str  # folded
    marked: bool  # ends in a question mark
    cut: bool  # touches something that the denylist removed
    task: frozenset[str] = frozenset()  # the terms of the form's title and triggers
    sought: str = ""  # what a form for looking something up is about
    continues: bool = False  # goes on with a request whose question mark is still to come
    spent: bool = False  # a command, a question or small talk, and so no answer

    @cached_property
    def mood(self) -> Mood:
        text = self.text if len(self.text) < 400 else f"{self.text[:200]} {self.text[-200:]}"
        wh = WORDS.wh.within(text)
        if WORDS.compares.within(text) and (wh or self.marked or WORDS.asks.within(text)):
            return Mood.INQUIRES
        if WORDS.searches.within(text) or self._looks_for_the_task():
            return Mood.SEEKS
        if wh and not WORDS.proposes.opens(text):
            return Mood.INQUIRES
        asks = wh or self.marked or WORDS.asks.within(text)
        if WORDS.inquires.within(text) and not WORDS.requests.within(text) and not WORDS.availability.within(text):
            return Mood.INQUIRES
        if not asks:
            return Mood.STATES
        if self.continues or WORDS.requests.within(text):
            return Mood.REQUESTS
        if WORDS.availability.within(text):
            return Mood.SEEKS
        # A bare "Friday?" or 那周五呢 proposes it.
        return Mood.INQUIRES if WORDS.asks.within(text.removesuffix("呢")) else Mood.REQUESTS

    def _looks_for_the_task(self) -> bool:
        """是哪个航班 and "tell me the trains on Friday" look for the very thing that the form is about."""
        if self.sought and self.sought in self.text:
            return bool(WORDS.wh.within(self.text))
        if which := WORDS.which.within(self.text):
            return bool(self.task.intersection(terms(self.text[which.end() :])[:2]))
        tells = WORDS.inquires.within(self.text) and not WORDS.wh.within(self.text)
        return bool(tells and self.task.intersection(content(self.text)[-1:]))


@dataclass(frozen=True)
class Label:
    start: int
    end: int
    keys: tuple[str, ...]
    whole: bool  # the label or an alias, not just one of its words


@dataclass(eq=False)
class Mention:
    """Words that could be the value of some fields."""

    start: int
    end: int
    kind: str  # "option", "boolean", or the kind of a `Found`
    values: dict[str, str]  # by field; empty text for an impossible value
    unit: str = ""
    bare: bool = False
    weak: bool = False  # too short or too common to count without support
    before: str = ""  # its clause's words since the previous mention
    after: str = ""
    stance: Stance = Stance.GIVEN
    role: Role | None = None
    role_weight: int = 0
    named: frozenset[str] = frozenset()  # fields whose label stands next to it
    counted: frozenset[str] = frozenset()  # fields whose unit follows it
    clause: Clause = field(init=False)


class Message:
    def __init__(self, vocabulary: Vocabulary, original: str, context: Context) -> None:
        self.vocabulary, self.original, self.context = vocabulary, original, context
        self.text = fold(original)
        self.pending: list[Traits] = [vocabulary.fields[key] for key in context.asked if key in vocabulary.fields]
        self.clauses: list[Clause] = []
        self.labels: list[Label] = []
        self.spotted: list[Mention] = []
        self.mentions: list[Mention] = []  # those of the spotted that may still answer something
        self.changes: list[Change] = []
        self.answering: set[Clause] = set()  # clauses that gave a field its answer
        self.correcting = False
        self.guessed = False  # something was taken on thin evidence
        self._unread = self.text
        self._leftovers: dict[tuple[str, bool], int] = {}

    def split(self, whole: list[tuple[int, int]]) -> None:
        """Finds the clauses. No break falls inside one of the `whole` spans."""
        text = list(self.text)
        for start, end in [*whole, *(match.span() for match in _TITLE.finditer(self.text))]:
            text[start:end] = _NOT_HAN.sub("_", self.text[start:end])
        masked = "".join(text)
        breaks = [match.span() for match in _BREAK.finditer(masked)]
        breaks += [match.span() for match in WORDS.new_clause.each(masked)]
        position = 0
        for start, end in [*sorted(breaks), (len(masked), len(masked))]:
            if len(self.clauses) < MAX_CLAUSES or start == len(masked):
                self._add_clause(position, start, masked[start:end])
                position = max(position, end)

    def _add_clause(self, start: int, end: int, closer: str) -> None:
        piece = self.text[start:end]
        if text := piece.strip():
            first = start + len(piece) - len(piece.lstrip())
            cut = closer.startswith(CUT) or self.text.endswith(CUT, 0, start)
            task, sought = self.vocabulary.task, self.vocabulary.sought
            continues = bool(WORDS.open_request.closes(self.text[:first]))
            self.clauses.append(Clause(first, first + len(text), text, "?" in closer, cut, task, sought, continues))

    def claim(self, start: int, end: int) -> None:
        self._unread = self._unread[:start] + "\0" * (end - start) + self._unread[end:]

    def spend(self, clause: Clause) -> None:
        clause.spent = True
        self.claim(clause.start, clause.end)

    def unread(self, span: Clause | Mention | Label) -> str:
        """The span's folded text, with NUL for each character that has been accounted for."""
        return self._unread[span.start : span.end]

    def words(self, span: Clause | Mention) -> str:
        return self.original[span.start : span.end]

    def open_clauses(self) -> list[Clause]:
        return [clause for clause in self.clauses if not clause.spent]

    def mentions_in(self, clause: Clause) -> list[Mention]:
        return [mention for mention in self.mentions if mention.clause is clause]

    def labels_in(self, clause: Clause) -> list[Label]:
        return [label for label in self.labels if clause.start <= label.start < clause.end]

    def leftover(self, clause: Clause, *, without: Sequence[Mention] = ()) -> int:
        """How much the clause says beyond fillers, the form's own words, and what is accounted for or left out."""
        text = self.unread(clause)[:200]
        for mention in without:
            start, end = mention.start - clause.start, mention.end - clause.start
            text = (text[:start] + " " * (end - start) + text[end:])[: len(text)]
        if (key := (text, bool(without))) not in self._leftovers:
            said = content(WORDS.cue.without(text) if without else text)
            self._leftovers[key] = weight([term for term in said if term not in self.vocabulary.terms])
        return self._leftovers[key]

    def has(self, *kinds: type[Change]) -> bool:
        return any(isinstance(change, kinds) for change in self.changes)

    def touched(self, key: str) -> bool:
        return any(getattr(change, "field", None) == key for change in self.changes)
