"""The value of an items field: lines such as A4纸×2、签字笔×5, or 交通=553、住宿=760."""

import re
from collections.abc import Iterable
from decimal import Decimal

TIMES, EQUALS = "×", "="
UNSAID = "?"  # stands for a number that is still to be asked for. No stored value has it.
NONE_LEFT = "0"  # nor this, which marks a line whose option has run out
_LINE = re.compile(r"(.+?)[×=](-?\d+(?:\.\d+)?|\?)(?:、|$)", re.ASCII)


def lines_in(value: str) -> dict[str, str]:
    """Each option with its number. It needs no form, so it still reads a line whose option is gone."""
    lines, position = {}, 0
    while (line := _LINE.match(value, position)) and line[1] not in lines:
        lines[line[1]], position = line[2], line.end()
    return lines if position == len(value) else {}


def open_line(held: str) -> str | None:
    """Among the lines that wait, the option that the bot asks about."""
    return next((option for option, number in lines_in(held).items() if number in (UNSAID, NONE_LEFT)), None)


def total(numbers: Iterable[str]) -> str:
    return format(sum(map(Decimal, numbers), Decimal(0)).normalize(), "f")
