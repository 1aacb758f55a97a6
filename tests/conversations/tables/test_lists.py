"""A list that follows a tab, in each kind of table."""

import datetime as dt

import openpyxl
import pytest

from conversations.lists import sources
from conversations.lists.tasks import follow_lists
from conversations.tables import google
from sheets.google import parse_key
from slots.lists import store
from slots.lists.models import NamedList
from slots.platform.access import Role
from slots.spec import Derivation, FieldSpec, FieldType, ListSource
from tests.botadmin.pages import logged_in
from tests.fakes import google_sheets
from tests.fakes.feishu import bitable

HEADINGS, ROWS = ["No", "Name", "Team"], [["007", "Ann", "Legal"], ["008", "Bo", "Sales"]]
FIELDS = [
    FieldSpec("who", "Who", FieldType.CHOICE, list=ListSource("staff", "Name", "No")),
    FieldSpec("team", "Team", FieldType.TEXT, derive=Derivation("who", (), "Team")),
]


@pytest.fixture(autouse=True)
def english_pages(settings):
    settings.LANGUAGE_CODE = "en"
    store.refresh()


class InExcel:
    def __init__(self, request):
        self.path, self.book = request.getfixturevalue("tmp_path") / "office.xlsx", openpyxl.Workbook()
        for line in (HEADINGS, ["001", "Gone", "Legal"]):
            self.book.active.append(line)
        self.sheet = self.book.create_sheet("Now")
        for line in (["Staff"], [], HEADINGS, *ROWS):
            self.add(line)
        self.typed = {"source": "path", "path": f'"{self.path}"', "sheet": "now"}

    def add(self, line):
        self.sheet.append(line)
        self.book.save(self.path)

    def remove(self):
        self.book.remove(self.sheet)
        self.book.save(self.path)


class InGoogle:
    def __init__(self, request):
        self.tabs = request.getfixturevalue("fake").tabs
        google.set_key(parse_key(google_sheets.key_file()))
        self.tabs[5] = google_sheets.FakeTab("Now", [["Staff"], [], HEADINGS, *ROWS])
        self.typed = {"source": "tab", "address": google_sheets.ADDRESS.replace("gid=0", "gid=5")}

    def add(self, line):
        self.tabs[5].lines.append(line)

    def remove(self):
        del self.tabs[5]


class InBitable:
    def __init__(self, request):
        self.base, records = request.getfixturevalue("base"), [dict(zip(HEADINGS, row, strict=True)) for row in ROWS]
        self.table = self.base.add_table("Now", dict.fromkeys(HEADINGS, bitable.TEXT), records)
        self.typed = {"source": "tab", "address": bitable.ADDRESS.replace("tblFirst", self.table)}

    def add(self, line):
        self.base.edit(self.table, None, dict(zip(HEADINGS, line, strict=True)))
        self.base.feishu.deliver()

    def remove(self):
        self.add(["010", "Di", "IT"])  # nothing announces that a table has gone, but this is a reason to read
        del self.base.tables[self.table]


@pytest.mark.parametrize("kind", [InExcel, InGoogle, InBitable])
def test_a_tab_is_followed_and_outlasted(bot, kind, request, time_machine, django_capture_on_commit_callbacks):
    def a_minute_later():
        time_machine.move_to(dt.datetime.now(dt.UTC) + dt.timedelta(seconds=sources.POLL))
        follow_lists()
        return NamedList.objects.get().cells

    tab, admin = kind(request), logged_in(Role.ADMINISTRATOR)
    assert "has 2 rows" in admin.post("/admin/lists/", {"name": "staff", **tab.typed}, follow=True).text
    with django_capture_on_commit_callbacks(execute=True):
        bot.reshape(FIELDS)
    assert a_minute_later() == {"No": ["007", "008"], "Name": ["Ann", "Bo"], "Team": ["Legal", "Sales"]}
    tab.add(["009", "Cy", "IT"])
    cells = a_minute_later()
    assert bot.values(bot.open("somebody", who="Cy"))["team"] == "IT"
    tab.remove()
    assert a_minute_later() == cells
    assert "stays as it was" in admin.get("/desk/health/").text


@pytest.mark.parametrize(
    ("typed", "cause"),
    [
        ({"source": "tab", "address": "https://example.com/sheet"}, "not the address"),
        ({"source": "tab", "address": google_sheets.ADDRESS}, "key"),
        ({"source": "path", "path": "roster.xlsx"}, "whole path"),
    ],
)
def test_a_place_that_cannot_be_read_makes_no_list(db, fake, typed, cause):
    page = logged_in(Role.ADMINISTRATOR).post("/admin/lists/", {"name": "staff", **typed})
    assert cause in page.context["refusal"]
    assert not NamedList.objects.exists()
