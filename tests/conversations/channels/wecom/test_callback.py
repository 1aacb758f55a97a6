import time
from dataclasses import replace
from urllib.parse import urlencode

import pytest
from hypothesis import given
from hypothesis import strategies as st
from wechatpy.enterprise.crypto import WeChatCrypto

from conversations.channels import lengths
from conversations.channels.wecom.crypto import unseal
from conversations.models import Conversation, Turn
from slots import catalog
from slots.spec import WeCom
from tests.fakes.wecom import VALUES, sealed
from tests.support import example

TENCENT = WeCom("wx5823bf96d3bd56c7", token="QDG6eK", aes_key="jWmYm7qr5nMoAUwZRjGtBxmz3KA1tkAj3ykkR6q2B2C")
CHECK = {
    "msg_signature": "5c45ff5e21c57e6ad56bac8758b79b1d9ac89fd3",
    "timestamp": "1409659589",
    "nonce": "263014780",
    "echostr": "P9nAzCzyDtyTWESHep1vC5X9xho/qYX3Zpb4yKa9SKld1DsH3Iyt3tP3zNdtp+4RPcs8TgAE7OaBO+FZXvnaqQ==",
}
HELLO = {"FromUserName": "li", "MsgType": "text", "MsgId": "1", "Content": "办卡"}


def test_the_url_check_passes_tencents_vector_and_nothing_else(client, db):
    catalog.save_form(replace(example("credit-card"), wecom=TENCENT))
    assert client.get(f"/wecom/credit-card/?{urlencode(CHECK)}").content == b"1616140317555161061"
    for name in CHECK:
        assert client.get("/wecom/credit-card/", CHECK | {name: CHECK[name] + "密"}).status_code == 403
    assert client.get("/wecom/credit-card/").status_code == 403


def test_a_form_without_wecom_has_no_callback_and_one_without_secrets_believes_nobody(wecom, db):
    catalog.save_form(example("credit-card"))
    assert wecom.post(*sealed(HELLO)) == 404
    catalog.save_form(replace(example("credit-card"), wecom=WeCom(VALUES["corp_id"], aes_key=VALUES["aes_key"])))
    assert wecom.post(*sealed(HELLO, token="")) == 403


@given(st.text(min_size=1, max_size=80))
def test_whatever_wechatpy_seals_is_opened(message):
    envelope = WeChatCrypto(TENCENT.token, TENCENT.aes_key, TENCENT.corp_id).encrypt_message(message, "7", "1")
    signature, cipher = (envelope.split(f"<{tag}><![CDATA[")[1].split("]")[0] for tag in ("MsgSignature", "Encrypt"))
    assert unseal(TENCENT, signature, "1", "7", cipher).decode() == message


@pytest.mark.parametrize(
    ("callback", "status"),
    [
        (lambda: sealed(HELLO, token="another"), 403),
        (lambda: sealed(HELLO, aes_key="B" * 43), 403),
        (lambda: sealed(HELLO, corp_id="wwAnother"), 403),
        (lambda: sealed(HELLO, timestamp=time.time() - 3600), 403),
        (lambda: sealed(HELLO, timestamp=time.time() + 3600), 403),
        (lambda: sealed(HELLO | {"Content": "长" * 30_000}), 413),
        (lambda: sealed(HELLO | {"Content": "x" * 4001}), 400),
        (lambda: sealed(HELLO | {"Content": " "}), 400),
        (lambda: sealed(HELLO | {"CreateTime": "soon"}), 400),
        (lambda: sealed(HELLO | {"FromUserName": "", "MsgType": "image"}), 400),
        (lambda: sealed("<xml><Content>"), 400),
        (lambda: sealed('<!DOCTYPE xml [<!ENTITY a "b">]><xml>&a;</xml>'), 400),
        (lambda: (sealed(HELLO)[0], b"<xml><Encrypt>"), 400),
        (lambda: (sealed(HELLO)[0], b'<?xml version="1.0" encoding="nope"?><xml/>'), 400),
        (lambda: (sealed(HELLO)[0], b""), 400),
    ],
)
def test_a_bad_callback_is_refused_and_changes_nothing(form, wecom, callback, status):
    assert wecom.post(*callback()) == status
    assert not Conversation.objects.exists()
    assert wecom.calls == []


def test_a_callback_is_answered_before_any_turn_or_call(wecom, db):
    """In this test's transaction no worker is woken."""
    catalog.save_form(replace(example("credit-card"), wecom=WeCom(**VALUES)))
    assert wecom.employee_says("li", "办卡，身份证110101199003077777") == wecom.customer_says("wm1", "办卡") == 200
    turn = Turn.objects.get()
    assert (turn.status, wecom.calls) == ("pending", [])
    assert "110101" not in turn.text


def test_an_event_opens_no_conversation(form, wecom):
    assert wecom.call_back({"FromUserName": "li", "MsgType": "event", "Event": "enter_agent"}) == 200
    assert not Conversation.objects.exists()


@given(
    st.lists(st.tuples(st.sampled_from(["汉", "a", "。", "\n", "😀", "e\u0301", "👩\u200d💻"]), st.integers(1, 900)))
)
def test_parts_fit_and_lose_nothing(runs):
    whole = "".join(piece * times for piece, times in runs[:6])
    parts = lengths.split(whole, 2048)
    assert "".join("".join(parts).split()) == "".join(whole.split())
    assert all(0 < len(part.encode()) <= 2048 and part[0] not in "\u0301\u200d💻" for part in parts)


def test_a_part_ends_with_a_sentence():
    assert all(part.endswith("。") for part in lengths.split("这是一句不太长的话。" * 200, 2048))
