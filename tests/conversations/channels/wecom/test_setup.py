import pytest

from conversations.channels.wecom.models import Setting
from slots import catalog
from slots.platform.access import Role
from slots.spec import WeCom
from tests.botadmin.pages import logged_in
from tests.fakes.wecom import ROBOT_KEY, VALUES
from tests.support import example

PAGE = "/admin/wecom/credit-card/"
ROBOT = f"https://wecom.example/cgi-bin/webhook/send?key={ROBOT_KEY}"  # only its key is used


@pytest.fixture
def press(inline):
    catalog.save_form(example("credit-card"))
    client = logged_in(Role.ADMINISTRATOR)
    return lambda action, **values: client.post(PAGE, {"action": action, **values}, follow=True).text


def stored():
    return catalog.by_slug("credit-card").spec.wecom


def test_pasted_values_connect_the_form_and_are_never_shown_again(press, wecom):
    page = press("values", **{name: f" {value}\n" for name, value in VALUES.items()})
    assert "http://testserver/wecom/credit-card/" in page
    page += press("values", corp_id=VALUES["corp_id"], agent_id=VALUES["agent_id"])
    assert stored() == WeCom(**VALUES)
    page += press("choices", handoff="agents", robot=ROBOT) + press("test")
    assert "办卡助手" in page and "信用卡客服" in page
    hidden = (VALUES["secret"], VALUES["token"], VALUES["aes_key"], ROBOT_KEY, *wecom.tokens)
    assert not any(secret in page for secret in hidden)
    press("disconnect")
    assert wecom.employee_says("li", "办卡") == 404


def test_a_mistyped_value_is_explained_and_nothing_is_saved(press):
    assert "has 43 letters and digits" in press("values", **VALUES | {"aes_key": "short"})
    assert (stored(), Setting.objects.count()) == (None, 0)


@pytest.mark.parametrize(
    ("values", "fake", "explanation"),
    [
        ({"secret": "old"}, {}, "The Secret is wrong"),
        ({"corp_id": "ww1"}, {}, "The company ID is wrong"),
        ({"agent_id": "7"}, {}, "belong to different apps"),
        ({"secret": ""}, {}, "A value is missing"),
        ({}, {"trusted": False}, "The address is 203.0.113.9"),
        ({}, {"has_service": False}, "Only if you use"),
    ],
)
def test_the_test_explains_what_is_wrong(press, wecom, values, fake, explanation):
    vars(wecom).update(fake)
    press("values", **VALUES | values)
    assert explanation in press("test").partition('class="messagelist"')[2].partition("</ul>")[0]


@pytest.mark.parametrize("role", [Role.AUTHOR, Role.STAFF])
def test_only_an_administrator_sets_up(form, role):
    client = logged_in(role, form)
    for page in (PAGE, "/admin/chat-box/credit-card/"):
        assert client.post(page, {"action": "disconnect"}).status_code in (302, 403)
        assert client.get(page).status_code in (302, 403)
    assert stored() == WeCom(**VALUES)
