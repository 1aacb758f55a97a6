"""The value of an items field: lines such as A4纸×2、签字笔×5, or 交通=553、住宿=760."""

import re
from collections.abc import Iterable, Mapping
from decimal import Decimal

TIMES, EQUALS = "×", "="
UNSAID = "?"  # stands for a number that is still to be asked for. No stored value has it.
NONE_LEFT = "0"  # nor this, which marks a line whose option has run out
_OR = "\ue000"  # nor this, which follows each option of a line that may be any of them
_LINE = re.compile(r"(.+?)[×=](-?\d+(?:\.\d+)?|\?)(?:、|$)", re.ASCII)


def lines_in(value: str) -> dict[str, str]:
    """Each option with its number. It needs no form, so it still reads a line whose option is gone."""
    lines, position = {}, 0
    while (line := _LINE.match(value, position)) and line[1] not in lines:
        lines[line[1]], position = line[2], line.end()
    return lines if position == len(value) else {}


def written(lines: Mapping[str, str], sign: str = EQUALS) -> str:
    return "、".join(f"{name}{sign}{number}" for name, number in lines.items())


def one_of(options: Iterable[str]) -> str:
    """The name of a line while the user has not said which of these they mean, or whether they mean the one."""
    return "".join(option + _OR for option in options)


def among(name: str) -> list[str]:
    """The options that `one_of` was given, and none for a line that is settled."""
    return name.split(_OR)[:-1]


def is_open(name: str, number: str) -> bool:
    return number in (UNSAID, NONE_LEFT) or _OR in name


def open_line(held: str) -> str | None:
    """Among the lines that wait, the one that the bot asks about."""
    return next((name for name, number in lines_in(held).items() if is_open(name, number)), None)


def adjusted(old: str, number: str, sign: int) -> str:
    """A line's number after `number` is added (1), taken away (-1) or put in its place (0). At 0 the line is gone."""
    if sign < 0:
        return "0" if number == UNSAID or Decimal(number) >= Decimal(old) else total([old, str(-Decimal(number))])
    return total([old, number]) if sign and number != UNSAID else number


def total(numbers: Iterable[str]) -> str:
    return format(sum(map(Decimal, numbers), Decimal(0)).normalize(), "f")
