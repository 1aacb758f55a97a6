"""Teaching texts, lab material and quiz questions: one folder a language, with the same files and keys in each."""

import tomllib
from functools import cache
from importlib.resources import files
from typing import Any

from slots.editor.editor import page_language
from slots.spec import Language

LANGUAGES: tuple[Language, ...] = ("zh", "en")


@cache
def _read(name: str, language: Language) -> dict[str, Any]:
    return tomllib.loads(files(__package__).joinpath(language, f"{name}.toml").read_text("utf-8"))


def load(name: str, language: Language | None = None) -> dict[str, Any]:
    """In the page's language, unless another is given. The result is shared: don't change it."""
    return _read(name, language or page_language())
