"""A frozen copy laid out for reading, on the report page and in its workbook."""

from dataclasses import dataclass, field

from django.utils.translation import gettext as _

from classroom import material
from classroom.frozen import Frozen, Step, changes, guests, steps
from classroom.grading import Finding
from classroom.grading.predictions import Cell, compared
from classroom.models import Submission
from sheets.row import TICKET, USER
from slots.schema.parts import type_title
from slots.schema.sheet import Pen
from slots.spec import FormSpec


@dataclass(frozen=True)
class Talk:
    name: str
    title: str
    lines: list[tuple[Step, list[tuple[str, str, str]]]]  # each turn with the cells that it changed
    prediction: list[Cell] = field(default_factory=list)  # beside what its turn did


@dataclass(frozen=True)
class Mark:
    point: str
    title: str
    earned: bool
    overridden: bool
    findings: list[Finding]


def talk(form: FormSpec, frozen: Frozen, name: str, title: str = "") -> Talk:
    turns = list(steps(frozen, name))
    prediction = [cell for step in turns for cell in compared(form, step)]
    return Talk(name, title, [(step, changes(form, step)) for step in turns], prediction)


def trial_talks(form: FormSpec, frozen: Frozen) -> list[Talk]:
    return [talk(form, frozen, kind, texts["title"]) for kind, texts in material.load("homework")["trials"].items()]


def guest_talks(form: FormSpec, frozen: Frozen) -> list[Talk]:
    return [talk(form, frozen, name, _("Guest %d") % number) for number, name in enumerate(guests(frozen), 1)]


def marks(submission: Submission) -> list[Mark]:
    titles, earned = material.load("homework")["points"], submission.earned
    changed = {point for point, automatic in submission.automatic.items() if earned[point] != automatic}
    return [
        Mark(point := each["point"], titles[point], earned[point], point in changed, each["findings"])
        for each in submission.marks["points"]
    ]


def field_headings() -> list[str]:
    return [_("Field"), _("Kind of answer"), _("Question"), _("Options"), _("Required")]


def field_rows(form: FormSpec) -> dict[str, list[str]]:
    return {
        each.key: [
            each.label,
            type_title(each.type),
            each.question,
            " / ".join(option.value for option in each.options),
            "✓" if each.required and not each.sources else "",
        ]
        for each in form.fields
    }


def rules(form: FormSpec) -> list[str]:
    return [
        f"{Pen(form, form.language).condition(rule.condition) or ' / '.join(rule.keywords)} → {rule.reason}"
        for rule in form.handoff
    ]


def table(frozen: Frozen) -> tuple[list[str], list[list[str]]]:
    """Headings and rows. The ticket's number comes first, and a row's user is the title of its conversation."""
    keys = [key for key, _heading in frozen["columns"]]
    rows = [row | {USER: _speaker(frozen, row[USER])} for row in frozen["rows"]]
    return [heading for _key, heading in frozen["columns"]], [[row[key] for key in keys] for row in rows]


def _speaker(frozen: Frozen, user: str) -> str:
    kind, _dash, attempt = user.rpartition("-")
    if texts := material.load("homework")["trials"].get(kind):
        return str(texts["title"] if attempt == "1" else f"{texts['title']} ({attempt})")
    numbers = {frozen["guests"].get(name): number for number, name in enumerate(guests(frozen), 1)}
    return _("Guest %d") % numbers[user] if user in numbers else _("An earlier guest")


def own_cells_first(form: FormSpec, frozen: Frozen) -> tuple[list[str], list[list[str]]]:
    """The table for a page, where a phone shows only the first few columns. The ticket's number comes last."""
    keys = [key for key, _heading in frozen["columns"]]
    order = sorted(range(len(keys)), key=lambda at: (keys[at] not in form.by_key, keys[at] == TICKET, keys[at] == USER))
    headings, rows = table(frozen)
    return [headings[at] for at in order], [[row[at] for at in order] for row in rows]
