"""A class list from a workbook or a CSV file. It makes places with personal codes and no accounts, so it is quick."""

import re
import unicodedata
from collections.abc import Iterator

from django.utils.translation import gettext as _

from classroom.enrolment import MOST_STUDENTS, identity
from classroom.models import Course, Student, personal_code
from slots.files.rows import Row, Sheet, plain_heading, read_rows, refusal
from slots.platform.database import writing
from slots.text import clean

_NAMES = ("姓名", "学生姓名", "名字", "学生", "name", "fullname", "studentname", "student")
_GIVEN, _FAMILY = ("名", "firstname", "givenname"), ("姓", "lastname", "surname", "familyname")
_NUMBERS = ("学号", "学生学号", "学籍号", "studentnumber", "studentid", "studentno", "编号", "number", "id")
_TOTALS = ("合计", "总计", "total")
LONGEST_NAME, LONGEST_NUMBER = 100, 40


def _column(row: Row, names: tuple[str, ...]) -> int | None:
    headings = [plain_heading(cell) for cell in row.cells]
    return next((headings.index(name) for name in names if name in headings), None)


def _cell(row: Row, column: int | None) -> str:
    return " ".join(clean(row.cells[column]).split()) if column is not None and column < len(row.cells) else ""


def _number(text: str, place: str) -> str:
    """A student number, less what a spreadsheet did to it by taking it for a quantity."""
    text = unicodedata.normalize("NFKC", text).removeprefix("'")
    if re.fullmatch(r"\d[.,]\d+E\+\d+|#.+", text, re.IGNORECASE):
        message = _(
            "The spreadsheet has turned a student number into “%s”. Format the column as text, and enter it again."
        )
        raise refusal(message % text[:LONGEST_NUMBER], place)
    grouped = re.fullmatch(r"\d{1,3}(?:[,. ]\d{3})+", text)
    return re.sub(r"\D", "", text) if grouped else re.sub(r"^(\d+)\.0+$", r"\1", text)


def _entries(sheet: Sheet) -> Iterator[tuple[str, str, str]]:
    """Each student's name, number and place in the file."""
    headed = (row for row in sheet.rows if any(_column(row, names) is not None for names in (_NAMES, _FAMILY)))
    if (top := next(headed, None)) is None:
        return
    whole, given, family, numbers = (_column(top, names) for names in (_NAMES, _GIVEN, _FAMILY, _NUMBERS))
    for row in sheet.rows:
        if row.number <= top.number or row.cells == top.cells or plain_heading(row.cells[0]) in _TOTALS:
            continue
        first, last = _cell(row, given), _cell(row, family)
        name = _cell(row, whole) or (last + first if last >= "\u3400" else f"{first} {last}".strip())
        place = sheet.place(row.number)
        number = _number(_cell(row, numbers), place)
        if number and not name:
            raise refusal(_("There is a student number but no name. Add the name, or delete the row."), place)
        if len(name) > LONGEST_NAME or len(number) > LONGEST_NUMBER:
            raise refusal(_("The name or the student number is too long."), place)
        if name:
            yield name, number, place


def read(file_name: str, content: bytes) -> list[tuple[str, str]]:
    """Names and student numbers, from the first sheet that has them. Raises FormError with the place and the cause."""
    sheets = read_rows(file_name, content, (*_NAMES, *_GIVEN, *_FAMILY, *_NUMBERS))
    entries = next(filter(None, (list(_entries(sheet)) for sheet in sheets)), None)
    if entries is None:
        raise refusal(
            _(
                "No students were found. Put their names under the heading “Name”, and any numbers under "
                "“Student number”."
            )
        )
    students: dict[tuple[str, str], tuple[str, str]] = {}
    owners: dict[str, str] = {}
    for name, number, place in entries:
        key = identity(name, number)
        if number and owners.setdefault(key[1], key[0]) != key[0]:
            raise refusal(_("Two students have the number %s.") % number, place)
        if key in students and not number:
            raise refusal(_("“%s” is listed twice. Give student numbers to tell them apart.") % name, place)
        students.setdefault(key, (name, number))
    return list(students.values())


def add(course: Course, entries: list[tuple[str, str]]) -> int:
    """Adds those who are not in the class yet, and says how many. Raises FormError if there is no room."""
    with writing():
        present = [identity(*each) for each in course.students.values_list("name", "number")]
        numbers, names = {number for _name, number in present if number}, {name for name, _number in present}
        new = []
        for name, number in entries:
            plain_name, plain_number = identity(name, number)
            known = plain_number in numbers or (plain_name, "") in present if number else plain_name in names
            if not known:
                new.append(Student(course=course, name=name, number=number, code=personal_code()))
        if len(present) + len(new) > MOST_STUDENTS:
            raise refusal(_("A class holds at most %d students.") % MOST_STUDENTS)
        Student.objects.bulk_create(new)
    return len(new)
