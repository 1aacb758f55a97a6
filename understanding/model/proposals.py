"""What the model proposed, as it wrote it."""

import json
from dataclasses import dataclass
from typing import Any

from slots.text import fold
from understanding.model.prompt import MOST_PROPOSALS


@dataclass(frozen=True)
class Proposal:
    action: str
    field: str
    value: str
    quote: str

    def words_in(self, text: str) -> str:
        """The quoted words as the user wrote them. Empty if the message does not have them."""
        start = fold(text).find(fold(self.quote))
        return text[start : start + len(self.quote)] if start >= 0 and any(map(str.isalnum, self.quote)) else ""


def object_in(answer: str) -> dict[str, Any]:
    """The JSON object in a model's answer, which may have a code fence or words around it. Empty if it is broken."""
    try:
        return json.JSONDecoder().raw_decode(answer, answer.index("{"))[0]
    except (ValueError, RecursionError):
        return {}


def proposals_in(answer: str) -> list[Proposal] | None:
    """None if the answer is broken."""
    if not isinstance(changes := object_in(answer).get("changes"), list):
        return None
    return [
        Proposal(*(_text(each.get(name)) for name in ("action", "field", "value", "quote")))
        for each in changes[:MOST_PROPOSALS]
        if isinstance(each, dict)
    ]


def _text(value: Any) -> str:
    """A server that enforces no schema may give a number, a boolean or a list."""
    if isinstance(value, list):
        return "\n".join(each for each in value if isinstance(each, str))
    return str(value).strip() if isinstance(value, str | int | float) else ""
