"""Number formats. A cell keeps the style that staff gave it, unless that would show our value as something else."""

import datetime as dt
import re

from sheets.cells import Cell, number_format
from sheets.excel.tags import attribute, with_attribute

_STYLES = re.compile(rb"<cellXfs\b[^>]*>(.*?)</cellXfs>", re.S)
_STYLE = re.compile(rb"<xf\b[^>]*/>|<xf\b.*?</xf>", re.S)
_FORMATS = re.compile(rb"<numFmts\b[^>]*/>|<numFmts\b[^>]*>(.*?)</numFmts>", re.S)
_LITERAL = re.compile(rb"&quot;.*?&quot;|\[[^\]]{3,}\]|\\.|general")
# The built-in formats, the East Asian ones included.
_BUILT_IN = dict.fromkeys([*range(14, 18), 22, *range(27, 32), *range(34, 37), *range(50, 59)], "date")
_BUILT_IN |= dict.fromkeys([*range(18, 22), 32, 33, 45, 46, 47, 55, 56], "time") | {49: "text"}


class Styles:
    def __init__(self, xml: bytes) -> None:
        self._xml = xml
        styles, formats = _STYLES.search(xml), _FORMATS.search(xml)
        self._styles: list[bytes] = _STYLE.findall(styles[1]) if styles else []
        tags = re.findall(rb"<numFmt\b(?:\"[^\"]*\"|[^\">])*>", formats[1] or b"") if formats else []
        self._formats = {
            int(re.findall(rb'numFmtId="(\d+)"', tag)[0]): re.findall(rb'formatCode="([^"]*)"', tag)[0] for tag in tags
        }
        self._chosen: dict[tuple[int, type], int] = {}
        self._grown = False

    def showing(self, style: int, cell: Cell) -> int:
        """`style` if it shows this kind of value, else the same style with a format that does."""
        if cell is None or isinstance(cell, str):
            return style
        if (style, type(cell)) not in self._chosen:
            wanted = "time" if isinstance(cell, dt.time) else "date" if isinstance(cell, dt.date) else "number"
            base = self._styles[style if style < len(self._styles) else 0]
            fits = self._kind(int(attribute(base, b"numFmtId") or 0)) == wanted
            self._chosen[style, type(cell)] = style if fits else self._restyled(base, number_format(cell))
        return self._chosen[style, type(cell)]

    def padding(self) -> dict[int, int]:
        """The styles that show a whole number with leading zeros, and how many digits each shows."""
        codes = (self._formats.get(int(attribute(style, b"numFmtId") or 0), b"") for style in self._styles)
        found = (re.fullmatch(rb"(00+)(?:_.|;.*)*", code) for code in codes)
        return {style: len(zeros[1]) for style, zeros in enumerate(found) if zeros}

    def _kind(self, number: int) -> str:
        if number not in self._formats:
            return _BUILT_IN.get(number, "number")
        code = _LITERAL.sub(b"", self._formats[number].lower())
        kinds = (("date", rb"[yd]"), ("time", rb"[hs]"), ("text", rb"^@$"))
        return next((kind for kind, sign in kinds if re.search(sign, code)), "number")

    def _restyled(self, base: bytes, code: str | None) -> int:
        number = 0
        if code:
            spare = max([163, *self._formats]) + 1
            number = next((known for known, text in self._formats.items() if text == code.encode()), spare)
            self._formats[number] = code.encode()
        style = with_attribute(with_attribute(base, b"numFmtId", b"%d" % number), b"applyNumberFormat", b"1")
        if style not in self._styles:
            self._styles.append(style)
        self._grown = True
        return self._styles.index(style)

    def xml(self) -> bytes:
        if not self._grown:
            return self._xml
        styles = b'<cellXfs count="%d">%b</cellXfs>' % (len(self._styles), b"".join(self._styles))
        tags = b"".join(b'<numFmt numFmtId="%d" formatCode="%b"/>' % item for item in self._formats.items())
        formats = b'<numFmts count="%d">%b</numFmts>' % (len(self._formats), tags) if tags else b""
        xml = _FORMATS.sub(b"", _STYLES.sub(lambda _: styles, self._xml, count=1), count=1)
        return re.sub(rb"<styleSheet\b[^>]*>", lambda start: start[0] + formats, xml, count=1)
