"""The cell of a file field: what it says, where it leads, and what staff can do to it."""

import io

import openpyxl
import pytest

from conversations.tables import rows
from slots.fieldtypes.attachments import sample_id
from slots.spec import FieldSpec, FieldType
from tests.conversations.tables.support import FORM

ONE, TWO = sample_id(1), f"{sample_id(1)}、{sample_id(2)}"


@pytest.fixture(autouse=True)
def photo_field(bot, settings):
    settings.SLOTSHEET_URL = "https://forms.example"
    bot.reshape([FORM.fields[0], FieldSpec("photo", "Photo", FieldType.FILE)])


def page(number):
    return f"https://forms.example/desk/tickets/{number}/"


def links(book):
    return {line[0].value: cell.hyperlink.target for line in book.worksheets[0] for cell in line if cell.hyperlink}


def words(cell):
    """A Bitable keeps the link in the cell's value."""
    return cell["text"] if isinstance(cell, dict) else cell


def test_staff_can_empty_the_cell_but_name_no_file(bot, staff):
    number = bot.open("ann", photo=TWO)
    assert words(staff.row(number)["Photo"]) == "2 pictures"
    staff.put(number, "Photo", sample_id(7))
    bot.sync()
    assert (bot.values(number), words(staff.row(number)["Photo"])) == ({"photo": TWO}, "2 pictures")
    assert bot.problems == [("not_adopted", number)]
    staff.put(number, "Photo", None)
    bot.sync()
    assert bot.values(number) == {}


def test_links_in_a_workbook_follow_their_tickets(bot, excel):
    gone, first, _plain = bot.open("gone", photo=ONE), bot.open("ann", photo=ONE), bot.open("bo", room="Red")
    excel.save(excel.book())
    bot.say("ann", photo=TWO)
    last = bot.open("cy", photo=ONE)
    bot.forget(gone)
    wanted = {first: page(first), last: page(last)}
    assert links(excel.book()) == links(openpyxl.load_workbook(io.BytesIO(rows.download(bot.form)))) == wanted


def test_google_gets_the_link_unless_it_refuses_formats(bot, sheets):
    number, tab = bot.open("ann", photo=ONE), sheets.fake.tabs[0]
    linked = tab.looks[-1]["repeatCell"]
    assert linked["cell"]["userEnteredFormat"]["textFormat"]["link"]["uri"] == page(number)
    assert sheets.lines()[linked["range"]["startRowIndex"]][linked["range"]["startColumnIndex"]] == "1 picture"
    tab.typed = range(20)
    assert sheets.row(bot.open("bo", photo=TWO))["Photo"] == "2 pictures"
