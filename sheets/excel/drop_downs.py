"""The choices of the drop-downs that staff put on a ledger's columns."""

import re
from collections.abc import Callable
from html import unescape

from sheets.cells import UNREADABLE, spell
from sheets.excel.package import WORKBOOK, Package
from sheets.excel.ranges import OURS
from sheets.excel.tags import attribute, column_of, element
from sheets.layout import Line

MOST_CHOICES = 100  # more are a list, which should be followed and not copied
_RULE = element(rb"(?:x14:)?dataValidation")  # Excel writes the second where the choices are on another sheet
_SOURCE = re.compile(rb"<(?:formula1|xm:f)>([^<]+)")
_CELLS = re.compile(rb'(?:\ssqref="|<xm:sqref>)([^"<]*)')
_NAME = re.compile(rb'<definedName\b[^>]*?\bname="([^"]*)"[^>]*>([^<]*)')
_RANGE = re.compile(r"(?:'(.+)'!|(.+)!)?([A-Z]{1,3})(\d{0,7}):([A-Z]{1,3})(\d{0,7})")


def their_drop_downs(package: Package, tab: str, lines_of: Callable[[str], list[Line]]) -> dict[int, list[str]]:
    """By column. Choices may be spelled out, or be a range of cells or its name. A formula gives none."""
    xml = package.parts[package.sheets()[tab]]
    found: dict[int, list[str]] = {}
    names = {_text(name).lower(): _text(meant) for name, meant in _NAME.findall(package.parts[WORKBOOK])}
    known: dict[str, list[str]] = {}  # a column's rule may be repeated for each of its cells
    for rule in (each[0] for each in _RULE.finditer(xml, max(xml.rfind(b"</sheetData>"), 0))):
        source, cells = _SOURCE.search(rule), _CELLS.search(rule)
        if source and cells and attribute(rule, b"type") == b"list" and OURS not in rule:
            formula = _text(source[1]).removeprefix("=")
            if formula not in known:
                known[formula] = _choices(names.get(formula.lower(), formula), tab, lines_of)
            found |= {column_of(name): known[formula] for name in re.findall(rb"[A-Z]+", cells[1]) if known[formula]}
    return found


def _text(xml: bytes) -> str:
    return unescape(xml.decode(errors="replace"))


def _choices(formula: str, tab: str, lines_of: Callable[[str], list[Line]]) -> list[str]:
    texts: list[str] = []
    if formula.startswith('"'):
        texts = formula[1:-1].replace('""', '"').split(",")
    elif cells := _RANGE.fullmatch(formula.replace("$", "")):
        quoted, plain, left, top, right, bottom = cells.groups("")
        lines = lines_of(quoted.replace("''", "'") or plain or tab)[int(top or 1) - 1 : int(bottom or 0) or None]
        columns = slice(column_of(left.encode()), column_of(right.encode()) + 1)
        texts = [spell(cell) for line in lines for cell in line[columns]]
    choices = [each for each in dict.fromkeys(map(str.strip, texts)) if each not in ("", UNREADABLE)]
    return choices if len(choices) <= MOST_CHOICES else []
