"""Where a model is, and how each kind of server wants to be asked."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from enum import StrEnum
from typing import Literal
from urllib.parse import urlsplit

DEADLINE = 8.0  # seconds
ROLE_VARIABLE = "SLOTSHEET_MODEL_ROLE"
_LITTLE_THOUGHT = {"reasoning_effort": "low"}  # or a reasoning model spends its tokens before it answers


class Role(StrEnum):
    LEAD = "lead"  # its reading replaces an unsure offline one
    ASSIST = "assist"  # it only fills gaps


@dataclass(frozen=True)
class Dialect:
    json: Literal["json_schema", "json_object", "none"] = "json_schema"
    token_limit: Literal["max_tokens", "max_completion_tokens"] = "max_tokens"
    temperature: bool = True
    extra: Mapping[str, object] = field(default_factory=dict)  # turns thinking off: it would outlast the deadline

    def after_refusal(self, complaint: str) -> "Dialect | None":
        """What to try after a 400 or 422, going by the parameter that it names. None when nothing is left."""
        if "enable_thinking" in complaint and not self.extra and self.json != "none":
            return replace(self, extra={"enable_thinking": False})
        if "max_tokens" in complaint and self.token_limit == "max_tokens":
            return replace(self, token_limit="max_completion_tokens").thinking_less()  # only reasoning models say so
        if "temperature" in complaint and self.temperature:
            return replace(self, temperature=False)
        if any(name in complaint for name in self.extra):
            return replace(self, extra={})
        if self.json != "none":
            return replace(self, json="json_object" if self.json == "json_schema" else "none")
        return replace(self, extra={}) if self.extra else None

    def thinking_less(self) -> "Dialect":
        return replace(self, extra=self.extra or _LITTLE_THOUGHT)


@dataclass(frozen=True)
class Server:
    name: str
    base_url: str
    dialect: Dialect


_TEMPLATE_SWITCH = {"chat_template_kwargs": {"enable_thinking": False}}
SERVERS = {
    "openai": Server(
        "OpenAI", "https://api.openai.com/v1", Dialect(token_limit="max_completion_tokens", extra=_LITTLE_THOUGHT)
    ),
    "deepseek": Server(
        "DeepSeek", "https://api.deepseek.com/v1", Dialect("json_object", extra={"thinking": {"type": "disabled"}})
    ),
    "qwen": Server(
        "Qwen",
        "https://dashscope.aliyuncs.com/compatible-mode/v1",
        Dialect("json_object", extra={"enable_thinking": False}),
    ),
    "ollama": Server("Ollama", "http://127.0.0.1:11434/v1", Dialect(extra={"reasoning_effort": "none"})),
    "llama.cpp": Server("llama.cpp", "http://127.0.0.1:8080/v1", Dialect(extra=_TEMPLATE_SWITCH)),
    # vLLM's own default port is also Slotsheet's, so it has no usual address here.
    "vllm": Server("vLLM", "", Dialect(extra=_TEMPLATE_SWITCH)),
}


@dataclass(frozen=True)
class Settings:
    base_url: str
    model: str
    api_key: str = field(default="", repr=False)
    server: str = ""  # a key of `SERVERS`; without one, the address decides
    deadline: float = DEADLINE
    role: Role = Role.ASSIST

    @property
    def provider(self) -> str:
        """A key of `SERVERS`, or empty for another server."""
        if self.server in SERVERS:
            return self.server
        address = urlsplit(self.base_url).netloc
        if address.endswith(":11434"):  # on whichever computer it runs
            return "ollama"
        return next((key for key, each in SERVERS.items() if urlsplit(each.base_url).netloc == address), "")

    @property
    def dialect(self) -> Dialect:
        return SERVERS[self.provider].dialect if self.provider else Dialect()


def from_environment(environ: Mapping[str, str]) -> Settings | None:
    """A model's name, with an address or a key. A key alone is often there for other programs, and turns nothing on."""
    url, key, model = (environ.get(f"OPENAI_{name}", "").strip() for name in ("BASE_URL", "API_KEY", "MODEL"))
    if not model or not (url or key):
        return None
    return Settings(url or SERVERS["openai"].base_url, model, key, role=role_in(environ) or Role.ASSIST)


def role_in(environ: Mapping[str, str]) -> Role | None:
    return next((role for role in Role if role == environ.get(ROLE_VARIABLE, "").strip().lower()), None)
