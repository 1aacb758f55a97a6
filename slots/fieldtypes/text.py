"""Free text."""

import datetime as dt
from collections.abc import Sequence

from slots.fieldtypes import FieldKind
from slots.spec import FieldSpec, FieldType, Language
from slots.text import CUT

MAX_TEXT = 4000
# Words that no form is likely to use for anything else.
_SAMPLES = {
    "zh": ("青竹", "白鹭", "远帆", "松涛", "晴川", "云杉", "锦鲤", "海棠"),
    "en": ("Juniper", "Heron", "Larkspur", "Willow", "Kestrel", "Alder", "Marigold", "Cedar"),
}


class Text(FieldKind):
    type = FieldType.TEXT
    names = ("文本", "text", "文字", "填空", "单行文本", "多行文本", "字符串", "string")
    titles = ("文本", "Text")
    example = "abc"
    expects = {"zh": "{label}请用文字告诉我。", "en": "Please give {label} in words."}
    column_format = "@"
    column_width = 28

    def well_formed(self, field: FieldSpec, value: str) -> bool:
        return bool(value.replace(CUT, "").strip()) and len(value) <= MAX_TEXT

    def parse(self, field: FieldSpec, text: str, now: dt.datetime) -> str | None:
        return text if self.well_formed(field, text) else None

    def samples(
        self, field: FieldSpec, near: Sequence[str], place: int, language: Language, now: dt.datetime
    ) -> list[str]:
        words = _SAMPLES[language]
        return [*(words[(place + step) % len(words)] for step in (0, 3, 5)), *near]
