"""What staff put in a workbook, and the programs that save it."""

import datetime as dt
import io
import re
import shutil
import subprocess
import zipfile
from dataclasses import replace

import openpyxl
import pytest
from openpyxl.chart import BarChart, Reference
from openpyxl.comments import Comment
from openpyxl.styles import Font
from openpyxl.utils.datetime import CALENDAR_MAC_1904
from openpyxl.workbook.defined_name import DefinedName
from openpyxl.worksheet.datavalidation import DataValidation
from openpyxl.worksheet.table import Table as ExcelTable

from conversations.models import TicketRecord
from conversations.tables import places, sync
from sheets.excel.package import Package
from slots.spec import FieldSpec, FieldType, Option
from tests.conversations.tables.support import FORM, WHOLE, as_rows, bytes_in
from tests.support import missing

SHEET = "xl/worksheets/sheet1.xml"


def rewrite(path, part, change):
    package = Package(path.read_bytes())
    package.parts[part] = change(package.parts.get(part, b""))
    path.write_bytes(package.pack())


def test_a_new_workbook_is_ready_for_people(bot, excel):
    bot.open("ann", **WHOLE)
    sheet = excel.book().worksheets[0]
    assert (sheet.title, sheet.freeze_panes, sheet.auto_filter.ref) == ("Visit", "B2", "A1:N2")
    assert [sheet[at].number_format for at in ("G2", "H2", "I2")] == ["yyyy-mm-dd", "hh:mm", "@"]
    assert sheet.column_dimensions["F"].width > sheet.column_dimensions["E"].width >= 12
    assert [rule.formula1 for rule in sheet.data_validations.dataValidation][1] == '"Red,Blue,Green"'
    assert [len(each.rules) for each in sheet.conditional_formatting] == [6]


def test_what_staff_add_survives(bot, excel):
    number = bot.open("ann", **WHOLE)
    book = excel.book()
    sheet = book.worksheets[0]
    sheet["O1"], sheet["O2"], sheet["E2"].font = "Double", "=E2*2", Font(bold=True)
    sheet["E2"].number_format, sheet["G2"].number_format = "0.00", "d mmm yy"
    sheet["D2"].comment = Comment("asked twice", "staff")
    sheet.add_data_validation(DataValidation(type="whole", sqref="O2:O9"))
    chart = BarChart()
    chart.add_data(Reference(sheet, 5, 1, 5, 9))
    book.create_sheet("Sums").add_chart(chart)
    excel.save(book)
    rewrite(excel.path, "customXml/unknown.xml", lambda _: b"<kept/>")
    before = Package(excel.copy()).parts
    bot.say("ann", people="7", day="2031-07-08")
    bot.open("bo", room="Red")
    after, book = Package(excel.copy()).parts, excel.book()
    assert {name for name in before if before[name] != after[name]} <= {SHEET, "xl/workbook.xml"}
    sheet = book.worksheets[0]
    assert (sheet["E2"].value, sheet["E2"].font.b, sheet["E2"].number_format) == (7, True, "0.00")
    assert (sheet["O2"].value, sheet["G2"].number_format, book.calculation.fullCalcOnLoad) == (
        "=E2*2",
        "d mmm yy",
        True,
    )
    assert (excel.row(number)["Day"], len(sheet.data_validations.dataValidation)) == (dt.datetime(2031, 7, 8), 3)


def test_formulas_names_and_charts_follow_a_deleted_row(bot, excel):
    numbers = [bot.open(user, people="1") for user in ("ann", "bo", "cy")]
    book = excel.book()
    book["Visit"]["O4"], sums = "=E4*2", book.create_sheet("Sums")
    sums.append(["=Visit!$E$4", "='Visit'!E3", "=SUM(Visit!E2:E4,Visit!E:E)", "=E4"])
    book.defined_names["Last"] = DefinedName("Last", attr_text="Visit!$E$4")
    chart = BarChart()
    chart.add_data(Reference(book["Visit"], 5, 2, 5, 4))
    sums.add_chart(chart)
    excel.save(book)
    bot.forget(numbers[1])
    book = excel.book()
    assert next(book["Sums"].values) == ("=Visit!$E$3", "='Visit'!#REF!", "=SUM(Visit!E2:E3,Visit!E:E)", "=E4")
    assert (book["Visit"]["O3"].value, book.defined_names["Last"].attr_text) == ("=E3*2", "Visit!$E$3")
    assert b"$E$2:$E$3" in Package(excel.copy()).parts["xl/charts/chart1.xml"]


