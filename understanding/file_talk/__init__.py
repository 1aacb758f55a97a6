"""What users say about the files that they sent: to remove one, or to put a new one in its place."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from slots.spec import FieldSpec
from slots.text import fold
from slots.words import WordFiles, any_of

_WORDS = WordFiles(Path(__file__).with_name("words.toml"))
_ORDINALS = ("first", "second", "third", "fourth", "fifth", "sixth", "seventh", "eighth", "ninth")
_PLACE = re.compile(
    rf"第\s?(?P<han>[一二三四五六七八九])[张个份]?|\b(?P<word>{'|'.join(_ORDINALS)})\b"
    r"|第?\s?#?(?<!\d)(?P<digit>[1-9])(?!\d)(?:st|nd|rd|th|\s?[张个份])?"
)
_LONGEST = 200


@dataclass(frozen=True)
class Which:
    """Files of a field: the one at `place`, counted from 1 with -1 for the last, or all of them."""

    place: int | None = None
    every: bool = False


def names(field: FieldSpec, text: str) -> bool:
    return bool(re.search(any_of((field.label, *field.aliases)), fold(text)))


def removal_in(field: FieldSpec, text: str) -> Which | None:
    """What a message asks to remove, if it says nothing else: 删掉第2张, "remove the last photo"."""
    if len(text) > _LONGEST:
        return None
    rest, labelled = re.subn(any_of((field.label, *field.aliases)), " ", fold(text))
    verb, nouns = _WORDS.pattern("zh.remove", "en.remove"), _WORDS.pattern("zh.file", "en.file")
    if len(verb.findall(rest)) != 1:  # 不要删 is two of them
        return None
    if not (labelled or nouns.search(rest) or "张" in rest):
        return None
    which, rest = _which(verb.sub(" ", rest))
    rest = _WORDS.pattern("zh.filler", "en.filler").sub(" ", nouns.sub(" ", rest))
    return None if re.search(r"\w", rest) else which


def replacement_in(text: str) -> Which | None:
    """What the files that come with these words are to replace, if anything."""
    said = fold(text[:_LONGEST])
    rest, found = _WORDS.pattern("zh.instead", "en.instead").subn(" ", said)
    return _which(rest)[0] if found else None


def is_caption(fields: Sequence[FieldSpec], text: str) -> bool:
    """Whether the words that come with files speak only of those, and so answer no question."""
    if len(text) > _LONGEST:
        return False
    rest = re.sub(any_of(name for field in fields for name in (field.label, *field.aliases)), " ", fold(text))
    for entry in ("instead", "further"):
        rest = _WORDS.pattern(f"zh.{entry}", f"en.{entry}").sub(" ", rest)
    rest = _which(rest)[1] if replacement_in(text) else rest
    idle = (f"{language}.{entry}" for language in ("zh", "en") for entry in ("file", "latest", "caption", "filler"))
    return not re.search(r"\w", _WORDS.pattern(*idle).sub(" ", rest))


def adds_to_earlier(text: str) -> bool:
    return bool(_WORDS.pattern("zh.further", "en.further").search(fold(text[:_LONGEST])))


def _which(said: str) -> tuple[Which, str]:
    """Also gives what is left of the words."""
    if found := _PLACE.search(said):
        by_name = "一二三四五六七八九".index(found["han"]) if found["han"] else None
        by_name = _ORDINALS.index(found["word"]) if found["word"] else by_name
        return Which(int(found["digit"]) if by_name is None else by_name + 1), _PLACE.sub(" ", said, count=1)
    rest, every = _WORDS.pattern("zh.every", "en.every").subn(" ", said)
    if every:
        return Which(every=True), rest
    rest, latest = _WORDS.pattern("zh.latest", "en.latest").subn(" ", said)
    return Which(-1 if latest else None), rest
