"""A worksheet's merged cells. Apart from `slots.files`, so that reading a workbook needs no Django."""

import re

from slots.tabular import Merge

_MERGE = re.compile(rb'<(?:\w+:)?mergeCell\s+ref="([A-Z]{1,3}\d+:[A-Z]{1,3}\d+)"')


def merges_in(worksheet: bytes) -> tuple[Merge, ...]:
    from openpyxl.utils import coordinate_to_tuple

    corners = (map(coordinate_to_tuple, ref.decode().split(":")) for ref in _MERGE.findall(worksheet))
    return tuple(Merge(top - 1, left - 1, bottom - 1, right - 1) for (top, left), (bottom, right) in corners)
