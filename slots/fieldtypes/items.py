"""Several options, each with a quantity or a sum of money."""

import datetime as dt
from collections.abc import Sequence
from decimal import Decimal

from slots.bounds import well_formed
from slots.fieldtypes import FieldKind
from slots.lines import TIMES, lines_in
from slots.spec import FieldSpec, FieldType, Language, amount_field, join_lines
from slots.values import items
from slots.vocabulary import JOINERS


class Items(FieldKind):
    type = FieldType.ITEMS
    names = ("明细", "items", "清单", "line items")
    titles = ("明细（多项，各带数量或金额）", "Items, each with a quantity or an amount")
    takes = frozenset({"options", "bounds", "amounts"})
    expects = {
        "zh": "{label}只能从这些里选，每项带上数目：{options}。",
        "en": "{label} can only be these, each with its number: {options}.",
    }
    column_width = 30

    def well_formed(self, field: FieldSpec, value: str) -> bool:
        """The order of the lines does not matter, so that a ticket outlasts a list that is sorted anew."""
        lines, number = lines_in(value), amount_field(field)
        if not lines or not all(well_formed(number, each) and Decimal(each) > 0 for each in lines.values()):
            return False
        return field.list is not None or lines.keys() <= {option.value for option in field.options}

    def parse(self, field: FieldSpec, text: str, now: dt.datetime) -> str | None:
        if self.well_formed(field, text) and lines_in(text).keys() <= {option.value for option in field.options}:
            return join_lines(field, lines_in(text))
        # Of a list, a line may be one that has left it. The engine knows whether the ticket had that before.
        value = items.lines(field, text, now) or text
        return value if value and self.well_formed(field, value) else None

    def show(self, field: FieldSpec, value: str, language: Language) -> str:
        sign = " " if field.amounts else TIMES if language == "zh" else f" {TIMES} "
        unit = f" {field.unit}" if field.unit else ""
        return (
            JOINERS[language].join(f"{name}{sign}{number}{unit}" for name, number in lines_in(value).items()) or value
        )

    def samples(
        self, field: FieldSpec, near: Sequence[str], place: int, language: Language, now: dt.datetime
    ) -> list[str]:
        number = field.min if field.min and Decimal(field.min) > 0 else "1"
        more = [format(Decimal(number) + 1, "f"), *filter(None, [field.max])]
        singles = [join_lines(field, {option.value: number}) for option in field.options]
        return singles + [join_lines(field, {option.value: each}) for option in field.options[:1] for each in more]
