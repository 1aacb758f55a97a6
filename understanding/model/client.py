"""The one door to a model's server: one answer within a deadline, or a `ModelError`."""

import contextlib
import importlib
import threading
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from enum import StrEnum
from typing import TYPE_CHECKING, Any

from slots.platform import outbound
from understanding.model.servers import Dialect, Settings

if TYPE_CHECKING:
    from openai import AsyncOpenAI

Messages = Sequence[Mapping[str, str]]
MOST_TOKENS = 2000  # a reasoning model's thoughts count too
LOADING = 300.0  # seconds that Ollama gets to load a model
_MOST_TRIES = 6  # each try after the first gives up one parameter that the server refused
_MOST_CLIENTS = 4


class Cause(StrEnum):
    TIMEOUT = "timeout"
    UNREACHABLE = "unreachable"
    BAD_KEY = "bad_key"
    NOT_FOUND = "not_found"
    RATE_LIMITED = "rate_limited"
    NO_CREDIT = "no_credit"
    LOADING = "loading"
    SERVER_ERROR = "server_error"
    BAD_REQUEST = "bad_request"
    REFUSED = "refused"
    UNREADABLE = "unreadable"


_STATUSES = {
    401: Cause.BAD_KEY,
    402: Cause.NO_CREDIT,
    403: Cause.BAD_KEY,
    404: Cause.NOT_FOUND,
    405: Cause.NOT_FOUND,
    408: Cause.TIMEOUT,
    429: Cause.RATE_LIMITED,
}
_NO_CREDIT = ("Arrearage", "insufficient_quota")  # Qwen's code, which comes with a 400, and OpenAI's, with a 429


@dataclass(frozen=True)
class Tokens:
    prompt: int = 0
    completion: int = 0


class ModelError(Exception):
    """Carries none of the server's words, which may repeat the message or the key."""

    def __init__(self, cause: Cause, tokens: Tokens | None = None) -> None:
        super().__init__(cause.value)
        self.cause, self.tokens = cause, tokens or Tokens()


@dataclass(frozen=True)
class Answer:
    text: str
    tokens: Tokens


@dataclass
class _Line:
    client: "AsyncOpenAI"
    dialect: Dialect  # the last that this server accepted


_lines: dict[Settings, _Line] = {}  # used only on the thread of `outbound.within`
_loading = threading.Lock()


def complete(settings: Settings, messages: Messages) -> str:
    """The model's answer to chat messages, as plain text. Raises `ModelError`, at the latest at the deadline."""
    return ask(settings, messages).text


def ask(
    settings: Settings, messages: Messages, schema: Mapping[str, object] | None = None, most_tokens: int = MOST_TOKENS
) -> Answer:
    # The first import takes seconds, which must neither use up the deadline nor hold up other outside calls.
    importlib.import_module("openai.resources.chat")
    try:
        return outbound.within(settings.deadline, _ask(settings, messages, schema, most_tokens))
    except TimeoutError:
        if settings.provider != "ollama":
            raise ModelError(Cause.TIMEOUT) from None
    if _loading.acquire(blocking=False):
        threading.Thread(target=_load, args=(settings,), name="model-loading", daemon=True).start()
    raise ModelError(Cause.LOADING)


def _load(settings: Settings) -> None:
    """Ollama stops loading a model when the caller hangs up, so one call that nobody waits for stays on the line."""
    try:
        with contextlib.suppress(ModelError, TimeoutError):
            outbound.within(LOADING, _ask(settings, [{"role": "user", "content": "Hello"}], None, 1))
    finally:
        _loading.release()


def _line(settings: Settings) -> _Line:
    import openai  # over a second and 40 MiB, which a server without a model never spends

    if settings not in _lines:
        if len(_lines) >= _MOST_CLIENTS:
            del _lines[next(iter(_lines))]
        client = openai.AsyncOpenAI(
            base_url=settings.base_url,
            api_key=settings.api_key or "none",  # or the SDK would send the environment's key to this address
            max_retries=0,
            http_client=openai.DefaultAsyncHttpxClient(**outbound.client_options(settings.base_url)),
        )
        _lines[settings] = _Line(client, settings.dialect)
    return _lines[settings]


async def _ask(settings: Settings, messages: Messages, schema: Mapping[str, object] | None, most_tokens: int) -> Answer:
    import openai

    try:
        line = _line(settings)
    except Exception:  # the SDK's HTTP library has its own errors for a malformed address
        raise ModelError(Cause.UNREACHABLE) from None
    dialect: Dialect | None = line.dialect
    for _ in range(_MOST_TRIES):
        if dialect is None:
            break
        request = _request(settings, dialect, messages, schema)
        request[dialect.token_limit] = most_tokens
        try:
            response = await line.client.chat.completions.create(**request)
        except openai.APIStatusError as error:
            if error.code in _NO_CREDIT:
                raise ModelError(Cause.NO_CREDIT) from None
            if error.status_code not in (400, 422):
                other = Cause.SERVER_ERROR if error.status_code >= 500 else Cause.BAD_REQUEST
                raise ModelError(_STATUSES.get(error.status_code, other)) from None
            dialect = dialect.after_refusal(error.message)
        except openai.APIConnectionError:
            raise ModelError(Cause.UNREACHABLE) from None
        except UnicodeEncodeError:  # a key that no header can carry
            raise ModelError(Cause.BAD_KEY) from None
        except (openai.OpenAIError, ValueError, RecursionError):
            raise ModelError(Cause.UNREADABLE) from None
        else:
            if schema:
                line.dialect = dialect.thinking_less() if _thought_too_long(response) else dialect
            return _answer(response, whole=schema is not None)
    raise ModelError(Cause.BAD_REQUEST)


def _request(
    settings: Settings, dialect: Dialect, messages: Messages, schema: Mapping[str, object] | None
) -> dict[str, Any]:
    request: dict[str, Any] = {"model": settings.model, "messages": list(messages)}
    if dialect.temperature:
        request["temperature"] = 0
    if schema and dialect.json != "none":
        strict = {"json_schema": {"name": "changes", "strict": True, "schema": schema}}
        request["response_format"] = {"type": dialect.json} | (strict if dialect.json == "json_schema" else {})
    return request | {"extra_body": dict(dialect.extra)}


def _thought_too_long(response: Any) -> bool:
    with contextlib.suppress(AttributeError, LookupError, TypeError):
        return response.choices[0].finish_reason == "length" and not response.choices[0].message.content
    return False


def _answer(response: Any, *, whole: bool) -> Answer:
    """The SDK does not check a response's shape, and a wrong address can answer with anything."""
    counts = [getattr(getattr(response, "usage", None), f"{name}_tokens", 0) for name in ("prompt", "completion")]
    tokens = Tokens(*(count if isinstance(count, int) and 0 <= count < 10**8 else 0 for count in counts))
    try:
        choice = response.choices[0]
        refused = choice.message.refusal or choice.finish_reason == "content_filter"
        text = (choice.message.content or "").rpartition("</think>")[2].partition("<think>")[0].strip()
    except (AttributeError, LookupError, TypeError):
        raise ModelError(Cause.UNREADABLE, tokens) from None
    if refused:
        raise ModelError(Cause.REFUSED, tokens)
    if not text or (whole and choice.finish_reason == "length"):
        raise ModelError(Cause.UNREADABLE, tokens)
    return Answer(text, tokens)