def test_an_excel_table_and_the_drop_downs_follow_the_rows_and_the_form(bot, excel):
    bot.open("ann", **WHOLE)
    book = excel.book()
    book.worksheets[0].auto_filter.ref = None
    book.worksheets[0].add_table(ExcelTable(displayName="Log", ref="A1:N2"))
    book.create_sheet("Sums")["A1"] = "=SUM(Log[People])"
    excel.save(book)
    bot.say("bo", room="Red")
    room, people, *rest = FORM.fields
    fields = [replace(room, options=(Option("Red"), Option("Pink"))), replace(people, label="Guests"), *rest]
    bot.reshape([*fields, FieldSpec("paid", "Paid", FieldType.BOOLEAN)])
    book = excel.book()
    sheet = book.worksheets[0]
    assert (sheet.tables["Log"].ref, book["Sums"]["A1"].value) == ("A1:O3", "=SUM(Log[Guests])")
    assert sheet.tables["Log"].column_names == [cell.value for cell in sheet[1]]
    assert [rule.formula1 for rule in sheet.data_validations.dataValidation][1:] == ['"Red,Pink"', '"Yes,No"']


def test_a_formula_in_a_fields_cell_gives_its_result_and_stays_until_the_value_changes(bot, excel):
    first, second = bot.open("ann", people="1"), bot.open("bo", people="1")
    master = b'<c r="E2"><f t="shared" ref="E2:E3" si="0">LEN(B2)</f><v>3</v></c>'
    follower = b'<c r="E3"><f t="shared" si="0"/><v>2</v></c>'
    for cell in (master, follower):
        rewrite(excel.path, SHEET, lambda xml, cell=cell: re.sub(cell[:9] + rb".*?</c>", cell, xml))
    bot.sync()
    assert (bot.values(first), excel.row(first)["People"]) == ({"people": "3"}, "=LEN(B2)")
    bot.open("ann", people="9")
    assert (excel.row(first)["People"], excel.row(second)["People"]) == (9, "=LEN(B3)")


@pytest.mark.parametrize("cell", ["#DIV/0!", "=1+2"])
def test_an_error_or_a_formula_without_a_result_clears_nothing(bot, excel, cell):
    number = bot.open("ann", note="hi")
    excel.put(number, "Note", cell)
    bot.sync()
    assert (bot.values(number), bot.problems) == ({"note": "hi"}, [("not_adopted", number)])


def test_a_wrong_extent_and_dates_from_1904_are_read_and_written_right(bot, excel):
    number = bot.open("ann", **WHOLE)
    book = excel.book()
    book.epoch, book.worksheets[0]["D2"] = CALENDAR_MAC_1904, "Blue"
    excel.save(book)
    rewrite(excel.path, SHEET, lambda xml: re.sub(rb'<dimension ref="[^"]*"', b'<dimension ref="A1"', xml))  # as WPS
    other = bot.open("bo", day="2031-01-02")
    assert (bot.values(number), excel.shown(other, "Day")) == (WHOLE | {"room": "Blue"}, "2031-01-02")


def test_a_copy_of_our_sheet_is_staffs_own(bot, excel):
    number = bot.open("ann", room="Red")
    book = excel.book()
    book.copy_worksheet(book["Visit"])["D2"] = "Green"
    book.move_sheet("Visit", 1)
    excel.save(book)
    bot.open("ann", people="2")
    assert bot.values(number) == {"room": "Red", "people": "2"}
    assert [sheet["E2"].value for sheet in excel.book()] == [None, 2]


