"""The real SDK against the quirks of real servers."""

import socket
from dataclasses import replace

import pytest

from tests.fakes.model_server import ModelServer
from tests.support import NOW
from understanding.model import SERVERS, Cause, ModelError, Settings, complete, from_environment, try_out

HELLO = [{"role": "user", "content": "Hello"}]
RIGHT = '{"changes": [{"quote": "4 guests", "action": "set", "field": "guests", "value": "4"}]}'


@pytest.fixture
def server():
    with ModelServer() as fake:
        fake.content = RIGHT
        yield fake


@pytest.fixture
def model(server, request):
    return Settings(server.url, request.node.name, "sk-secret", deadline=60)


def cause_of(settings):
    with pytest.raises(ModelError) as caught:
        try_out(settings, NOW)
    assert "sk-secret" not in repr(caught.value) + repr(settings)
    return caught.value.cause


def test_complete_gives_plain_text(server, model):
    server.content = "<think>A greeting.</think> Hi!"
    assert complete(model, HELLO) == "Hi!"
    assert server.requests[0]["messages"] == HELLO
    assert "response_format" not in server.requests[0]


@pytest.mark.parametrize(
    "wrapping",
    ["%s", "```json\n%s\n```", "<think>{maybe}</think>%s", "{hmm}</think>\n%s", "Here it is: %s. Anything {else}?"],
)
def test_json_is_found_in_its_wrapping(server, model, wrapping):
    server.content = wrapping % RIGHT
    assert try_out(model, NOW)


def test_a_wrong_answer_is_not_a_failure_of_the_connection(server, model):
    server.content = RIGHT.replace('"4"', '"5"')
    assert not try_out(model, NOW)


@pytest.mark.parametrize(
    ("quirk", "cause"),
    [
        ({"status": 429}, Cause.RATE_LIMITED),
        ({"status": 503}, Cause.SERVER_ERROR),
        ({"status": 404}, Cause.NOT_FOUND),
        ({"key": "another"}, Cause.BAD_KEY),
        ({"refusal": "I can't help with that.", "content": None}, Cause.REFUSED),
        ({"finish_reason": "content_filter"}, Cause.REFUSED),
        ({"finish_reason": "length"}, Cause.UNREADABLE),
        ({"content": ""}, Cause.UNREADABLE),
        ({"content": "<think>{still thinking"}, Cause.UNREADABLE),
        ({"content": '{"changes": [{"quote"'}, Cause.UNREADABLE),
        ({"content": '{"changes": 4}'}, Cause.UNREADABLE),
        ({"content": [{"type": "text"}]}, Cause.UNREADABLE),
        ({"raw": b"<html>Welcome</html>"}, Cause.UNREADABLE),
        ({"raw": b'{"choices": []}'}, Cause.UNREADABLE),
        ({"raw": b"[1]"}, Cause.UNREADABLE),
    ],
)
def test_a_failure_is_named_and_not_tried_again(server, model, quirk, cause):
    vars(server).update(quirk)
    assert cause_of(model) is cause
    assert len(server.requests) == 1


def test_a_closed_port_is_unreachable():
    with socket.socket() as unheard:
        unheard.bind(("127.0.0.1", 0))
        url = f"http://127.0.0.1:{unheard.getsockname()[1]}/v1"
        assert cause_of(Settings(url, "m", deadline=60)) is Cause.UNREACHABLE


def test_trickled_blank_lines_meet_the_deadline_and_the_connection_closes(server, model):
    assert try_out(model, NOW)  # the SDK is loaded now
    server.trickle = True
    assert cause_of(replace(model, deadline=1.5)) is Cause.TIMEOUT
    assert len(server.requests) == 1 or server.hung_up.wait(60)


def no_schema(body):
    return "This response_format type is unavailable now" if "json_schema" in body.get("response_format", {}) else None


@pytest.mark.parametrize(
    "complaint",
    [
        no_schema,
        lambda body: "Bad request" if "response_format" in body else None,
        lambda body: None if body.get("enable_thinking") is False else "parameter.enable_thinking must be set to false",
        lambda body: next((f"Unsupported parameter: {n}" for n in ("max_tokens", "temperature") if n in body), None),
    ],
)
def test_refused_parameters_are_given_up_once(server, model, complaint):
    server.complaint = complaint
    assert try_out(model, NOW)
    tries = len(server.requests)
    assert try_out(model, NOW)
    assert 1 < tries == len(server.requests) - 1


def test_a_server_that_refuses_everything_is_given_up(server, model):
    server.complaint = lambda body: "No."
    assert cause_of(model) is Cause.BAD_REQUEST


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("openai", {"max_completion_tokens": 2000, "reasoning_effort": "low"}),
        ("deepseek", {"response_format": {"type": "json_object"}, "thinking": {"type": "disabled"}}),
        ("qwen", {"response_format": {"type": "json_object"}, "enable_thinking": False}),
        ("ollama", {"max_tokens": 2000, "temperature": 0, "reasoning_effort": "none"}),
        ("vllm", {"chat_template_kwargs": {"enable_thinking": False}}),
    ],
)
def test_each_provider_is_asked_in_its_own_way(server, model, name, expected):
    assert try_out(replace(model, server=name), NOW)
    assert expected.items() <= server.requests[0].items()


@pytest.mark.parametrize(("status", "code"), [(400, "Arrearage"), (429, "insufficient_quota"), (402, None)])
def test_an_account_without_credit_is_named(server, model, status, code):
    server.status, server.code = status, code
    assert cause_of(model) is Cause.NO_CREDIT
    assert len(server.requests) == 1


def test_a_model_that_thought_until_its_tokens_ran_out_is_asked_to_think_less(server, model):
    server.content, server.finish_reason = "", "length"
    assert [cause_of(model), cause_of(model)] == [Cause.UNREADABLE] * 2
    assert [request.get("reasoning_effort") for request in server.requests] == [None, "low"]


def test_a_local_server_is_reached_without_the_systems_proxy(server, model, monkeypatch):
    with ModelServer() as proxy:
        monkeypatch.setenv("http_proxy", proxy.url.removesuffix("/v1"))
        for name in ("no_proxy", "NO_PROXY"):
            monkeypatch.delenv(name, raising=False)
        assert try_out(model, NOW)
        assert proxy.requests == []


def test_ollama_gets_the_time_to_load_a_model_after_a_turn_gave_up(server, model):
    assert try_out(model, NOW)  # the SDK is loaded now
    server.loading = 2.0
    assert cause_of(replace(model, server="ollama", deadline=0.5)) is Cause.LOADING
    assert server.loaded.wait(60)


def test_a_known_address_brings_its_dialect():
    assert Settings("https://api.deepseek.com", "m").dialect == SERVERS["deepseek"].dialect


def test_the_environments_key_goes_to_no_other_server(server, model, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", "sk-of-another-server")
    try_out(replace(model, api_key=""), NOW)
    assert server.authorizations == ["Bearer none"]


def test_a_key_alone_turns_no_model_on():
    assert from_environment({"OPENAI_API_KEY": "k"}) is None
    assert from_environment({"OPENAI_API_KEY": "k", "OPENAI_MODEL": "m"}) == Settings(
        SERVERS["openai"].base_url, "m", "k"
    )
