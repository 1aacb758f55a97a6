"""A line of money that is made of several costs. Travel 588 is train 553 and taxi 35, and "no taxi" leaves 553."""

from collections.abc import Mapping

from slots.lines import UNSAID, adjusted, lines_in, total
from slots.spec import FieldSpec
from slots.text import fold
from understanding.changes import Add, LinesNamed, Remove, Set


def parts_of(spec: FieldSpec, option: str, parts: Mapping[str, str]) -> dict[str, str]:
    names = {name for each in spec.options if each.value == option for name in (option, *each.synonyms)}
    return {name: number for name, number in parts.items() if name in names}


def changed_parts(
    spec: FieldSpec, option: str, old: str, parts: Mapping[str, str], change: Set | Add | Remove, *, correcting: bool
) -> dict[str, str] | None:
    """The line's parts after the change, or None if the change is to the line as a whole, which is now `old`."""
    named = parts_of(spec, option, lines_in(change.parts) if isinstance(change, LinesNamed) else {})
    named = {name: each for name, each in named.items() if fold(option) not in fold(name)}  # 交通费 is all of 交通
    mine, number = parts_of(spec, option, parts), lines_in(change.value)[option]
    numbered = UNSAID not in named.values() and number != UNSAID and total(named.values()) == number
    if not named or not (numbered or isinstance(change, Remove)):
        return None
    if total(mine.values()) != old:  # it was given as a whole, or staff have changed it
        mine = {option: old}
    if not named.keys() & mine.keys():
        if isinstance(change, Remove):
            return None
        if isinstance(change, Set) and (correcting or number == old or mine.keys() == {option}):  # the same, said anew
            return named
    sign = -1 if isinstance(change, Remove) else 1 if isinstance(change, Add) else 0
    mine |= {name: adjusted(mine.get(name, "0"), each, sign) for name, each in named.items()}
    return {name: each for name, each in mine.items() if each != "0"}
