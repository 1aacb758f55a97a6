"""Where a model is, and how each kind of server wants to be asked."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Literal
from urllib.parse import urlsplit

DEADLINE = 8.0  # seconds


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
            return replace(self, token_limit="max_completion_tokens")
        if "temperature" in complaint and self.temperature:
            return replace(self, temperature=False)
        if any(name in complaint for name in self.extra):
            return replace(self, extra={})
        if self.json != "none":
            return replace(self, json="json_object" if self.json == "json_schema" else "none")
        return replace(self, extra={}) if self.extra else None


@dataclass(frozen=True)
class Server:
    name: str
    base_url: str
    dialect: Dialect


_TEMPLATE_SWITCH = {"chat_template_kwargs": {"enable_thinking": False}}
SERVERS = {
    "openai": Server("OpenAI", "https://api.openai.com/v1", Dialect(token_limit="max_completion_tokens")),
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

    @property
    def dialect(self) -> Dialect:
        if self.server in SERVERS:
            return SERVERS[self.server].dialect
        host = urlsplit(self.base_url).netloc
        return next((each.dialect for each in SERVERS.values() if urlsplit(each.base_url).netloc == host), Dialect())


def from_environment(environ: Mapping[str, str]) -> Settings | None:
    """A model's name, with an address or a key. A key alone is often there for other programs, and turns nothing on."""
    url, key, model = (environ.get(f"OPENAI_{name}", "").strip() for name in ("BASE_URL", "API_KEY", "MODEL"))
    return Settings(url or SERVERS["openai"].base_url, model, key) if model and (url or key) else None
