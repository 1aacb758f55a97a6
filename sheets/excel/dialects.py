"""Some programs spell the same workbook differently. Our edits expect Excel's spelling, so parts are given that."""

import re
from itertools import count

from sheets.excel.tags import attribute, column_of, letters

_MAIN = rb"http://(?:schemas\.openxmlformats\.org/spreadsheetml/2006|purl\.oclc\.org/ooxml/spreadsheetml)/main"
_ROOT = re.compile(rb"<(?:(\w+):)?\w+\b[^>]*>")
_PLACED = re.compile(rb"<(row|c)(?=[\s/>])([^>]*)>")
_LEAST_STYLES = (
    b'<styleSheet xmlns="http://schemas.openxmlformats.org/spreadsheetml/2006/main">'
    b'<fonts count="1"><font><sz val="11"/><name val="Calibri"/></font></fonts><fills count="2">'
    b'<fill><patternFill patternType="none"/></fill><fill><patternFill patternType="gray125"/></fill></fills>'
    b'<borders count="1"><border/></borders><cellStyleXfs count="1"><xf/></cellStyleXfs>'
    b'<cellXfs count="1"><xf numFmtId="0" fontId="0" fillId="0" borderId="0" xfId="0"/></cellXfs>'
    b'<cellStyles count="1"><cellStyle name="Normal" xfId="0" builtinId="0"/></cellStyles>%b</styleSheet>'
)


def unprefixed(xml: bytes) -> bytes:
    """Tencent Docs and the Open XML SDK write `<x:row>` for `<row>`."""
    root = _ROOT.search(xml, 0, 10_000)
    space = root and root[1] and re.search(rb'\sxmlns:%b="(%b)"' % (root[1], _MAIN), root[0])
    if not root or not space:
        return xml
    if b" xmlns=" not in root[0]:
        xml = xml.replace(space[0], b'%b xmlns="%b"' % (space[0], space[1]), 1)
    return xml.replace(b"<%b:" % root[1], b"<").replace(b"</%b:" % root[1], b"</")


def addressed(sheet: bytes) -> bytes:
    """A row or cell may leave its address out, or give it late. Here it becomes the first attribute of each."""
    if not re.search(rb'<c(?! r=")[\s/>]', sheet) and not re.search(rb'<row(?! r=")[\s/>]', sheet):
        return sheet
    row, columns = 0, count()

    def address(found: re.Match[bytes]) -> bytes:
        nonlocal row, columns
        given, rest = attribute(found[0], b"r"), re.sub(rb'\sr="[^"]*"', b"", found[2])
        if found[1] == b"row":
            row, columns = int(given or row + 1), count()
            return b'<row r="%d"%b>' % (row, rest)
        if given:
            columns = count(column_of(given.rstrip(b"0123456789")))
        return b'<c r="%b%d"%b>' % (letters(next(columns)), row, rest)

    return _PLACED.sub(address, sheet)


def with_cell_styles(styles: bytes) -> bytes:
    """A style sheet may be empty, but a date needs a style to be made from."""
    if re.search(rb"<cellXfs\b[^>]*>\s*<xf\b", styles):
        return styles
    return _LEAST_STYLES % b"".join(re.findall(rb"<dxfs\b.*</dxfs>", styles, re.S))
