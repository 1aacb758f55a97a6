"""Other sheets' formulas and charts, after rows of ours were deleted. wolfxl moves only those on the sheet itself."""

import re
from bisect import bisect_left, bisect_right
from xml.sax.saxutils import escape

from sheets.excel.package import Package
from sheets.excel.ranges import LAST_ROW

# Not a filled-down formula: it is stored once for many cells, and goes on pointing at the same rows.
_FORMULA = re.compile(rb'<(?:c:)?f\b(?![^>]*t="shared")[^>]*>[^<]+')


def follow_deletion(package: Package, tab: str, deleted: list[int]) -> None:
    rows = sorted(index + 1 for index in deleted)
    name = re.escape(escape(tab).encode())
    corner = rb"(\$?[A-Z]{1,3}\$?)(\d+)"
    reference = re.compile(
        rb"((?<![\w\]\x80-\xff])%b!|(?:'|&apos;)%b(?:'|&apos;)!)%b(?::%b)?" % (name, name, corner, corner)
    )

    def moved(found: re.Match[bytes]) -> bytes:
        first, last = int(found[3]), int(found[5] or found[3])
        first -= bisect_left(rows, first)
        last -= bisect_right(rows, last) if last < LAST_ROW else 0
        if found[4] is None:
            return found[1] + (b"#REF!" if last < first else b"%b%d" % (found[2], first))
        # A range that lost all its rows stays a range, since new tickets will fill it.
        return b"%b%b%d:%b%d" % (found[1], found[2], first, found[4], max(first, last))

    ours = package.sheets()[tab]
    for part, xml in package.parts.items():
        if part != ours and part.startswith(("xl/worksheets/", "xl/charts/")):
            package.parts[part] = _FORMULA.sub(lambda formula: reference.sub(moved, formula[0]), xml)
