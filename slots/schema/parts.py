"""Taking plain values out of an untrusted JSON object, with a note of each thing that is wrong."""

import difflib
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from decimal import Decimal

from django.utils.translation import get_language, pgettext_lazy
from django.utils.translation import gettext as _

from slots.fieldtypes import kinds
from slots.spec import Language
from slots.text import clean, fold
from slots.vocabulary import named

Path = tuple[str | int, ...]

MAX_NAME = 200
MAX_PHRASE = 500
MAX_PHRASES = 200
MAX_LIST_TEXT = 10_000  # a list must fit one spreadsheet cell, quotes and all

_CONTROL = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\x7f-\x9f\ud800-\udfff\ufffe\uffff]")
_BREAK = re.compile("[\n\t\u2028\u2029]+")
# What messages call the keys inside a condition, a derivation and an option.
_INNER_NAMES = {
    "field": pgettext_lazy("form setting", "field"),
    "value": pgettext_lazy("form setting", "value"),
    "map": pgettext_lazy("form setting", "mapping"),
    "synonyms": pgettext_lazy("form setting", "synonyms"),
}


@dataclass(frozen=True)
class Problem:
    """`path` leads to the place in the JSON document, such as `("fields", 2, "min")`."""

    path: Path
    message: str


class FormError(Exception):
    """A form that cannot be saved, with everything that is wrong with it."""

    def __init__(self, problems: Iterable[Problem]) -> None:
        self.problems = list(problems)
        super().__init__("\n".join(problem.message for problem in self.problems))


def placed(place: str, problem: Problem) -> Problem:
    if not place:
        return problem
    return Problem(problem.path, _("%(place)s: %(problem)s") % {"place": place, "problem": problem.message})


def page_language() -> Language:
    return "zh" if (get_language() or "").startswith("zh") else "en"


def type_title(name: str) -> str:
    """What the editor calls a type of field."""
    return named(kinds()[name].titles, page_language())


def same_name(label: str) -> str:
    """Equal for labels that would be taken for one column of the table."""
    return "".join(fold(label).split())


def shown(text: str) -> str:
    """A user's text, made safe and short enough for a message."""
    text = " ".join(clean(text[:200]).split())
    return text if len(text) <= 60 else f"{text[:60]}…"


def did_you_mean(text: str, known: Iterable[str]) -> str:
    """A sentence that names the likely one of `known`, with a space before it, or nothing."""
    by_fold = {fold(name): name for name in known}
    close = difflib.get_close_matches(fold(shown(text)), by_fold, n=1)
    return " " + _("Did you mean “%s”?") % by_fold[close[0]] if close else ""


def _number(value: object) -> str | None:
    if isinstance(value, bool) or not isinstance(value, int | float) or not -(10**30) < value < 10**30:
        return None
    return format(Decimal(str(value)).normalize(), "f")


class Part:
    """One object of the document. A getter that meets a fault notes it and gives an empty value."""

    def __init__(self, data: dict, path: Path, problems: list[Problem], about: str = "") -> None:
        self.data, self.path, self.problems, self.about = data, path, problems, about
        self.names: dict[str, str] = {}  # what messages call each key

    def complain(self, at: str | Path, message: str) -> None:
        path = (*self.path, at) if isinstance(at, str) else (*self.path, *at)
        self.problems.append(placed(self.about, Problem(path, message)))

    def _about(self, at: Path, message: str, **values: object) -> None:
        self.complain(at, message % {"name": (_INNER_NAMES | self.names).get(str(at[0]), at[0]), **values})

    def has(self, key: str) -> bool:
        return self.data.get(key) not in (None, "", [], {})

    def only(self, *known: str) -> None:
        for key in [key for key in self.data if key not in known][:50]:
            name = shown(key) if isinstance(key, str) else "?"
            hint = did_you_mean(name, known) or " " + _("These are allowed: %s.") % ", ".join(known)
            self.complain(name, _("There is no setting called “%s”.") % name + hint)

    def text(self, key: str, limit: int = MAX_NAME, *, required: bool = False, lines: bool = False) -> str:
        return self.text_at((key,), self.data.get(key), limit, required=required, lines=lines)

    def text_at(self, at: Path, value: object, limit: int, *, required: bool = False, lines: bool = False) -> str:
        value = "" if value is None else _number(value) or value
        if not isinstance(value, str):
            self._about(at, _("“%(name)s” must be text."))
        elif len(value) > limit:
            self._about(at, _("“%(name)s” is too long. Keep it to %(limit)d characters."), limit=limit)
        elif _CONTROL.search(value):
            self._about(at, _("“%(name)s” holds an invisible control character. Delete the text and type it again."))
        elif text := clean(value):
            return text if lines else _BREAK.sub(" ", text)
        elif required:
            self._about(at, _("“%(name)s” is empty. Fill it in."))
        return ""

    def items(self, key: str, limit: int) -> list:
        value = self.data[key] if self.has(key) else []
        if not isinstance(value, list):
            self._about((key,), _("“%(name)s” must be a list, in square brackets."))
        elif len(value) > limit:
            self._about((key,), _("“%(name)s” has too many entries. Keep it to %(limit)d."), limit=limit)
        else:
            return value
        return []

    def phrases(self, key: str, *, required: bool = False) -> tuple[str, ...]:
        """A list of short texts, less the empty and repeated ones. One text alone is a list of one."""
        before, value = len(self.problems), self.data.get(key)
        items = [value] if isinstance(value, str) else self.items(key, MAX_PHRASES)
        texts = (self.text_at((key, index), item, MAX_PHRASE) for index, item in enumerate(items))
        phrases = tuple(dict.fromkeys(filter(None, texts)))
        self.fits_a_cell(key, phrases)
        if required and not phrases and len(self.problems) == before:
            self._about((key,), _("“%(name)s” is empty. Fill it in."))
        return phrases

    def fits_a_cell(self, key: str, texts: Iterable[str]) -> None:
        if sum(map(len, texts)) > MAX_LIST_TEXT:
            self._about((key,), _("“%(name)s” is too long. Keep it to %(limit)d characters."), limit=MAX_LIST_TEXT)

    def flag(self, key: str, *, default: bool) -> bool:
        value = self.data.get(key)
        if value is not None and not isinstance(value, bool):
            self._about((key,), _("“%(name)s” must be true or false."))
        return value if isinstance(value, bool) else default

    def part_at(self, at: Path, value: object) -> "Part | None":
        if isinstance(value, dict):
            return Part(value, (*self.path, *at), self.problems, self.about)
        self._about(at, _("“%(name)s” must be written with named settings, in curly brackets."))
        return None

    def part(self, key: str) -> "Part | None":
        return self.part_at((key,), self.data[key]) if self.has(key) else None

    def parts(self, key: str, limit: int, about: str) -> Iterator["Part"]:
        """The objects of a list. `about` names each in messages, and has `%d` for its number."""
        for index, item in enumerate(self.items(key, limit)):
            if part := self.part_at((key, index), item):
                part.about = about % (index + 1)
                yield part
