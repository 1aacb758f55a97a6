"""A table in an .xlsx file.

openpyxl makes a new workbook and calamine reads one. A write swaps the changed rows' XML and copies everything else, so
whatever staff added survives, and nearly all its time is spent in zlib, which leaves the GIL to the turns.
"""

from sheets.excel.workbook import Workbook, render

__all__ = ["Workbook", "render"]
