import os

import pytest

from slots.platform import outbound
from tests.fakes.receiver import Receiver


@pytest.fixture
def proxy(monkeypatch):
    for name in [name for name in os.environ if name.lower().endswith("_proxy")]:
        monkeypatch.delenv(name)
    with Receiver() as running:
        monkeypatch.setenv("http_proxy", running.url.partition("/hook")[0])
        monkeypatch.setenv("no_proxy", "inside.example")
        yield running


def test_a_call_to_this_computer_skips_the_proxy(proxy):
    with Receiver(204) as local:
        assert outbound.call("POST", local.url, b"{}").status == 204
    assert proxy.calls == []


@pytest.mark.parametrize(
    ("host", "direct"),
    [
        ("localhost:11434", True),
        ("[::1]", True),
        ("192.168.1.20", True),
        ("a.inside.example", True),
        ("b.example", False),
    ],
)
def test_only_outside_hosts_get_the_proxy(proxy, host, direct):
    assert (outbound.proxy_for(f"http://{host}/v1") is None) == direct


def test_an_error_does_not_quote_the_address():
    with Receiver() as gone:
        pass
    with pytest.raises(outbound.NoAnswer) as raised:
        outbound.call("POST", gone.url, b"{}")
    assert (str(raised.value), raised.value.__suppress_context__) == ("UNREACHABLE", True)
