"""A form as the values of the editor's inputs. Secrets are never among them."""

from typing import Any

from django.utils.datastructures import MultiValueDict
from django.utils.translation import gettext as _

from slots.editor import phrases
from slots.spec import (
    LISTED,
    NO,
    TEMPORAL,
    TODAY,
    YES,
    Condition,
    FieldSpec,
    FieldType,
    FormSpec,
    Op,
    split_options,
)

ROOT = "form"
Inputs = dict[str, Any]  # a list of these under a name is a list of rows


def words_for(field: FieldSpec, answer: str) -> list[str]:
    """The phrases that mean `answer` to a yes-or-no field."""
    return [word for option in field.options if option.value == answer for word in option.synonyms]


def _bound(field: FieldSpec, bound: str | None) -> str | None:
    return _("today") if bound == TODAY and field.type in TEMPORAL else bound


class _Showing:
    def __init__(self, form: FormSpec) -> None:
        self.form = form
        self.ids = {field.key: f"{ROOT}_f{index}" for index, field in enumerate(form.fields)}

    def value(self, name: str, field: FieldSpec, values: tuple[str, ...], *, several: bool = False) -> Inputs:
        if field.type is FieldType.BOOLEAN:
            return {f"{name}_picks": list(values)}
        if field.type not in LISTED:
            return {name: phrases.join(values) if several else values[0]}
        ids = {option.value: f"{self.ids[field.key]}_o{index}" for index, option in enumerate(field.options)}
        picked = [one for value in values for one in ([value] if value in ids else split_options(field, value))]
        return {f"{name}_picks": [ids[one] for one in picked]}

    def condition(self, condition: Condition | None) -> Inputs:
        if condition is None:
            return {}
        value = self.value("value", self.form.by_key[condition.field], condition.values, several=condition.op is Op.IN)
        return {"on": self.ids[condition.field], "op": condition.op.value, **value}

    def field(self, field: FieldSpec) -> Inputs:
        inputs = plain_inputs(field) | self.condition(field.ask_if) | {"key": field.key}
        if field.derive:
            source = self.form.by_key[field.derive.source]
            inputs["source"] = self.ids[source.key]
            inputs["pairs"] = [
                self.value("given", source, (given,)) | self.value("result", field, (result,))
                for given, result in field.derive.pairs
            ]
        return inputs


def plain_inputs(field: FieldSpec) -> Inputs:
    """The inputs of a field that name no other field."""
    inputs: Inputs = {
        "label": field.label,
        "type": str(field.type),
        "question": field.question,
        "optional": "" if field.required else "on",
        "aliases": phrases.join(field.aliases),
        "unit": field.unit,
        "min": _bound(field, field.min),
        "max": _bound(field, field.max),
        "expires": field.expires_after_days,
        "remember": "on" if field.remember else "",
    }
    if field.type is FieldType.BOOLEAN:
        return inputs | {f"{answer}_words": phrases.join(words_for(field, answer)) for answer in (YES, NO)}
    return inputs | {"options": [{"value": o.value, "synonyms": phrases.join(o.synonyms)} for o in field.options]}


def _flatten(data: MultiValueDict[str, str], row_id: str, inputs: Inputs) -> None:
    for name, value in inputs.items():
        for index, item in enumerate(value if isinstance(value, list) else [value]):
            if isinstance(item, dict):
                inner = f"{row_id}_{'q' if name == 'faqs' else name[0]}{index}"
                data.appendlist(f"{row_id}-{name}", inner)
                _flatten(data, inner, item)
            elif item is not None:
                data.appendlist(f"{row_id}-{name}", str(item))


def inputs_of(form: FormSpec) -> MultiValueDict[str, str]:
    showing = _Showing(form)
    data: MultiValueDict[str, str] = MultiValueDict()
    inputs = {
        "title": form.title,
        "slug": form.slug,
        "language": form.language,
        "triggers": phrases.join(form.triggers),
        "fields": [showing.field(field) for field in form.fields] or [{}],
        "rules": [
            {"reason": rule.reason, "keywords": phrases.join(rule.keywords), **showing.condition(rule.condition)}
            for rule in form.handoff
        ],
        "faqs": [{"questions": "\n".join(faq.questions), "answer": faq.answer} for faq in form.faqs],
        "allow": [{"entry": allowance.kind, "reason": allowance.reason} for allowance in form.allow],
        "action": form.action.type,
        "url": form.action.url,
    }
    _flatten(data, ROOT, inputs)
    return data
