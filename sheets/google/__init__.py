"""A table in one tab of a Google spreadsheet, through gspread."""

from sheets.google.client import Client, parse_address, parse_key
from sheets.google.tab import Tab

__all__ = ["Client", "Tab", "parse_address", "parse_key"]
