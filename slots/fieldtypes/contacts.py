"""Phone numbers and email addresses."""

import datetime as dt
import re
from collections.abc import Sequence

from slots.fieldtypes import FieldKind
from slots.spec import FieldSpec, FieldType, Language
from slots.values import parsing


class Phone(FieldKind):
    type = FieldType.PHONE
    names = ("电话", "phone", "手机", "手机号", "电话号码", "telephone")
    titles = ("电话", "Phone number")
    example = "13800138000"
    expects = {
        "zh": "{label}好像不对，手机号应为 11 位数字。",
        "en": "{label} doesn't look like a complete phone number.",
    }
    column_format = "@"  # so that a typed number keeps its 0 or +

    def well_formed(self, field: FieldSpec, value: str) -> bool:
        return bool(re.fullmatch(r"\+?[\d-]{5,20}", value, re.ASCII))

    def parse(self, field: FieldSpec, text: str, now: dt.datetime) -> str | None:
        return parsing.read_with(parsing.phone, field, text, now)

    def samples(
        self, field: FieldSpec, near: Sequence[str], place: int, language: Language, now: dt.datetime
    ) -> list[str]:
        return [*(str(int(self.example) + 2 * place + step) for step in (0, 1)), *near]


class Email(FieldKind):
    type = FieldType.EMAIL
    names = ("邮箱", "email", "电子邮件", "电子邮箱", "邮件")
    titles = ("邮箱", "Email address")
    example = "name@example.com"
    expects = {
        "zh": "{label}好像不对，应该像 name@example.com 这样。",
        "en": "{label} needs an address like name@example.com.",
    }
    column_width = 26

    def well_formed(self, field: FieldSpec, value: str) -> bool:
        return bool(re.fullmatch(r"[^@\s]{1,64}@[^@\s]{3,190}", value))

    def parse(self, field: FieldSpec, text: str, now: dt.datetime) -> str | None:
        return parsing.read_with(parsing.email, field, text, now)

    def samples(
        self, field: FieldSpec, near: Sequence[str], place: int, language: Language, now: dt.datetime
    ) -> list[str]:
        return [*(f"{name}{place + 1}@example.com" for name in ("test", "other")), *near]
