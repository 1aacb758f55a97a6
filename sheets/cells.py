"""One cell: the native value that we write, and one spelling for whatever a spreadsheet hands back."""

import datetime as dt
from decimal import Decimal

from slots.fieldtypes import kind_of
from slots.spec import FieldSpec, Language
from slots.text import clean

Cell = str | int | float | dt.date | dt.time | dt.timedelta | None
Moment = dt.date | dt.time

UNREADABLE = "#N/A"  # stands for an error, or for a formula that was saved without its result
EPOCH = dt.datetime(1899, 12, 30)
_DAY = dt.timedelta(days=1)
_SERIAL_DATES = (10_000, 400_000)  # 1927 to 2995. A smaller number in a date column is more likely 3.5 for 5 March.


class Link(str):
    """Text that leads to a web page, in a table that can have links. In every other way it is plain text."""

    url = ""

    def to(self, url: str) -> "Link":
        self.url = url
        return self


def native(field: FieldSpec, value: str | None, language: Language) -> Cell:
    """A canonical value as a cell. What a spreadsheet would round, or no longer fits the field, stays text."""
    kind = kind_of(field)
    return kind.cell(field, value, language) if value is not None and kind.well_formed(field, value) else value


def spell(cell: Cell) -> str:
    """The same text for the same value, however Excel, WPS, LibreOffice or Google stored it."""
    if isinstance(cell, str):
        return cell.strip() if cell.isprintable() else clean(cell)
    if cell is None:
        return ""
    if isinstance(cell, bool):
        return str(cell).upper()
    if isinstance(cell, int | float):
        return format(Decimal(f"{cell + 0:.15g}"), "f")
    if isinstance(cell, dt.timedelta):
        return spell((EPOCH + cell).time()) if dt.timedelta() <= cell < _DAY else str(cell)
    if isinstance(cell, dt.time):
        return _to_minute(dt.datetime.combine(EPOCH, cell))[11:]
    if isinstance(cell, dt.datetime):
        return _to_minute(cell).removesuffix(" 00:00")  # readers cannot tell midnight from a date
    return cell.isoformat()


def _to_minute(moment: dt.datetime) -> str:
    # 14:30 comes back from a binary fraction as 14:29:59.999.
    return (moment + dt.timedelta(seconds=1) if moment.year < 9999 else moment).isoformat(" ", "minutes")


def to_serial(moment: Moment) -> float:
    if isinstance(moment, dt.time):
        moment = dt.datetime.combine(EPOCH, moment)
    elif not isinstance(moment, dt.datetime):
        moment = dt.datetime.combine(moment, dt.time())
    return (moment - EPOCH) / _DAY


def from_serial(cell: Cell) -> Cell:
    """A bare number as the date or time that it stands for. Google sends these, and so does a cell with no format."""
    if isinstance(cell, bool) or not isinstance(cell, int | float):
        return cell
    if 0 <= cell < 1:
        return (EPOCH + cell * _DAY).time()
    return EPOCH + cell * _DAY if _SERIAL_DATES[0] <= cell < _SERIAL_DATES[1] else cell


def as_moment(text: str) -> str:
    """`from_serial` for a cell that is already spelled, such as a date of ours whose field is no longer a date."""
    moment = from_serial(float(text)) if text.replace(".", "", 1).isdecimal() else text
    return spell(moment) if isinstance(moment, dt.date | dt.time) else text


def number_format(cell: Cell) -> str | None:
    """The format that shows a date or time as one."""
    if isinstance(cell, dt.datetime):
        return "yyyy-mm-dd hh:mm"
    if isinstance(cell, dt.date):
        return "yyyy-mm-dd"
    return "hh:mm" if isinstance(cell, dt.time) else None
