"""Numbers, whole numbers and money."""

import datetime as dt
import re
from collections.abc import Sequence
from decimal import Decimal
from itertools import pairwise
from typing import ClassVar

from slots.fieldtypes import FieldKind, Native
from slots.spec import FieldSpec, FieldType, Language
from slots.values import parsing
from slots.vocabulary import Names


class Number(FieldKind):
    type = FieldType.NUMBER
    names: ClassVar[Names] = ("数字", "number", "数值", "小数", "decimal")
    titles = ("数字", "Number")
    example = "12.5"
    takes = frozenset({"bounds", "unit"})
    expects = {"zh": "{label}需要一个数字。", "en": "{label} needs a number."}
    shape = re.compile(r"-?\d{1,15}(?:\.\d{1,10})?", re.ASCII)  # a spreadsheet keeps 15 digits
    usual, stride = 2, 1  # the first field's sample, and how much more each later field gets

    def well_formed(self, field: FieldSpec, value: str) -> bool:
        return bool(self.shape.fullmatch(value))

    def parse(self, field: FieldSpec, text: str, now: dt.datetime) -> str | None:
        return parsing.read_with(parsing.number, field, text, now)

    def show(self, field: FieldSpec, value: str, language: Language) -> str:
        return f"{value} {field.unit}" if field.unit else value

    def cell(self, field: FieldSpec, value: str, language: Language) -> Native:
        """What a spreadsheet would round stays text."""
        return float(value) if Decimal(f"{float(value):.15g}") == Decimal(value) else value

    def samples(
        self, field: FieldSpec, near: Sequence[str], place: int, language: Language, now: dt.datetime
    ) -> list[str]:
        edges, usual = sorted(map(Decimal, near)), Decimal(self.usual + self.stride * place)
        beside = [edge + step for edge in edges for step in (1, -1, 0, 2, -2)]
        between = [(low + high) / 2 for low, high in pairwise(edges)]
        return [format(number.normalize(), "f") for number in (usual, usual * 2, *beside, *between)]


class Integer(Number):
    type = FieldType.INTEGER
    names = ("整数", "integer", "int")
    titles = ("整数", "Whole number")
    example = "12"
    expects = {"zh": "{label}需要一个整数。", "en": "{label} needs a whole number."}
    shape = re.compile(r"-?\d{1,15}", re.ASCII)


class Money(Number):
    type = FieldType.MONEY
    names = ("金额", "money", "货币", "currency", "amount")
    titles = ("金额", "Money")
    example = "1200"
    expects = {"zh": "{label}需要一个金额，请用数字告诉我。", "en": "{label} needs an amount."}
    usual, stride = 200, 50
