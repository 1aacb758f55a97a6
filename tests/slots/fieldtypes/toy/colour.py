"""A colour, as designers write it."""

import re

from slots.fieldtypes import FieldKind


class Colour(FieldKind):
    type = "colour"
    names = ("色值", "colour")
    titles = ("色值", "Colour")
    example = "ff8800"
    expects = {"zh": "{label}应该像 #FF8800 这样。", "en": "{label} needs a colour like #FF8800."}
    column_format = "@"

    def well_formed(self, field, value):
        return bool(re.fullmatch("[0-9a-f]{6}", value))

    def parse(self, field, text, now):
        value = text.lower().removeprefix("#")
        return value if self.well_formed(field, value) else None

    def show(self, field, value, language):
        return f"#{value.upper()}"

    cell = show

    def samples(self, field, near, place, language, now):
        return [self.example, "3366cc", *near]
