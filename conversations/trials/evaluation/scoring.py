"""Compares predictions with labels, and words the report."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field

from django.utils.translation import gettext as _

from conversations.trials.evaluation.folder import Dialogue, SingleValue
from slots.spec import FieldType
from slots.text import clean

WORST = 10
_LOOSE_ENDS = re.compile(r"^the |,.*$|[ .]+$")  # labelled spans differ in a leading "the" and a trailing region


@dataclass
class Share:
    right: int = 0
    seen: int = 0

    def count(self, holds: bool) -> None:
        self.right += holds
        self.seen += 1

    def __str__(self) -> str:
        return f"{100 * self.right / self.seen:.1f}% ({self.right}/{self.seen})" if self.seen else "-"


@dataclass
class Miss:
    where: str
    text: str
    wanted: str | None
    got: str | None
    turns: int = 1  # how long it stayed wrong


@dataclass
class Tally:
    joint: Share = field(default_factory=Share)  # turns after which every field is right
    precision: Share = field(default_factory=Share)  # predicted values that are right
    recall: Share = field(default_factory=Share)  # labelled values that were predicted
    corrections: Share = field(default_factory=Share)  # changes of a value that were followed


def _same(kind: str, one: str | None, other: str | None) -> bool:
    if kind is FieldType.TEXT and one and other:
        return _LOOSE_ENDS.sub("", one.casefold().strip()) == _LOOSE_ENDS.sub("", other.casefold().strip())
    return one == other


class Scores:
    def __init__(self) -> None:
        self.languages: dict[str, Tally] = defaultdict(Tally)
        self.forms: dict[str, Tally] = defaultdict(Tally)
        self.fields: dict[str, dict[str, Tally]] = defaultdict(lambda: defaultdict(Tally))
        self.values: dict[str, Share] = defaultdict(Share)
        self.misses: list[Miss] = []

    def add_dialogue(self, dialogue: Dialogue, states: Sequence[Mapping[str, str]]) -> None:
        form = dialogue.form
        before: Mapping[str, str] = {}
        lasting: dict[str, Miss] = {}
        for turn, state in zip(dialogue.turns, states, strict=True):
            if turn.state is None:
                continue
            wholes, wrong = (self.languages[form.language], self.forms[form.slug]), {}
            for spec in form.fields:
                wanted, got = turn.state.get(spec.key), state.get(spec.key)
                right, own = _same(spec.type, wanted, got), self.fields[form.slug][spec.key]
                own.joint.count(right)
                for tally in (*wholes, own):
                    if got is not None:
                        tally.precision.count(right)
                    if wanted is not None:
                        tally.recall.count(right)
                    if spec.key in before and not _same(spec.type, before[spec.key], wanted):
                        tally.corrections.count(right)
                if not right:
                    miss = Miss(f"{dialogue.id} {spec.key}", turn.user, wanted, got)
                    wrong[spec.key] = self._note(miss, lasting.get(spec.key))
            for tally in wholes:
                tally.joint.count(not wrong)
            before, lasting = turn.state, wrong

    def _note(self, miss: Miss, earlier: Miss | None) -> Miss:
        if earlier and (earlier.wanted, earlier.got) == (miss.wanted, miss.got):
            earlier.turns += 1
            return earlier
        self.misses.append(miss)
        return miss

    def add_value(self, case: SingleValue, got: str | None) -> None:
        if case.labelled:
            right = _same(case.type, case.value, got)
            for name in (f"{case.language} {case.type}", _("All")):
                self.values[name].count(right)
            if not right:
                self.misses.append(Miss(f"values.jsonl {case.line + 1}", case.text, case.value, got))

    def report(self) -> Iterator[str]:
        headings = [_("All fields right"), _("Precision"), _("Recall"), _("Corrections")]
        if self.forms:
            rows = [[_("Form and field"), *headings]]
            for slug, tally in self.forms.items():
                rows += [_row(slug, tally), *(_row(f"  {key}", each) for key, each in self.fields[slug].items())]
            yield _table(rows)
        if self.misses:
            yield "\n".join([_("Worst misses: wrong values first, then those that lasted longest"), *self._worst()])
        if self.values:
            ordered = sorted(self.values.items(), key=lambda each: (each[0] == _("All"), each[0]))
            yield _table([[_("Single values"), _("Accuracy")], *([name, str(share)] for name, share in ordered)])
        if self.languages:
            yield _table([[_("Language"), *headings], *(_row(*each) for each in self.languages.items())])
        if not self.forms and not self.values:
            yield _("The folder has no labels, so nothing was scored.")

    def _worst(self) -> Iterator[str]:
        for miss in sorted(self.misses, key=lambda each: (each.got is None, -each.turns))[:WORST]:
            names = {"wanted": miss.wanted or "-", "got": miss.got or "-"}
            yield clean(f"{miss.where}: " + _("expected %(wanted)s, got %(got)s") % names)
            yield f"    {' '.join(clean(miss.text).split())[:200]}"


def _row(name: str, tally: Tally) -> list[str]:
    return [name, *map(str, (tally.joint, tally.precision, tally.recall, tally.corrections))]


def _width(text: str) -> int:
    return sum(2 if unicodedata.east_asian_width(char) in "WF" else 1 for char in text)


def _table(rows: list[list[str]]) -> str:
    widths = [max(map(_width, column)) + 2 for column in zip(*rows, strict=True)]
    padded = ([cell + " " * (width - _width(cell)) for cell, width in zip(row, widths, strict=True)] for row in rows)
    return "\n".join("".join(row).rstrip() for row in padded)
