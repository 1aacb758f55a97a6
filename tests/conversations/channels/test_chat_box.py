import hmac
import time
from urllib.parse import quote

import pytest

from conversations.channels.embed.admin import origin_of
from conversations.channels.embed.models import Site
from conversations.models import Conversation
from slots import catalog
from slots.platform.access import Role
from tests.botadmin.pages import logged_in
from tests.support import example

SHOP, BANK = "https://shop.example", "https://bank.example"


@pytest.fixture(autouse=True)
def sites(inline):
    form = catalog.save_form(example("credit-card"))
    for origin in (SHOP, BANK):
        Site.objects.create(form=form, origin=origin, secret=f"secret of {origin}")


def signed(user, seconds=600, secret=f"secret of {SHOP}"):
    claim = f"{int(time.time()) + seconds}:{user}"
    return {"Slotsheet-User": quote(f"{hmac.new(secret.encode(), claim.encode(), 'sha256').hexdigest()}:{claim}")}


def say(client, who, text="我是学生", site=SHOP):
    return client.post(f"/embed/credit-card/?site={site}", {"text": text}, headers=who | {"HX-Request": "true"})


def test_only_a_listed_site_may_frame_the_chat_and_no_cookie_is_set(client):
    page = client.get("/embed/credit-card/", {"site": SHOP})
    assert page["Content-Security-Policy"].endswith(f"frame-ancestors {SHOP}")
    assert "X-Frame-Options" not in page
    assert say(client, {"Slotsheet-Guest": "a" * 64}).status_code == 200
    assert not client.cookies
    assert client.get("/embed/credit-card/", {"site": "https://other.example"}).status_code == 403
    assert say(client, {"Slotsheet-Guest": "a" * 64}, site="https://other.example").status_code == 403


def test_the_same_id_on_two_sites_is_two_users(client):
    say(client, signed("张三:1"), "我是学生")
    say(client, signed("张三:1", secret=f"secret of {BANK}"), "金卡", BANK)
    found = {(one.channel, one.user): one.ticket.ticket.stored for one in Conversation.objects.all()}
    assert found == {
        (f"embed:{SHOP}", "张三:1"): {"identity": "学生"},
        (f"embed:{BANK}", "张三:1"): {"card_type": "金卡"},
    }


@pytest.mark.parametrize(
    "who",
    [
        dict,
        lambda: {"Slotsheet-Guest": "short"},
        lambda: {"Slotsheet-User": "u-1"},
        lambda: signed("u-1", -1),
        lambda: signed("u-1", 8 * 86400),
        lambda: signed("u-1", secret=f"secret of {BANK}"),
        lambda: signed("u" * 201),
        lambda: {"Slotsheet-User": signed("u-1")["Slotsheet-User"] + "0"},
    ],
)
def test_an_unproven_id_neither_reads_nor_writes(client, who):
    assert say(client, who()).status_code == 403
    assert client.get(f"/embed/credit-card/?site={SHOP}", headers=who() | {"HX-Request": "true"}).status_code == 403
    assert client.get(f"/embed/credit-card/memory/?site={SHOP}&download", headers=who()).status_code == 403
    assert not Conversation.objects.exists()


def test_my_data_is_that_of_one_user_on_one_site(client):
    say(client, signed("u"), "我是学生")
    say(client, signed("u", secret=f"secret of {BANK}"), "金卡", BANK)
    address = f"/embed/credit-card/memory/?site={SHOP}"
    (held,) = client.get(f"{address}&download", headers=signed("u")).json()["forms"]
    assert held["tickets"][0]["values"] == {"identity": "学生"}
    client.post(address, {"do": "forget", "sure": "on"}, headers=signed("u") | {"HX-Request": "true"})
    assert Conversation.objects.get().channel == f"embed:{BANK}"
    assert not client.cookies


def test_a_site_without_a_secret_vouches_for_nobody(client):
    Site.objects.update_or_create(origin=SHOP, defaults={"secret": ""})
    assert say(client, signed("u-1", secret="")).status_code == 403


def test_a_secret_is_shown_once_and_replaces_the_old_one(client):
    admin, page = logged_in(Role.ADMINISTRATOR), "/admin/chat-box/credit-card/"
    shown = admin.post(page, {"renew": SHOP}).text
    secret = Site.objects.get(origin=SHOP).secret
    assert secret in shown and secret not in admin.get(page).text
    assert [say(client, who).status_code for who in (signed("u"), signed("u", secret=secret))] == [403, 200]
    admin.post(page, {"remove": SHOP})
    assert say(client, signed("u", secret=secret)).status_code == 403


@pytest.mark.parametrize(
    ("typed", "origin"),
    [
        ("Shop.Example/cart?x=1", SHOP),
        ("HTTPS://shop.example:443/", SHOP),
        ("https：//shop.example", SHOP),
        ("http://127.0.0.1:8080/a", "http://127.0.0.1:8080"),
        ("https://中國.example", "https://xn--fiqz9s.example"),
    ],
)
def test_an_address_is_spelt_as_a_browser_does(typed, origin):
    assert origin_of(typed) == origin


@pytest.mark.parametrize("typed", ["*", "*.example.com", "a.example; script-src *", "ftp://a.example", "a.example:x"])
def test_what_is_not_one_site_is_refused(typed):
    page = logged_in(Role.ADMINISTRATOR).post("/admin/chat-box/credit-card/", {"address": typed})
    assert "Give one website" in page.text
    assert Site.objects.count() == 2
