"""What users say about files: to remove one, to put a new one in its place, that they have none, or how to send one.

Words count only in a clause that speaks of nothing else, so "replace the toner" replaces no photo.
"""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from slots.spec import FieldSpec
from slots.text import fold
from slots.words import WordFiles, any_of

_WORDS = WordFiles(Path(__file__).with_name("words.toml"))
_ORDINALS = ("first", "second", "third", "fourth", "fifth", "sixth", "seventh", "eighth", "ninth")
_NUMERALS = "一二三四五六七八九"
_PLACE = re.compile(
    rf"第\s?(?P<han>[{_NUMERALS}])[张个份]?|\b(?P<word>{'|'.join(_ORDINALS)})\b"
    r"|(?:第\s?|#|(?<=[a-z])\s+)(?P<digit>[1-9])(?!\d)(?:st|nd|rd|th|\s?[张个份])?"
)
_CLAUSE_END = re.compile(r"[,.。;!?\n]")
_IDLE = ("file", "latest", "caption", "filler")
_LONGEST = 200


@dataclass(frozen=True)
class Which:
    """Files of a field: the one at `place`, counted from 1 with -1 for the last, or all of them."""

    place: int | None = None
    every: bool = False


def _words(*entries: str) -> re.Pattern[str]:
    return _WORDS.pattern(*(f"{language}.{entry}" for language in ("zh", "en") for entry in entries))


def _unlabelled(fields: Sequence[FieldSpec], text: str) -> str:
    """The folded text with a plain word for a file in the place of each field's name."""
    return re.sub(any_of(name for field in fields for name in (field.label, *field.aliases)), " file ", fold(text))


def _only(text: str, *entries: str) -> bool:
    return not re.search(r"\w", _words(*entries).sub(" ", text))


def _points_at_a_file(said: str) -> bool:
    return "张" in said or bool(_words("file").search(said))


def names(field: FieldSpec, text: str) -> bool:
    return _unlabelled([field], text) != fold(text)


def removal_in(field: FieldSpec, text: str, *, submitted: bool) -> Which | None:
    """What a message asks to remove: 删掉第2张, "remove the last photo". Once `submitted`, 张 alone may be a ticket."""
    said = _unlabelled([field], text) if len(text) <= _LONGEST else ""
    rest, verbs = _words("remove").subn(" ", said)
    if verbs != 1 or not (
        _words("file").search(said) if submitted else _points_at_a_file(said)
    ):  # 不要删 has two verbs
        return None
    which, rest = _which(rest)
    return which if _only(rest, "file", "filler") else None


def replacement_in(fields: Sequence[FieldSpec], text: str) -> Which | None:
    """What the files that come with these words are to replace, if anything."""
    found = [_replacement(clause) for clause in _CLAUSE_END.split(_unlabelled(fields, text[:_LONGEST]))]
    return max(filter(None, found), key=lambda which: which != Which(), default=None)


def _replacement(clause: str) -> Which | None:
    rest, found = _words("instead").subn(" ", clause)
    which, rest = _which(rest)
    return which if found and _only(rest, *_IDLE) else None


def regrets(fields: Sequence[FieldSpec], text: str) -> bool:
    """Whether a message without a file says only that one was wrong: 照片发错了."""
    said = _unlabelled(fields, text) if len(text) <= _LONGEST else ""
    return _points_at_a_file(said) and _replacement(said) is not None


def is_caption(fields: Sequence[FieldSpec], text: str) -> bool:
    """Whether the words that come with files speak only of those, and so answer no question."""
    clauses = _CLAUSE_END.split(_unlabelled(fields, text[:_LONGEST]))
    return len(text) <= _LONGEST and all(_is_idle(each) or _replacement(each) for each in clauses)


def _is_idle(clause: str) -> bool:
    """A word such as "scanned" is idle only beside a word for a file."""
    return _only(clause, "further", *_IDLE, *(["means"] if _words("file").search(clause) else []))


def presents(fields: Sequence[FieldSpec], text: str) -> bool:
    """Whether the words say what a file is, though they may name a value too: 这是302的照片."""
    said = _unlabelled(fields, text).rstrip(" .。!") if len(text) <= _LONGEST else ""
    ends = any(found.end() == len(said) for found in _words("file").finditer(said))
    leads = _words("handing").search(said) or (ends and _words("presenting").search(said))
    return bool(leads) and not _CLAUSE_END.search(said)


def mentions(fields: Sequence[FieldSpec], text: str) -> bool:
    return bool(_words("file", "handing").search(_unlabelled(fields, text)))


def _says(entry: str, fields: Sequence[FieldSpec], text: str, *besides: str) -> bool:
    """Whether the message has a word of `entry`, and otherwise only idle ones and those of `besides`."""
    said = _unlabelled(fields, text) if len(text) <= _LONGEST else ""
    rest, found = _words(entry).subn(" ", said)
    return bool(found) and _only(rest, *besides, *_IDLE)


def points(fields: Sequence[FieldSpec], text: str) -> bool:
    """Whether a message only points at a file. A chat app sends such words apart from the picture."""
    return _says("pointing", fields, text)


def asks_how(field: FieldSpec, text: str) -> bool:
    """Whether it asks how to send a file, or which kinds will do: 怎么发, "is a PDF ok"."""
    said = _unlabelled([field], text) if len(text) <= _LONGEST else ""
    return bool(_words("file", "means").search(said)) and _says("how", [field], text, "means", "asking", "sending")


def claims_sent(field: FieldSpec, text: str) -> bool:
    return _says("sent", [field], text, "asking", "sending")


def adds_to_earlier(text: str) -> bool:
    return bool(_words("further").search(fold(text[:_LONGEST])))


def has_none(field: FieldSpec, text: str) -> bool:
    """Whether the answer to the field's question is that there is no file, or none yet: 拍不了, "I lost it"."""
    return _says("lacking", [field], text, "sending")


def _which(said: str) -> tuple[Which, str]:
    """Also gives what is left of the words."""
    if found := _PLACE.search(said):
        index = _NUMERALS.index(found["han"]) if found["han"] else _ORDINALS.index(found["word"] or "first")
        return Which(int(found["digit"] or index + 1)), _PLACE.sub(" ", said, count=1)
    rest, every = _words("every").subn(" ", said)
    if every:
        return Which(every=True), rest
    rest, latest = _words("latest").subn(" ", said)
    return Which(-1 if latest else None), rest
