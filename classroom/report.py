"""A frozen copy laid out for reading, on the report page and in its workbook."""

from dataclasses import dataclass

from django.utils.translation import gettext as _

from classroom import material
from classroom.frozen import Frozen, Step, changes, steps
from classroom.grading import Finding
from classroom.models import Submission
from classroom.progress import guests
from slots.schema.parts import type_title
from slots.schema.sheet import Pen
from slots.spec import FormSpec


@dataclass(frozen=True)
class Talk:
    name: str
    title: str
    lines: list[tuple[Step, list[tuple[str, str, str]]]]  # each turn with the cells that it changed


@dataclass(frozen=True)
class Mark:
    point: str
    title: str
    earned: bool
    overridden: bool
    findings: list[Finding]


def talk(form: FormSpec, frozen: Frozen, name: str, title: str = "") -> Talk:
    return Talk(name, title, [(step, changes(form, step)) for step in steps(frozen, name)])


def trial_talks(form: FormSpec, frozen: Frozen) -> list[Talk]:
    return [talk(form, frozen, kind, texts["title"]) for kind, texts in material.load("homework")["trials"].items()]


def guest_talks(form: FormSpec, frozen: Frozen) -> list[Talk]:
    return [talk(form, frozen, name, _("Guest %d") % number) for number, name in enumerate(guests(frozen), 1)]


def marks(submission: Submission) -> list[Mark]:
    titles, earned = material.load("homework")["points"], submission.earned
    return [
        Mark(point := each["point"], titles[point], earned[point], point in submission.overrides, each["findings"])
        for each in submission.marks["points"]
    ]


def field_headings() -> list[str]:
    return [_("Field"), _("Kind of answer"), _("Question"), _("Options"), _("Required")]


def field_rows(form: FormSpec) -> dict[str, list[str]]:
    return {
        field.key: [
            field.label,
            type_title(field.type),
            field.question,
            " / ".join(option.value for option in field.options),
            "✓" if field.required and not field.derive else "",
        ]
        for field in form.fields
    }


def rules(form: FormSpec) -> list[str]:
    return [
        f"{Pen(form, form.language).condition(rule.condition) or ' / '.join(rule.keywords)} → {rule.reason}"
        for rule in form.handoff
    ]


def table(frozen: Frozen) -> tuple[list[str], list[list[str]]]:
    """Headings and rows. The ticket's number comes first."""
    keys = [key for key, _heading in frozen["columns"]]
    return [heading for _key, heading in frozen["columns"]], [[row[key] for key in keys] for row in frozen["rows"]]
