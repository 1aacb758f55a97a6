"""Values in Chinese and English text: numbers, money, dates, times, phone numbers and e-mail addresses.

`find_values` finds them in a message, and `parse_value` reads a text that is one value of a field. Both give
canonical strings, and take the local time as an argument.
"""

from slots.values.finding import find_values
from slots.values.found import Found, Kind
from slots.values.parsing import allows_past, parse_value

__all__ = ["Found", "Kind", "allows_past", "find_values", "parse_value"]
