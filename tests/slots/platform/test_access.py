import pytest
from django.contrib.auth.models import AnonymousUser, User

from slots.catalog import save_form
from slots.platform import throttle
from slots.platform.access import Role, editable_forms, role_of, set_role, watched_forms
from tests.support import example


@pytest.fixture
def forms(db):
    return [save_form(example(slug)) for slug in ("credit-card", "spare-key", "exam-paper")]


@pytest.mark.parametrize(
    ("role", "edits", "watches"),
    [(Role.ADMINISTRATOR, 3, 3), (Role.AUTHOR, 1, 1), (Role.STAFF, 0, 1), (Role.TEACHER, 0, 0), (Role.MEMBER, 0, 0)],
)
def test_a_role_reaches_its_forms(forms, role, edits, watches):
    user = User.objects.create_user("someone")
    set_role(user, Role.ADMINISTRATOR)
    set_role(user, role, forms[:1])
    assert role_of(user) is role
    assert (list(editable_forms(user)), list(watched_forms(user))) == (forms[:edits], forms[:watches])


def test_an_author_keeps_their_own_form_until_it_is_taken_away(forms):
    user = User.objects.create_user("someone")
    set_role(user, Role.AUTHOR)
    forms[1].owner = user
    forms[1].save()
    assert list(editable_forms(user)) == list(watched_forms(user)) == [forms[1]]
    set_role(user, Role.STAFF, [forms[1]])
    assert (list(editable_forms(user)), list(watched_forms(user))) == ([], [forms[1]])
    set_role(user, Role.AUTHOR)
    assert not watched_forms(user)


def test_visitors_and_disabled_accounts_reach_nothing(forms):
    for user in AnonymousUser(), User.objects.create_superuser("gone", is_active=False):
        assert not editable_forms(user)
        assert not watched_forms(user)


def test_each_key_has_its_own_allowance():
    throttle.reset()
    assert [throttle.allow("chat", "a", "2/hour") for _ in range(3)] == [True, True, False]
    assert throttle.allow("chat", "b", "2/hour")
    assert throttle.allow("login", "a", "2/hour")
