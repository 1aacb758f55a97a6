"""Word files: the one syntax in which the project lists words of a language, and the patterns made from them.

A word file is TOML. Each entry is a text that lists items, separated by ", " or a line break:

    owners = "我, 我妈, my, my mother"
    polite = '麻烦你?, (?:can|could) you, {owners} would like'

- Items are matched against folded text: lower case, half width, simplified characters.
- An item with any of `\\ [ ( { | ? * + ^ $` is a regular expression. Any other is plain text, in which a space also
  matches a hyphen. Longer items are tried first.
- `{name}` stands for any item of that entry, in a word file and in a rule in the code.
- A match never begins or ends inside a Latin word or a number.
- An entry under `[table]` is called `table.name`. An entry that several files have, such as one for each language,
  lists the items of them all.
"""

import re
import threading
import tomllib
from collections.abc import Callable, Iterable, Iterator
from functools import cache, cached_property
from pathlib import Path
from typing import Any, TypeVar

from slots.text import fold

T = TypeVar("T")
_compiling = threading.RLock()
_EXPRESSION = re.compile(r"[\\\[({|?*+^$]")
_REFERENCE = re.compile(r"\{([a-z_][a-z_.]*)\}")
_EDGE = r"(?!(?<=[a-z])[a-z]|(?<=[0-9])[0-9])"
_SPACE = r"[\s-]{1,3}"


def _once(build: Callable[..., T]) -> Callable[..., T]:
    """Like `cache`, but threads that ask together wait for one result. After a restart they all ask together."""
    built = cache(build)

    @cache
    def in_turn(*names: str) -> T:
        with _compiling:
            return built(*names)

    return in_turn


class WordFiles:
    """A word file, or a folder of them. It is read, and each pattern is compiled, when first needed."""

    def __init__(self, path: Path) -> None:
        self._path = path
        self.pattern = _once(self._pattern)
        self.patterns = _once(self._patterns)
        self.rule = _once(self._rule)

    def names(self, table: str = "") -> list[str]:
        """The full names of the entries in one table, or of those in none."""
        return [name for name in self._entries if name.rpartition(".")[0] == table]

    def items(self, *names: str) -> list[str]:
        """The items of these entries, as they are written. An unknown name raises `KeyError`."""
        return [item for name in names for item in self._entries[name]]

    def source(self, *names: str) -> str:
        """A regular expression for any item of these entries, to be put inside a larger one."""
        items = self.items(*names)
        if not any(map(_EXPRESSION.search, items)):
            return any_of(items)
        return self._either(sorted(items, key=len, reverse=True))

    def _pattern(self, *names: str) -> re.Pattern[str]:
        """Any item of these entries."""
        return re.compile(self.source(*names))

    def _patterns(self, name: str) -> list[re.Pattern[str]]:
        """One pattern for each item, in the file's order: for items that use the same named group."""
        return [re.compile(self._either([item])) for item in self.items(name)]

    def _rule(self, template: str) -> re.Pattern[str]:
        """A verbose regular expression in which `{name}` stands for any item of that entry."""
        return re.compile(self._expanded(template), re.VERBOSE)

    def _either(self, items: list[str]) -> str:
        sources = [self._expanded(item) if _EXPRESSION.search(item) else _literal(fold(item)) for item in items]
        return f"(?-x:{_EDGE}(?:{'|'.join(sources)}){_EDGE})"  # a space in an item counts, even in a verbose rule

    def _expanded(self, template: str) -> str:
        return _REFERENCE.sub(lambda name: self.source(name[1]), template)

    @cached_property
    def _entries(self) -> dict[str, list[str]]:
        entries: dict[str, list[str]] = {}
        for file in sorted(self._path.glob("*.toml")) if self._path.is_dir() else [self._path]:
            for name, text in _flattened(tomllib.loads(file.read_text("utf-8"))):
                entries.setdefault(name, []).extend(filter(None, re.split(r", |\n", text)))
        return entries


def _flattened(table: dict[str, Any], prefix: str = "") -> Iterator[tuple[str, str]]:
    for name, entry in table.items():
        if isinstance(entry, dict):
            yield from _flattened(entry, f"{prefix}{name}.")
        else:
            yield prefix + name, entry


def any_of(listed: Iterable[str]) -> str:
    """A pattern for the longest of these plain words, matched as a word file's are."""
    folded = {" ".join(fold(word).split()) for word in listed} - {""}
    # One test of the first character spares trying hundreds of branches at each place where no word begins.
    firsts = "".join(map(re.escape, sorted({word[0] for word in folded})))
    return f"(?:(?=[{firsts}]){_branches(folded, '', 0)})" if folded else "(?!)"


def _literal(text: str) -> str:
    return _SPACE.join(map(re.escape, text.split(" ")))


def _kind(char: str) -> str:
    """The characters that would make this one part of a longer word or number. Chinese has none."""
    return "[a-z]" if "a" <= char <= "z" else "[0-9]" if "0" <= char <= "9" else ""


def _branches(rests: Iterable[str], last: str, depth: int) -> str:
    by_first: dict[str, list[str]] = {}
    for rest in rests:
        by_first.setdefault(rest[:1], []).append(rest[1:])
    found = []
    for char in sorted(by_first, reverse=True):  # the word's end sorts last, so the longest word wins
        if not char:
            found.append(f"(?!{_kind(last)})" if _kind(last) else "")
            continue
        # The test for a word's start follows its first letter, which lets `re` skip ahead to likely places.
        starts = f"(?<!{_kind(char)}.)" if depth == 0 and _kind(char) else ""
        found.append(_literal(char) + starts + _branches(by_first[char], char, depth + 1))
    return found[0] if len(found) == 1 else f"(?:{'|'.join(found)})"
