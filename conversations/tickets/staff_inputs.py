"""The inputs for staff fields that go with a change of stage, at the desk and behind a notice's link."""

from collections.abc import Mapping
from dataclasses import dataclass

from django.http import QueryDict

from conversations.engine.wording import shown
from slots.lists.narrowing import with_options
from slots.spec import JOINER, NO, YES, FieldSpec, FieldType, FormSpec, split_options


@dataclass(frozen=True)
class Input:
    field: FieldSpec
    value: str
    options: list[tuple[str, str]]
    seen: str  # what is stored, while `value` may be what was typed and refused

    @property
    def chosen(self) -> list[str]:
        return split_options(self.field, self.value) if self.field.type is FieldType.MULTICHOICE else [self.value]

    @property
    def outdated(self) -> bool:
        """Whether its value is an option that the form has lost. The input must still hold it."""
        return bool(self.value) and self.value not in dict(self.options)


def options_of(form: FormSpec, field: FieldSpec) -> list[tuple[str, str]]:
    """None where the value is typed. Of a list that is all but a short one for a single choice."""
    if field.type is FieldType.CHOICE and not field.private:
        field = with_options(field) if field.list else field
    values = [YES, NO] if field.type is FieldType.BOOLEAN else [option.value for option in field.options]
    return [(value, shown(form.language, field, value)) for value in values]


def staff_inputs(form: FormSpec, values: Mapping[str, str], typed: Mapping[str, str] | None = None) -> list[Input]:
    shown_values = {**values, **(typed or {})}
    return [
        Input(field, shown_values.get(field.key, ""), options_of(form, field), values.get(field.key, ""))
        for field in form.fields
        if field.staff
    ]


def typed_values(form: FormSpec, sent: QueryDict) -> dict[str, tuple[str, str | None]]:
    """By key, the text of each input that was changed, and what it held when the page was drawn."""
    typed = {
        field.key: (JOINER.join(sent.getlist(f"value:{field.key}")), sent[f"seen:{field.key}"])
        for field in form.fields
        if field.staff and f"seen:{field.key}" in sent
    }
    return {key: (text, str(seen)) for key, (text, seen) in typed.items() if text != seen}
