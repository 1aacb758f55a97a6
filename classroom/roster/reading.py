"""Names and student numbers from a workbook or a CSV file, as schools lay them out."""

import re
import unicodedata
from collections.abc import Iterator
from dataclasses import dataclass

from django.utils.translation import gettext as _

from classroom.enrolment import identity
from slots.files.rows import Row, Sheet, plain_heading, read_rows, refusal
from slots.text import clean, fold

_NAMES = ("姓名", "学生姓名", "名字", "学生", "name", "fullname", "studentname", "student")
_GIVEN, _FAMILY = ("名", "firstname", "givenname"), ("姓", "lastname", "surname", "familyname")
_NUMBERS = ("学号", "学生学号", "学籍号", "studentnumber", "studentid", "studentno", "编号", "number", "id")
# A line under the list: a total, a count (共2人, "2 students") or a remark after a colon (班主任：王老师).
_FOOTER = re.compile(
    r"(?:[合总小共] *计|总?人数|(?:grand |sub)?total\b).*|count|.*\d *(?:人|名|位|students?|pupils?)\W*|"
    r"共.+[人名位]|[^\d:]+:.*"
)
LONGEST_NAME, LONGEST_NUMBER = 100, 40


@dataclass(frozen=True)
class _Block:
    """The columns of one list. A sheet may hold several side by side."""

    whole: int | None
    given: int | None
    family: int | None
    number: int | None


def _columns(row: Row, names: tuple[str, ...]) -> list[int]:
    """Each column under the first of these headings that the row has. 姓名2 is 姓名."""
    headings = [plain_heading(cell).rstrip("0123456789") for cell in row.cells]
    name = next((name for name in names if name in headings), None)
    return [column for column, heading in enumerate(headings) if heading == name]


def _blocks(top: Row, place: str) -> list[_Block]:
    columns = [_columns(top, names) for names in (_NAMES, _GIVEN, _FAMILY, _NUMBERS)]
    count = len(columns[0] or columns[2])
    if count > 1 and any(len(each) not in (0, count) for each in columns):
        raise refusal(_("Lists side by side need the same headings each. Or put them one below the other."), place)
    return [_Block(*(each[at] if each else None for each in columns)) for at in range(count)]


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
    blocks: list[_Block] = []
    for row in sheet.rows:
        place = sheet.place(row.number)
        named = _columns(row, _NAMES) or _columns(row, _FAMILY)
        if named and (not blocks or _columns(row, _NUMBERS) or plain_heading(row.cells[named[0]]) in _NAMES):
            blocks = _blocks(row, place)  # the headings may come again on each printed page
            continue
        for block in blocks:
            if entry := _entry(row, block, place):
                yield *entry, place


def _entry(row: Row, block: _Block, place: str) -> tuple[str, str] | None:
    first, last = _cell(row, block.given), _cell(row, block.family)
    name = _cell(row, block.whole) or (last + first if last >= "\u3400" else f"{first} {last}".strip())
    number = _cell(row, block.number)
    # Beside a count in the first column stands a bare figure; beside a remark there may be a student.
    lead = _cell(row, 0) if not (name and number) or name.isdecimal() else ""
    if any(_FOOTER.fullmatch(fold(cell)) for cell in (name, number, lead)):
        return None
    number = _number(number, place)
    if number and not name:
        raise refusal(_("There is a student number but no name. Add the name, or delete the row."), place)
    if len(name) > LONGEST_NAME or len(number) > LONGEST_NUMBER:
        raise refusal(_("The name or the student number is too long."), place)
    return (name, number) if name else None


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
