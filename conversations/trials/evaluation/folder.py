"""Reads an evaluation folder: `forms/*.json`, `dialogues/*.jsonl` and `values.jsonl`."""

import datetime as dt
import json
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypeVar

from django.utils import timezone
from django.utils.translation import gettext as _

from slots.checks import FormError
from slots.denylist import Denylist
from slots.files import read_form
from slots.spec import LISTED, FieldType, FormSpec, Language
from slots.text import MAX_MESSAGE

SAMPLE = Path(__file__).with_name("sample")
Item = TypeVar("Item")


class FolderError(Exception):
    """Says where the folder is wrong, and how."""


@dataclass(frozen=True)
class Turn:
    user: str
    bot: str
    asked: tuple[str, ...]
    state: Mapping[str, str] | None


@dataclass(frozen=True)
class Dialogue:
    id: str
    form: FormSpec
    now: dt.datetime
    turns: tuple[Turn, ...]


@dataclass(frozen=True)
class SingleValue:
    line: int  # counted from 0, without blank lines
    language: Language
    type: FieldType
    now: dt.datetime
    text: str
    labelled: bool
    value: str | None


@dataclass(frozen=True)
class Folder:
    dialogues: list[Dialogue]
    values: list[SingleValue]


def load(path: Path, denylist: Denylist) -> Folder:
    """Raises FolderError."""
    if not path.is_dir():
        raise FolderError(_("%s is not a folder.") % path)
    forms = {form.slug: form for form in (_form(file, denylist) for file in sorted(path.glob("forms/*.json")))}
    dialogues: dict[str, Dialogue] = {}
    for file in sorted(path.glob("dialogues/*.jsonl")):
        for dialogue in _lines(file, lambda data, _number: _dialogue(data, forms, dialogues)):
            dialogues[dialogue.id] = dialogue
    values = list(_lines(path / "values.jsonl", _single_value)) if (path / "values.jsonl").exists() else []
    if not dialogues and not values:
        message = _(
            "%(path)s has nothing in dialogues/*.jsonl or values.jsonl. This sample shows the layout: %(sample)s"
        )
        raise FolderError(message % {"path": path, "sample": SAMPLE})
    return Folder(list(dialogues.values()), values)


def _bytes(file: Path) -> bytes:
    try:
        return file.read_bytes()
    except OSError as error:
        raise FolderError(f"{file}: " + _("The file cannot be opened: %s.") % error.strerror) from None


def _form(file: Path, denylist: Denylist) -> FormSpec:
    try:
        return read_form(file.name, _bytes(file), denylist)
    except FormError as error:
        raise FolderError("\n".join(f"{file}: {problem.message}" for problem in error.problems)) from None


def _lines(file: Path, build: Callable[[dict[str, Any], int], Item]) -> Iterator[Item]:
    filled = ((number, line) for number, line in enumerate(_bytes(file).splitlines(), 1) if line.strip())
    for index, (number, line) in enumerate(filled):
        try:
            yield build(_object(line), index)
        except FolderError as error:
            raise FolderError(f"{file}:{number}: {error}") from None


def _object(line: bytes) -> dict[str, Any]:
    try:
        data = json.loads(line.decode("utf-8-sig"))
    except (ValueError, RecursionError):
        data = None
    if not isinstance(data, dict):
        raise FolderError(_("Each line must be one JSON object, saved as UTF-8."))
    return data


def _get(data: object, key: str, kind: type[Item], default: Item | None = None) -> Item:
    value = data.get(key) if isinstance(data, dict) else None
    value = default if value is None else value
    if not isinstance(value, kind):
        wanted = {"str": _("a text"), "list": _("a list"), "dict": _("an object")}[kind.__name__]
        raise FolderError(_("“%(key)s” must be given, as %(wanted)s.") % {"key": key, "wanted": wanted})
    return value


def _text(data: object, key: str) -> str:
    text = _get(data, key, str)
    if len(text) > MAX_MESSAGE:
        raise FolderError(_("“%(key)s” is longer than %(most)d characters.") % {"key": key, "most": MAX_MESSAGE})
    return text


def _now(data: dict[str, Any]) -> dt.datetime:
    try:
        now = dt.datetime.fromisoformat(_get(data, "now", str))
        if not 1900 < now.year < 2900:
            raise ValueError(now)
    except ValueError:
        raise FolderError(_("“now” must be a date and time such as 2026-03-04T10:00:00.")) from None
    return now if now.tzinfo else timezone.make_aware(now)


def _dialogue(data: dict[str, Any], forms: Mapping[str, FormSpec], earlier: Mapping[str, Dialogue]) -> Dialogue:
    name, slug = _get(data, "id", str), _get(data, "form", str)
    if name in earlier:
        raise FolderError(_("Another dialogue has the id “%s”.") % name)
    if slug not in forms:
        raise FolderError(_("No file in forms/ has the slug “%s”.") % slug)
    return Dialogue(
        name, forms[slug], _now(data), tuple(_turn(each, forms[slug]) for each in _get(data, "turns", list))
    )


def _turn(data: Any, form: FormSpec) -> Turn:
    user, asked = _text(data, "user"), tuple(map(str, _get(data, "asked", list, [])))
    state = None if data.get("state") is None else {key: str(each) for key, each in _get(data, "state", dict).items()}
    for key in (*asked, *(state or ())):
        if key not in form.by_key:
            raise FolderError(_("The form “%(slug)s” has no field “%(key)s”.") % {"slug": form.slug, "key": key})
    return Turn(user, _get(data, "bot", str, ""), asked, state)


def _single_value(data: dict[str, Any], line: int) -> SingleValue:
    kinds = [kind.value for kind in FieldType if kind not in LISTED]
    if (kind := _get(data, "type", str)) not in kinds:
        raise FolderError(_("“type” must be one of these: %s.") % ", ".join(kinds))
    language: Language = "en" if data.get("language") == "en" else "zh"
    value = None if data.get("value") is None else str(data["value"])
    return SingleValue(line, language, FieldType(kind), _now(data), _text(data, "text"), "value" in data, value)
