import pytest

from conversations.models import TicketRecord, Turn
from conversations.turns import inbox
from slots import catalog
from slots.models import Form
from slots.platform.access import Role
from tests.botadmin.pages import logged_in
from tests.support import example


class Office:
    """One form, its users, two members of staff and its author."""

    def __init__(self, spec):
        self.id, self.url = catalog.save_form(spec).pk, f"/desk/forms/{spec.slug}/"
        stored = Form.objects.get(pk=self.id)
        self.ann, self.bo = (logged_in(Role.STAFF, stored, name=f"{name}-{self.id}") for name in ("ann", "bo"))
        self.author = logged_in(Role.AUTHOR, stored, name=f"author-{self.id}")

    @property
    def form(self):
        return catalog.required(self.id)

    def say(self, user, *texts):
        return Turn.objects.get(pk=[inbox.accept(self.form, "api", user, text) for text in texts][-1].pk)

    def record(self, user):
        return TicketRecord.objects.filter(form=self.id, conversation__user=user).latest("pk")

    def page(self, user):
        return f"/desk/tickets/{self.record(user).number}/"

    def press(self, who, user, action, **sent):
        return who.post(f"{self.page(user)}{action}/", sent, headers={"HX-Request": "true"})

    def type(self, who, user, key, value, seen=None):
        seen = self.record(user).ticket.stored.get(key, "") if seen is None else seen
        sent = {"value": value, "seen": seen}
        return who.post(f"{self.page(user)}cell/?field={key}", sent, headers={"HX-Request": "true"})


@pytest.fixture
def open_office(inline):
    return Office


@pytest.fixture
def office(open_office):
    return open_office(example("credit-card"))
