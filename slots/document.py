"""A form as its JSON document, and back. These functions trust their input: `slots.checks` judges a user's."""

from dataclasses import replace
from decimal import Decimal
from typing import Any

from slots.spec import (
    NO,
    NUMERIC,
    YES,
    Action,
    Allowance,
    Condition,
    Derivation,
    Faq,
    FieldSpec,
    FieldType,
    FormSpec,
    HandoffRule,
    Notice,
    Op,
    Option,
    Stage,
    Via,
    WeCom,
)

Document = dict[str, Any]


def _text(value: Any) -> str:
    if isinstance(value, bool):
        return YES if value else NO
    return format(Decimal(str(value)).normalize(), "f") if isinstance(value, int | float) else str(value)


def _condition(data: Document) -> Condition:
    values = data["value"] if isinstance(data["value"], list) else [data["value"]]
    return Condition(data["field"], Op(data["op"]), tuple(map(_text, values)))


def _field(data: Document) -> FieldSpec:
    derive = data.get("derive")
    return FieldSpec(
        key=data["key"],
        label=data["label"],
        type=FieldType(data["type"]),
        question=data.get("question", ""),
        aliases=tuple(data.get("aliases", ())),
        unit=data.get("unit", ""),
        min=None if data.get("min") is None else _text(data["min"]),
        max=None if data.get("max") is None else _text(data["max"]),
        options=tuple(Option(_text(o["value"]), tuple(o.get("synonyms", ()))) for o in data.get("options", ())),
        required=data.get("required", True),
        ask_if=_condition(data["ask_if"]) if data.get("ask_if") else None,
        derive=Derivation(derive["from"], tuple((k, _text(v)) for k, v in derive["map"].items())) if derive else None,
        expires_after_days=data.get("expires_after_days"),
        remember=data.get("remember", False),
        staff=data.get("staff", False),
        shown=data.get("shown", False),
    )


def _rule(data: Document) -> HandoffRule:
    condition, keywords = _condition(data) if "field" in data else None, tuple(data.get("keywords", ()))
    return HandoffRule(data.get("reason", ""), condition, keywords, data.get("when", ""), data.get("message", ""))


def _notice(data: Document) -> Notice:
    condition = _condition(data["if"]) if data.get("if") else None
    on, via = tuple(data["on"]), Via(data["via"])
    return Notice(on, via, data.get("to", ""), condition, data.get("act", False), data.get("secret", ""))


def _in_order(field: FieldSpec, fields: list[FieldSpec]) -> FieldSpec:
    """A JSON object has no order (PostgreSQL changes it), so a mapping takes that of its source's options."""
    if (derive := field.derive) is None:
        return field
    options = next((each.options for each in fields if each.key == derive.source), ())
    rank = {option.value: number for number, option in enumerate(options)}
    pairs = sorted(derive.pairs, key=lambda pair: (rank.get(pair[0], len(rank)), len(pair[0]), pair[0]))
    return replace(field, derive=replace(derive, pairs=tuple(pairs)))


def from_document(data: Document) -> FormSpec:
    fields = [_field(each) for each in data["fields"]]
    return FormSpec(
        slug=data["slug"],
        title=data["title"],
        fields=tuple(_in_order(field, fields) for field in fields),
        language=data.get("language", "zh"),
        triggers=tuple(data.get("triggers", ())),
        handoff=tuple(map(_rule, data.get("handoff", ()))),
        faqs=tuple(Faq(tuple(faq["questions"]), faq["answer"]) for faq in data.get("faqs", ())),
        allow=tuple(Allowance(**allowance) for allowance in data.get("allow", ())),
        action=Action(**data.get("action", {})),
        wecom=WeCom(**data["wecom"]) if data.get("wecom") else None,
        stages=tuple(Stage(**stage) for stage in data.get("stages", ())),
        notify=tuple(map(_notice, data.get("notify", ()))),
    )


def _present(data: Document) -> Document:
    return {key: value for key, value in data.items() if value not in (None, "", [], {})}


def _native(field: FieldSpec, value: str | None) -> str | int | float | None:
    if value is None or field.type not in NUMERIC:
        return value
    if "." not in value:
        return int(value)
    return float(value) if _text(float(value)) == value else value  # more digits than a float holds stay text


def _condition_document(form: FormSpec, condition: Condition) -> Document:
    values = [_native(form.by_key[condition.field], value) for value in condition.values]
    return {"field": condition.field, "op": condition.op.value, "value": values if condition.op is Op.IN else values[0]}


def _field_document(form: FormSpec, field: FieldSpec) -> Document:
    return _present(
        {
            "key": field.key,
            "label": field.label,
            "type": str(field.type),
            "question": field.question,
            "aliases": list(field.aliases),
            "unit": field.unit,
            "min": _native(field, field.min),
            "max": _native(field, field.max),
            "options": [{"value": option.value, "synonyms": list(option.synonyms)} for option in field.options],
            "required": None if field.required else False,
            "ask_if": field.ask_if and _condition_document(form, field.ask_if),
            "derive": field.derive and {"from": field.derive.source, "map": dict(field.derive.pairs)},
            "expires_after_days": field.expires_after_days,
            "remember": field.remember or None,
            "staff": field.staff or None,
            "shown": field.shown or None,
        }
    )


def to_document(form: FormSpec, *, secrets: bool = False) -> Document:
    """The document without its defaults. Only the database's own copy asks for `secrets`."""
    action: Document = {"type": form.action.type, "url": form.action.url}
    wecom: Document = {"corp_id": form.wecom.corp_id, "agent_id": form.wecom.agent_id} if form.wecom else {}
    if secrets:
        action["secret"] = form.action.secret
        if form.wecom:
            wecom |= {"secret": form.wecom.secret, "token": form.wecom.token, "aes_key": form.wecom.aes_key}
    return _present(
        {
            "slug": form.slug,
            "title": form.title,
            "language": form.language,
            "triggers": list(form.triggers),
            "fields": [_field_document(form, field) for field in form.fields],
            "handoff": [
                (_condition_document(form, rule.condition) if rule.condition else {"keywords": list(rule.keywords)})
                | {"reason": rule.reason}
                | _present({"when": rule.when, "message": rule.message})
                for rule in form.handoff
            ],
            "faqs": [{"questions": list(faq.questions), "answer": faq.answer} for faq in form.faqs],
            "allow": [{"kind": allowance.kind, "reason": allowance.reason} for allowance in form.allow],
            "action": None if form.action.type == "record" else _present(action),
            "wecom": _present(wecom),
            "stages": [{key: value for key, value in vars(stage).items() if value} for stage in form.stages],
            "notify": [
                _present(
                    {
                        "on": list(notice.on),
                        "via": notice.via.value,
                        "to": notice.to,
                        "if": notice.condition and _condition_document(form, notice.condition),
                        "act": notice.act or None,
                        "secret": notice.secret if secrets else None,
                    }
                )
                for notice in form.notify
            ],
        }
    )