@pytest.mark.parametrize(
    ("heading", "typed", "key", "value"),
    [
        ("Day", 12.25, "day", "-12-25"),
        ("Day", 12.3, "day", "2031-05-06"),
        ("Start", 9.3, "start", "09:30"),
        ("Start", 31 / 24, "start", "14:30"),
    ],
)
def test_a_short_date_or_time_typed_with_a_point_is_not_in_1900(bot, excel, heading, typed, key, value):
    number, book = bot.open("ann", **WHOLE), excel.book()
    book.active.cell(2, excel.lines()[0].index(heading) + 1).value = typed
    excel.save(book)
    bot.sync()
    assert bot.values(number)[key].endswith(value)
    assert any("12.30" in problem.message for problem in bot.health.problems) == (typed == 12.3)


def test_the_filter_takes_in_a_new_column_of_staffs_without_a_turn(bot, excel):
    bot.open("ann", room="Red")
    excel.add_column("Called", {}, at=99)
    bot.sync()
    sheet = excel.book().worksheets[0]
    assert sheet.auto_filter.ref == sheet.dimensions


def test_the_download_has_every_ticket_and_touches_no_table(bot, excel):
    numbers = [bot.finish("ann"), bot.say("=1+1", room="Red")]
    book = openpyxl.load_workbook(io.BytesIO(sync.download(bot.form)), data_only=True)
    rows = as_rows(list(book.worksheets[0].values))
    assert [(row["Ticket"], row["User"]) for row in rows] == list(zip(numbers, ["ann", "=1+1"], strict=True))
    assert [{"Opened", "Submitted", "Finished"} & row.keys() for row in rows] == [
        {"Opened", "Submitted", "Finished"},
        {"Opened"},
    ]
    book = openpyxl.load_workbook(io.BytesIO(sync.download(bot.form, TicketRecord.objects.filter(state="done"))))
    assert [row["Ticket"] for row in as_rows(list(book.active.values))] == numbers[:1]
    assert not places.default_path("visit").exists()


def test_a_workbook_saved_by_libreoffice_keeps_working_and_forgets_its_shared_strings(bot, excel, tmp_path):
    if not (office := shutil.which("soffice")):
        missing("LibreOffice is not installed.")

    def resave():
        profile = f"-env:UserInstallation={(tmp_path / 'profile').as_uri()}"
        command = [office, profile, "--headless", "--convert-to", "xlsx", "--outdir", tmp_path, excel.path]
        subprocess.run(command, check=True, capture_output=True, timeout=240)
        (tmp_path / excel.path.name).replace(excel.path)

    gone, number = bot.open("forget-me", **WHOLE | {"note": "private words"}), bot.open("ann", **WHOLE)
    book = excel.book()
    book["Visit"]["D3"], book.create_sheet("Sums")["A1"] = "Blue", "=SUM(Visit!E2:E9)+Visit!E3"
    excel.save(book)
    resave()
    assert b"private words" in zipfile.ZipFile(io.BytesIO(excel.copy())).read("xl/sharedStrings.xml")
    bot.say("ann", people="10")
    other = bot.open("bo", **WHOLE)
    bot.reshape([*FORM.fields, FieldSpec("at", "At", FieldType.DATETIME)])
    bot.say("bo", at="2031-05-06 07:08")
    bot.forget(gone)
    assert not any(word in bytes_in(excel.path) for word in (b"private words", b"forget-me", gone.encode()))
    resave()
    bot.sync()
    assert (bot.staff_edits(), bot.problems) == ([("room", "Blue")], [])
    assert (excel.row(number)["People"], excel.row(other)["At"]) == (10, dt.datetime(2031, 5, 6, 7, 8))
    assert len(excel.book()["Visit"].data_validations.dataValidation) == 2
    assert excel.book()["Sums"]["A1"].value == "=SUM(Visit!E2:E8)+Visit!E2"
