"""Formulas and ranges, when rows are deleted or inserted, or the first cell of a filled-down formula is overwritten."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Callable, Collection
from functools import partial
from html import unescape
from xml.sax.saxutils import escape

from sheets.excel.tags import LAST_ROW

_CORNER = r"(\$?[A-Z]{0,3}\$?)(\d+)"
_QUOTED = r"'(?:[^']|'')+'"
# Only the first choice is a reference. The others step over text, a Table's columns and names that look like one.
_TOKEN = re.compile(
    rf"((?:{_QUOTED}|(?:\[\d+\])?[\w.]+(?::[\w.]+)?)!)?{_CORNER}(?::{_CORNER})?(?![\w.(!\[])"
    rf'|"[^"]*"|{_QUOTED}|\[[^][]*\]|[\w.]+'
)
_FORMULA = re.compile(
    rb"(<(?:(?:\w+:)?f|formula[12]?|definedName|\w+Formula)(?:\s[^>]*)?(?<!/)>)([^<]+)(</f><v>[^<]*</v>)?"
)
_SHARED = re.compile(rb'(<c r="(\w+)"[^>]*>\s*)<f\b(?=[^>]*\st="shared")[^>]*?\ssi="(\d+)"[^>]*?(?:/>|>([^<]*)</f>)')
_RANGE = re.compile(rb"(\$?[A-Z]*\$?)(\d+)(?::(\$?[A-Z]*\$?)(\d+))?")


def unshared(sheet: bytes, wanted: Callable[[bytes, bytes], bool]) -> bytes:
    """A filled-down formula is stored only in its first cell. This gives each of its cells its own.

    `wanted` chooses the formulas, from the first cell's address and its formula.
    """
    if b't="shared"' not in sheet:
        return sheet
    from openpyxl.formula.translate import Translator

    firsts = {
        group: Translator(f"={unescape(formula.decode())}", address.decode())
        for _, address, group, formula in _SHARED.findall(sheet)
        if formula and wanted(address, formula)
    }

    def own(cell: re.Match[bytes]) -> bytes:
        if cell[3] not in firsts:
            return cell[0]
        return b"%b<f>%b</f>" % (cell[1], escape(firsts[cell[3]].translate_formula(cell[2].decode())[1:]).encode())

    return _SHARED.sub(own, sheet)


def bridged(row: bytes, gone: int, above: int) -> bytes:
    """A formula that carries on from the row `gone`, such as a balance, carries on from the row `above` instead."""

    def reference(token: re.Match[str]) -> str:
        sheet, left, top, _right, bottom = token.groups()
        carries_on = left and top == str(gone) and not (sheet or bottom or left.endswith("$"))
        return f"{left}{above}" if carries_on else token[0]

    def formula(found: re.Match[bytes]) -> bytes:
        return found[1] + escape(_TOKEN.sub(reference, unescape(found[2].decode()))).encode() + (found[3] or b"")

    return _FORMULA.sub(formula, row)


class Deletion:
    """Rows, counted from 1, that leave the sheet `tab`. Those that are only `emptied` keep their place."""

    _grows_from = 0

    def __init__(self, tab: str, rows: Collection[int], emptied: Collection[int] = ()) -> None:
        self.tab, self.gone = tab, set(rows)
        self._closed = sorted(self.gone.difference(emptied))

    @property
    def growing(self) -> "Deletion":
        """The same change, for ranges that should take in new rows at their end."""
        return self

    @property
    def summing(self) -> "Deletion":
        """The same change, for formulas outside the table. Only a range over all its rows takes in new ones."""
        return self

    def row(self, number: int) -> int:
        """Where this row is afterwards or, for a deleted one, the row that takes its place."""
        return number - bisect_left(self._closed, number)

    def _last(self, number: int) -> int:
        return number - bisect_right(self._closed, number) if number < LAST_ROW else number

    def _bottom(self, _top: int, number: int) -> int:
        return self._last(number)

    def takes(self, first: int, last: int) -> bool:
        return all(number in self.gone for number in range(first, last + 1))

    def area(self, ref: bytes) -> bytes:
        """A range that loses all its rows stays a range, since new tickets will fill it."""
        found = _RANGE.fullmatch(ref)
        if found is None:  # whole columns
            return ref
        first = self.row(int(found[2]))
        end = b":%b%d" % (found[3], max(first, self._last(int(found[4])))) if found[4] else b""
        return b"%b%d%b" % (found[1], first, end)

    def remaining(self, refs: bytes) -> bytes:
        """A list of ranges, without those that lose all their rows."""
        found = ((ref, _RANGE.fullmatch(ref)) for ref in refs.split())
        return b" ".join(
            self.area(ref) for ref, at in found if not at or not self.takes(int(at[2]), int(at[4] or at[2]))
        )

    def formulas(self, xml: bytes, *, on_tab: bool, slide: int | None = None) -> bytes:
        """`xml` with its formulas following the rows. Only `on_tab` does a reference without a sheet mean ours.

        A rule's formula is written for its first cell. There a row without `$` moves by `slide`, as that cell did.
        """

        def reference(token: re.Match[str]) -> str:
            sheet, left, top, right, bottom = token.groups()
            name = sheet and sheet[:-1].removeprefix("'").removesuffix("'").replace("''", "'")
            if not top or not (left or bottom) or not (name.lower() == self.tab.lower() if sheet else on_tab):
                return token[0]

            def moved(column: str, number: str, move: Callable[[int], int]) -> int:
                return move(int(number)) if slide is None or column.endswith("$") else max(int(number) + slide, 1)

            first = moved(left, top, self.row)
            if bottom:
                last = moved(right, bottom, partial(self._bottom, int(top)))
                return f"{sheet or ''}{left}{first}:{right}{max(first, last)}"
            return (sheet or "") + ("#REF!" if first > moved(left, top, self._last) else f"{left}{first}")

        def formula(found: re.Match[bytes]) -> bytes:
            old = unescape(found[2].decode())
            new = _TOKEN.sub(reference, old)
            # Without its old result a total is worked out again, also by programs that are not asked to on loading.
            result = b"</f>" if found[3] and self._grows_from else found[3] or b""
            return found[0] if new == old else found[1] + escape(new).encode() + result

        return _FORMULA.sub(formula, xml)


class Insertion(Deletion):
    """The rows `added`, counted from 1, join a table above its totals. Those move down from `foot` as far as needed."""

    def __init__(self, tab: str, added: range, foot: int, first: int, *, grows_from: int = 0) -> None:
        """`first` is the table's first row. A range that begins at `grows_from` or above takes in the new rows."""
        super().__init__(tab, ())
        self.added, self.foot, self.first, self._grows_from = added, foot, first, grows_from
        self.count = max(added.stop - foot, 0)

    @property
    def growing(self) -> "Insertion":
        return Insertion(self.tab, self.added, self.foot, self.first, grows_from=LAST_ROW)

    @property
    def summing(self) -> "Insertion":
        return Insertion(self.tab, self.added, self.foot, self.first, grows_from=self.first)

    def row(self, number: int) -> int:
        return min(number + self.count, LAST_ROW) if number >= self.foot else number

    def _last(self, number: int) -> int:
        return self._bottom(LAST_ROW, number)

    def _bottom(self, top: int, number: int) -> int:
        reached_the_end = top <= self._grows_from and self.added.start - 1 <= number < self.foot
        return max(number, self.added[-1]) if reached_the_end else self.row(number)
