"""What the classroom exports as .xlsx: the grade book, a submission and the personal codes."""

import datetime as dt
import io
from collections.abc import Mapping, Sequence

from django.utils import timezone
from django.utils.translation import gettext as _

from classroom import diagram, material, report
from classroom.gradebook import Standing, standings, weighable
from classroom.grading import worded
from classroom.labs import LABS, results
from classroom.models import Assignment, Course, Submission
from slots.document import from_document

Cell = str | float | dt.datetime | None


def _book(sheets: Mapping[str, Sequence[Sequence[Cell]]]) -> bytes:
    """Each sheet's first row is its headings."""
    import openpyxl
    from openpyxl.styles import Alignment, Font
    from openpyxl.utils import get_column_letter

    book, wrapped = openpyxl.Workbook(), Alignment(wrap_text=True, vertical="top")
    book.remove(book.worksheets[0])
    for title, rows in sheets.items():
        sheet = book.create_sheet(title)
        sheet.freeze_panes = "A2"
        for row in rows:
            sheet.append(list(row))
        for number, column in enumerate(sheet.columns, 1):
            widest = max(len(str(cell.value or "").encode("gb18030")) for cell in column)  # a Chinese character is two
            sheet.column_dimensions[get_column_letter(number)].width = min(60, max(8, widest + 3))
            column[0].font = Font(bold=True)
            for cell in column:
                cell.alignment = wrapped
                if isinstance(cell.value, str):
                    cell.data_type = "s"  # never a formula
    book.save(buffer := io.BytesIO())
    return buffer.getvalue()


def _local(moment: dt.datetime) -> dt.datetime:
    return timezone.localtime(moment).replace(tzinfo=None, microsecond=0)


def _grades(standing: Standing, weighted: bool) -> list[Cell]:
    start: list[Cell] = [standing.student.number, standing.student.name, standing.quiz and standing.quiz[0]]
    total: list[Cell] = [standing.total, *standing.extras.values()] if weighted else []
    if (submission := standing.submission) is None:
        return [*start, _("Not submitted"), None, *total]
    return [
        *start,
        _("Late") if submission.late else _("On time"),
        submission.score,
        *total,
        ", ".join(standing.unfinished),
        "\n".join(map(worded, submission.marks.get("placeholders", []))),
        "\n".join(map(worded, submission.marks["flags"])),
        "\n".join([*([_("Submitted again since you graded it")] * submission.inherited), *_checks(submission)]),
        *map(int, submission.earned.values()),
        sum(submission.automatic.values()),
        _local(submission.submitted_at),
        submission.comment,
    ]


def _checks(submission: Submission) -> list[str]:
    return [worded(finding) for finding in submission.to_check]


def _labs(course: Course) -> list[list[Cell]]:
    titles = [material.load("labs")[name]["title"] for name in LABS]
    rows: list[list[Cell]] = [
        [student.number, student.name, *(f"{results.worded(each)}\n{each.answer}" if each else None for each in done)]
        for student, done in results.by_student(course)
    ]
    return [[_("Student number"), _("Student"), *titles], *rows]


def grade_book(assignment: Assignment) -> bytes:
    weights = assignment.weights
    extras = [f"{title} ({weights[name]:g})" for name, title in weighable().items() if name in weights]
    headings = [
        *(_("Student number"), _("Student"), _("Quiz"), _("Submission"), _("Points")),
        *([_("Total with weights"), *extras] if extras else []),
        *(_("Unfinished steps"), _("Placeholder values"), _("Over-collection"), _("For the teacher to check")),
        *material.load("homework")["points"].values(),
        *(_("Automatic points"), _("Submitted at"), _("Comment")),
    ]
    grades = [_grades(standing, bool(extras)) for standing in standings(assignment)]
    return _book({_("Grades"): [headings, *grades], _("Labs"): _labs(assignment.course)})


def personal_codes(course: Course, link: str) -> bytes:
    rows = [
        [each.number, each.name, each.code, f"{link}?code={each.code}"] for each in course.enrolled.exclude(code=None)
    ]
    headings = [_("Student number"), _("Student"), _("Personal code"), _("Link")]
    return _book({_("Personal code"): [headings, *rows]})


def submission_book(submission: Submission) -> bytes:
    frozen, student = submission.frozen, submission.work.student
    form, steps = from_document(frozen["form"]), material.load("homework")["steps"]
    points: list[list[Cell]] = [
        [mark.title, int(mark.earned), "\n".join(map(worded, mark.findings))] for mark in report.marks(submission)
    ]
    summary: list[list[Cell]] = [
        [_("Student"), f"{student.name} {student.number}".strip()],
        [_("Submitted at"), _local(submission.submitted_at)],
        [_("Points"), submission.score],
        *points,
        [_("Comment"), submission.comment],
        [_("Handoff rules"), "\n".join(report.rules(form))],
        [_("State diagram"), diagram.picture(frozen["diagram"])["described"]],
        [_("Where did they get stuck?"), frozen["stuck"]],
        [_("What did you then fix?"), frozen["fixed"]],
        [steps["essay"]["title"], frozen["essay"]],
    ]
    turns = [
        [
            *(talk.title, step.said["at"][:16].replace("T", " "), step.said["text"], step.said["reply"]),
            _changed(cells),
            *((_expected(talk), step.predicted["why"]) if step.predicted else ()),
        ]
        for talk in (*report.trial_talks(form, frozen), *report.guest_talks(form, frozen))
        for step, cells in talk.lines
    ]
    about_turns = [_("Conversation"), _("Time"), _("User"), _("Bot"), _("Change in the row")]
    about_turns += [_("Expected"), _("Why was it different?")]
    headings, rows = report.table(frozen)
    return _book(
        {
            _("Report"): summary,
            _("Form"): [report.field_headings(), *report.field_rows(form).values()],
            _("Table"): [headings, *rows],
            _("Conversations"): [about_turns, *turns],
        }
    )


def _changed(cells: list[tuple[str, str, str]]) -> str:
    return "\n".join(f"{label or _('State')}: {old or '-'} → {new or '-'}" for label, old, new in cells)


def _expected(talk: report.Talk) -> str:
    return "\n".join(f"{cell.label or _('State')}: {cell.expected or '-'}" for cell in talk.prediction)
