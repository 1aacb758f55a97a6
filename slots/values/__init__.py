"""Values in Chinese and English text: numbers, money, dates, times, phone numbers and e-mail addresses.

`find_values` finds them in a message, and `parse_value` reads a text that is one value of a field. Both give
canonical strings, and take the local time as an argument. The other functions work out a value from several parts.
"""

from slots.values.ends import last_day_of, time_after, time_plus
from slots.values.finding import find_period, find_values
from slots.values.found import Found, Kind
from slots.values.parsing import allows_past, parse_value
from slots.values.people import head_count
from slots.values.units import fits_unit

__all__ = [
    "Found",
    "Kind",
    "allows_past",
    "find_period",
    "find_values",
    "fits_unit",
    "head_count",
    "last_day_of",
    "parse_value",
    "time_after",
    "time_plus",
]
