"""Small edits to XML as bytes. A parser would be slower, and would respell what staff's programs wrote."""

import re
from functools import cache
from xml.sax.saxutils import escape

LAST_ROW = 1_048_576
_ENCODED = re.compile("_(?=x[0-9A-Fa-f]{4}_)")
# Excel calls a file damaged if one of these is left with nothing in it. The inner ones come first.
_LISTS = (
    rb"hyperlinks|mergeCells|protectedRanges|ignoredErrors|(?:x14:)?dataValidations|x14:conditionalFormattings"
    rb"|x14:sparklineGroups",
    rb"ext",
    rb"extLst",
)


def element(names: bytes) -> re.Pattern[bytes]:
    """Finds whole elements with one of these names, which must not nest. Group 1 is the name."""
    return re.compile(rb"<(%b)(?=[\s/>])[^>]*?(?:/>|>.*?</\1>)" % names, re.S)


def without_empty_lists(xml: bytes) -> bytes:
    for names in _LISTS:
        xml = re.sub(rb"<(%b)(?:\s[^>]*)?>\s*</\1>" % names, b"", xml)
    return re.sub(rb'(<(?:%b)\b[^>]*?)\scount="\d+"' % _LISTS[0], rb"\1", xml)  # a count is optional, but must be right


def attribute(tag: bytes, name: bytes) -> bytes | None:
    """An attribute of the first tag in `tag`."""
    found = re.match(rb'[^>]*?\s%b="([^"]*)"' % name, tag)
    return found[1] if found else None


def with_attribute(tag: bytes, name: bytes, value: bytes) -> bytes:
    if found := re.match(rb'[^>]*?\s%b="([^"]*)"' % name, tag):
        return tag[: found.start(1)] + value + tag[found.end(1) :]
    return re.sub(rb"\s*/?>", lambda end: b' %b="%b"%b' % (name, value, end[0]), tag, count=1)


def xml_text(text: str) -> bytes:
    # Readers decode _x000D_ and its like, so that underscore is itself encoded.
    return _ENCODED.sub("_x005F_", escape(text, {'"': "&quot;"})).encode()


@cache
def letters(column: int) -> bytes:
    """A for 0."""
    return (letters(column // 26 - 1) if column >= 26 else b"") + bytes([65 + column % 26])


@cache
def column_of(name: bytes) -> int:
    return name[-1] - 65 + (26 * (column_of(name[:-1]) + 1) if len(name) > 1 else 0)
