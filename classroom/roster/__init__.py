"""A class list from a workbook or a CSV file. It makes places with personal codes and no accounts, so it is quick."""

from classroom.roster.reading import LONGEST_NAME, LONGEST_NUMBER, read
from classroom.roster.updating import Update, add, update

__all__ = ["LONGEST_NAME", "LONGEST_NUMBER", "Update", "add", "read", "update"]
