"""Tables that an office already keeps in a Bitable: a ledger as a form's table, and a list."""

import datetime as dt
import io

import pytest
from django.core.management import CommandError, call_command

from conversations.lists.tasks import follow_lists
from conversations.tables.bitable import news
from conversations.tables.ledger.models import OwnRow
from slots.lists.models import NamedList
from slots.spec import FieldSpec, FieldType
from tests.conversations.tables.support import FORM
from tests.fakes.feishu.bitable import (
    ADDRESS,
    CHECKBOX,
    CHOICE,
    DATE,
    FORMULA,
    NUMBER,
    PEOPLE,
    TEXT,
    WIKI_ADDRESS,
)

TYPES = {
    "Guest": TEXT,
    "Hall": CHOICE,
    "People": NUMBER,
    "Day": DATE,
    "Paid": CHECKBOX,
    "Host": PEOPLE,
    "Cost": FORMULA,
}
KEPT = [
    {"Guest": "Acme", "Hall": "Red", "People": 3, "Day": 1935763200000, "Host": [{"id": "ou_1", "name": "Dee"}]},
    {"Guest": "To be confirmed", "Cost": 0},
]


@pytest.fixture
def ledger(bot, base):
    bot.reshape([*FORM.fields, FieldSpec("paid", "Paid", FieldType.BOOLEAN)])
    return base.add_table("Visits", TYPES, KEPT)


def use(table, *columns, address=ADDRESS):
    chosen = [part for column in columns for part in ("--column", column)]
    call_command("use_table", "visit", address.replace("tblFirst", table), *chosen, stdout=io.StringIO())


@pytest.mark.parametrize("address", [ADDRESS, WIKI_ADDRESS])
def test_a_ledger_keeps_its_rows_and_fields_and_takes_tickets_below_them(bot, base, ledger, address):
    before = [dict(listed) for listed in base.tables[ledger].fields.values()]
    use(ledger, "room=Hall", "note=Guest", address=address)
    number = bot.open("ann", room="Red", people="4", day="2031-05-07", note="Initech", paid="no")
    *theirs, ours = base.rows(ledger).values()
    assert (theirs, list(base.tables[ledger].fields.values())[: len(TYPES)]) == (KEPT, before)
    assert [ours[name] for name in ("Ticket", "Guest", "Hall", "People", "Paid")] == [
        number,
        "Initech",
        "Red",
        4,
        False,
    ]
    first, _, last = base.rows(ledger)
    base.edit(ledger, last, {"Paid": True})
    base.edit(ledger, first, {"Ticket": "New"})
    bot.sync()
    assert (bot.values(number)["paid"], bot.problems, bot.health.cause) == ("yes", [], "")
    assert bot.values(base.rows(ledger)[first]["Ticket"])["day"] == "2031-05-06"
    assert OwnRow.objects.filter(ticket=None).count() == 1


def test_a_column_of_people_is_refused_before_anything_is_written(bot, base, ledger):
    with pytest.raises(CommandError, match="type to Text"):
        use(ledger, "note=Host")
    assert (len(base.tables[ledger].fields), bot.health.kind) == (len(TYPES), "excel")


def test_a_column_of_theirs_is_never_given_another_type(bot, base, ledger):
    use(ledger, "note=People")
    number = bot.open("ann", note="a few")
    assert ("type to Text" in bot.health.cause, base.tables[ledger].named("People")["type"]) == (True, NUMBER)
    base.edit_field(ledger, "People", type=TEXT)
    bot.sync()
    assert [(row.get("Ticket"), row.get("People")) for row in base.rows(ledger).values()][::2] == [
        (None, "3"),
        (number, "a few"),
    ]


def names():
    return NamedList.objects.get().cells["Name"]


def test_a_list_follows_its_table_by_events_and_costs_no_call_between_them(base, roster):
    assert names() == ["Ann", "Bo"]
    before = len(base.feishu.calls)
    for _ in range(3):
        follow_lists()
    assert len(base.feishu.calls) == before
    base.edit(roster, None, {"Name": "Cy"})
    base.feishu.deliver()
    follow_lists()
    assert names() == ["Ann", "Bo", "Cy"]


def test_a_list_whose_rows_are_hidden_stays_as_it_was_and_is_seldom_tried(base, roster, time_machine):
    time_machine.move_to(dt.datetime.now(dt.UTC) + dt.timedelta(hours=2), tick=False)
    base.advanced, base.role, before = True, "editor", len(base.feishu.calls)
    news.poll()
    for _ in range(30):
        follow_lists()
        time_machine.shift(2)
    assert (names(), "advanced permissions" in NamedList.objects.get().trouble["en"]) == (["Ann", "Bo"], True)
    assert len(base.feishu.calls) - before < 10
    base.role = "manager"
    base.tables[roster].records.pop(next(iter(base.rows(roster))))
    time_machine.shift(dt.timedelta(hours=2))
    news.poll()
    follow_lists()
    assert (names(), NamedList.objects.get().trouble) == (["Bo"], {})
