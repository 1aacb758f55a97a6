from dataclasses import replace

import pytest

from conversations.channels.embed.models import Site
from conversations.models import Delivery
from conversations.turns import inbox
from slots import catalog
from slots.models import Form
from slots.platform import vault
from slots.platform.access import Role
from slots.platform.models import Secret
from slots.spec import Action
from tests.botadmin.pages import logged_in
from tests.fakes.receiver import Receiver
from tests.support import example

SECRET = "whsec_c2VjcmV0c2VjcmV0c2VjcmV0"


def save(secret=SECRET, url="http://127.0.0.1:9/hook", **changes):
    return catalog.save_form(replace(example("credit-card"), action=Action("webhook", url, secret), **changes))


@pytest.fixture
def restart(inline, settings):
    """Gives the form as a server with these keys reads it."""

    def with_keys(key, *old):
        settings.SECRET_KEY, settings.SLOTSHEET_OLD_KEYS = key, old
        catalog._parsed.clear()
        return catalog.by_slug("credit-card")

    with_keys("first")
    return with_keys


def test_a_forms_secret_is_only_in_the_vault_and_changing_it_is_a_change(restart):
    assert [save().version, save().version, save("whsec_bmV3").version] == [1, 1, 2]
    form = Form.objects.get()
    assert "whsec_" not in f"{form.definition} {list(form.versions.values())} {list(Secret.objects.values())}"
    assert restart("first").spec.action.secret == "whsec_bmV3"
    save("")
    assert not Secret.objects.exists()


def test_secrets_go_with_their_form(restart):
    Site.objects.create(form=save(), origin="https://shop.example.com", secret="s")
    assert (Secret.objects.count(), Site.objects.get().secret) == (2, "s")
    Form.objects.all().delete()
    assert not Secret.objects.exists()


def test_without_the_key_nothing_goes_out_unsigned_and_the_secret_waits_for_it(restart):
    with Receiver() as receiver:
        save(url=receiver.url)
        form = restart("another")
        for text in ("我要办卡", "学生", "普卡", "首卡", "5000", "确认"):
            inbox.accept(form, "api", "ann", text)
    assert (receiver.calls, Delivery.objects.get().status) == ([], "waiting")
    assert "action.secret" in logged_in(Role.ADMINISTRATOR).get("/admin/").text
    save("", receiver.url, title="改名")
    assert restart("first").spec.action.secret == SECRET


def test_a_lost_secret_can_be_entered_again(restart):
    save()
    restart("another")
    save("whsec_bmV3")
    assert (vault.warning(), restart("another").spec.action.secret) == ("", "whsec_bmV3")


def test_a_new_key_takes_over_from_the_old(restart):
    save()
    restart("second", "first")
    vault.reseal()
    assert (restart("second").spec.action.secret, restart("first").spec.action.secret) == (SECRET, "")
