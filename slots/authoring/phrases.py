"""A list of phrases as one line of text. A phrase that holds a separator stands in double quotes."""

import re
from collections.abc import Iterable

_SEPARATORS = ",，、;；\n"
_PHRASE = re.compile(rf'\s*(?:"((?:[^"]|"")*)"\s*(?=[{_SEPARATORS}]|\Z)|([^{_SEPARATORS}]+))')
_NEEDS_QUOTES = re.compile(rf'^"|[{_SEPARATORS}]')


def join(phrases: Iterable[str]) -> str:
    return ", ".join('"' + each.replace('"', '""') + '"' if _NEEDS_QUOTES.search(each) else each for each in phrases)


def split(line: str) -> list[str]:
    found = ((quoted.replace('""', '"') or bare).strip() for quoted, bare in _PHRASE.findall(line))
    return [phrase for phrase in found if phrase]
