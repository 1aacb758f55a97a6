"""A form gets a limit, or renames what a limit counts by, while it has tickets."""

import pytest

from conversations.models import TicketRecord
from conversations.tickets.revising import effects
from conversations.turns import inbox
from slots import catalog
from slots.authoring.renames import Renames
from tests.conversations.limits.forms import field, form

pytestmark = pytest.mark.usefixtures("inline")

DESK = {
    "slug": "desk", "title": "订工位", "triggers": ["订工位"],
    "fields": [
        field("desk", "工位", "choice", "靠窗 靠门"), field("start", "开始", "time"), field("end", "结束", "time"),
    ],
}  # fmt: skip
OVERLAP = {"type": "overlap", "same": ["desk"], "from": "start", "to": "end"}


def book(user, desk, start, end):
    for text in ("订工位", desk, start, end, "确认"):
        inbox.accept(catalog.by_slug("desk"), "api", user, text)
    return TicketRecord.objects.latest("id")


@pytest.mark.parametrize(
    ("limit", "breaking"),
    [
        (OVERLAP, [0, 1, 2]),
        ({"type": "capacity", "same": ["desk"], "max": 3}, [3]),
        ({"type": "capacity", "same": ["desk"], "max": {"靠门": 1}}, []),
        ({"type": "unique", "same": ["desk"], "per_user": True}, [0, 3]),
    ],
)
def test_a_new_limit_names_the_tickets_that_break_it(limit, breaking):
    catalog.save_form(form(DESK))
    made = [
        book("a", "靠窗", "09:00", "14:00"),
        book("b", "靠窗", "10:00", "11:00"),
        book("c", "靠窗", "13:00", "14:00"),
        book("a", "靠窗", "14:00", "15:00"),
        book("d", "靠门", "09:00", "14:00"),
    ]
    numbers = ", ".join(made[at].number for at in breaking)
    said = [(len(breaking), f"They already break limit 1, and stay as they are: {numbers}.")] if breaking else []
    assert effects(catalog.by_slug("desk"), form(DESK, limits=[limit]), Renames()) == said
    catalog.save_form(form(DESK, limits=[limit]))
    assert [record.data for record in TicketRecord.objects.order_by("id")] == [record.data for record in made]
    assert effects(catalog.by_slug("desk"), form(DESK, limits=[limit], title="工位"), Renames()) == []


def test_a_renamed_option_keeps_its_bookings():
    catalog.save_form(form(DESK, limits=[OVERLAP]))
    assert book("a", "靠窗", "09:00", "14:00").finished_at
    fields = [field("desk", "工位", "choice", "阳台 靠门"), *DESK["fields"][1:]]
    new, renames = form(DESK, limits=[OVERLAP], fields=fields), Renames({"desk": {"靠窗": "阳台"}})
    assert [count for count, _effect in effects(catalog.by_slug("desk"), new, renames)] == [1]
    catalog.save_form(new, renames=renames)
    assert book("b", "阳台", "10:00", "11:00").state == "collecting"
    assert book("c", "阳台", "14:00", "15:00").state == "done"
