"""Text within a chat service's limit, which is counted in bytes."""

import re
import unicodedata

_BREAKS = (r"\n", r"[。！？；]|[.!?;] ", r"[，、 ]")  # the best first
_JOINER = "\u200d"


def size(text: str) -> int:
    return len(text.encode())


def head(text: str, most: int) -> str:
    """The longest start of the text within `most` bytes that leaves an accent or a joined emoji whole."""
    whole = end = len(text.encode()[:most].decode(errors="ignore"))
    while 0 < end < len(text) and (_JOINER in text[end - 1 : end + 1] or _modifies(text[end])):
        end -= 1
    return text[: end or whole]


def shortened(text: str, most: int) -> str:
    return text if size(text) <= most else head(text, most - size("…")) + "…"


def _modifies(char: str) -> bool:
    return unicodedata.category(char) in ("Mn", "Mc", "Me", "Sk")


def split(text: str, most: int) -> list[str]:
    """Parts within the limit, which end at a line, a sentence or a word where one is in their second half."""
    parts = []
    while size(text) > most:
        part = head(text, most)
        half = len(part) // 2
        ends = ([found.end() for found in re.compile(mark).finditer(part, half)] for mark in _BREAKS)
        end = next((found[-1] for found in ends if found), len(part))
        parts.append(text[:end])
        text = text[end:]
    return [part for part in [*parts, text] if part.strip()]
