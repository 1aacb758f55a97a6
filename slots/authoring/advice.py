"""What would make a valid form work better. Advice never stops a form from being saved."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cmp_to_key

from django.utils.translation import gettext as _

from slots.authoring.doubles import asks_twice, without_asides
from slots.authoring.suggest import field_from_name
from slots.document import secrets_of
from slots.schema.form import FORM, connections
from slots.spec import LISTED, NO, RANGE, TODAY, YES, FieldSpec, FieldType, FormSpec, compare
from slots.text import fold

MOST_REQUIRED = 6


@dataclass(frozen=True)
class Advice:
    """`field` is a field's key, or None for advice on the whole form."""

    code: str
    field: str | None
    message: str


def advise(form: FormSpec) -> list[Advice]:
    about_fields = [
        Advice(code, field.key, message % {"label": field.label, **words})
        for field in form.fields
        for code, message, words in _on_field(form, field)
    ]
    return about_fields + [Advice(code, None, message) for code, message in _on_form(form)]


# Patterns are for folded text, where Chinese commas have become ASCII ones.
_JUDGEMENT = re.compile(
    r"急不急|紧急(?!联|电话|出口)|急吗|加不加急|着急|优先级|严重(?:程度|性|吗|不)|重要(?:程度|性|吗|不)|风险(?:等级|级别)|"
    r"\b(?:urgen(?:t|cy)|priority(?! (?:boarding|mail|shipping|seat))|severity|how (?:severe|serious|important)|"
    r"risk level)\b"
)


def _on_field(form: FormSpec, field: FieldSpec) -> Iterator[tuple[str, str, dict[str, str]]]:
    if field.derive and not field.derive.column:
        source, mapped = form.by_key[field.derive.source], dict(field.derive.pairs)
        values: dict[str, list[str]] = {
            FieldType.BOOLEAN: [YES, NO],
            FieldType.CHOICE: [option.value for option in source.options],
        }
        if left := [value for value in values.get(source.type, []) if value not in mapped]:
            message = _("“%(label)s” stays empty when “%(source)s” is %(values)s. Add that to its mapping.")
            yield "incomplete_mapping", message, {"source": source.label, "values": ", ".join(left)}
        if gap := _gap(source, list(mapped)):
            message = _("“%(label)s” stays empty when “%(source)s” is %(values)s. Add that to its mapping.")
            yield "incomplete_mapping", message, {"source": source.label, "values": gap}
    if field.sources:
        return
    if field.staff:  # the rest is about asking
        return
    if asks_twice(field):
        message = _("“%(label)s” asks two things at once, and people answer only one. Split it into two fields.")
        yield "two_questions", message, {}
    for phrase, owners in _shared_phrases(field).items():
        message = _("In “%(label)s”, “%(phrase)s” could mean any of these: %(options)s. Keep it on one option.")
        yield "shared_synonym", message, {"phrase": phrase, "options": ", ".join(owners)}
    if field.type not in (FieldType.PHONE, FieldType.EMAIL) and _JUDGEMENT.search(
        fold(f"{field.label}|{field.question}")
    ):
        message = _(
            "“%(label)s” asks people to rate their own case, and nearly all will rate it high. "
            "Ask for a fact, such as who is affected, and derive this field from it."
        )
        yield "should_be_derived", message, {}
    if field.type is FieldType.TEXT and field_from_name(field.label, form.language)["type"] in _CHECKED:
        message = _("“%(label)s” is a text field, so any answer is taken. With a fitting type, answers are checked.")
        yield "loose_type", message, {}
    joined = [each.value for each in field.options if field.type in LISTED and _is_a_list(each.value, field)]
    if joined:
        message = _("In “%(label)s”, “%(option)s” is one option. If you mean several, give each a line of its own.")
        yield "joined_options", message, {"option": joined[0]}
    elif field.type is FieldType.CHOICE and len(field.options) == 1:
        yield "one_option", _("“%(label)s” has only one option. Add more, or make it a yes/no field."), {}
    names = {fold(name) for other in form.fields if other is not field for name in (other.label, *other.aliases)}
    for alias in field.aliases:
        if fold(alias) in names:
            message = _("“%(label)s” shares the name “%(alias)s” with another field. Keep it on one of them.")
            yield "shared_alias", message, {"alias": alias}


def _gap(source: FieldSpec, causes: list[str]) -> str:
    """The values that a mapping by ranges leaves out at one end, written as a range."""
    ranges = [found for cause in causes if not source.options and (found := RANGE.fullmatch(cause))]
    signs = {found[1][0] for found in ranges}
    if len(signs) != 1:
        return ""
    below = signs == {"<"}

    def order(one: re.Match[str], other: re.Match[str]) -> int:
        return compare(source, one[2], other[2])

    by_bound = cmp_to_key(order)
    last = (max if below else min)(ranges, key=by_bound)
    end = source.max if below else source.min
    if end and end != TODAY and compare(source, end, last[2]) in (-1 if below else 1, 0 if "=" in last[1] else None):
        return ""
    return (">" if below else "<") + ("" if "=" in last[1] else "=") + last[2]


_CHECKED = (FieldType.PHONE, FieldType.EMAIL, FieldType.DATE, FieldType.MONEY, FieldType.INTEGER)


def _is_a_list(value: str, field: FieldSpec) -> bool:
    """Whether an option reads like several. Where all are built alike ("Yes, please", "No, thanks"), none does."""
    parted = re.compile(r"\D[,、;|]\s*\S")
    each = [bool(parted.search(without_asides(option.value))) for option in field.options]
    return bool(parted.search(without_asides(value))) and (len(each) == 1 or not all(each))


def _shared_phrases(field: FieldSpec) -> dict[str, list[str]]:
    owners: dict[str, list[str]] = {}
    for option in field.options:
        for phrase in dict.fromkeys(map(fold, (option.value, *option.synonyms))):
            owners.setdefault(phrase, []).append(option.value)
    return {phrase: values for phrase, values in owners.items() if len(values) > 1}


def _on_form(form: FormSpec) -> Iterator[tuple[str, str]]:
    required = sum(field.required and field.asked and not field.ask_if for field in form.fields)
    if required > MOST_REQUIRED:
        message = _(
            "Everyone must answer %(count)d questions, and more than %(most)d try people's patience. "
            "Make some optional, conditional or derived."
        )
        yield "too_many_required", message % {"count": required, "most": MOST_REQUIRED}
    if not form.handoff:
        message = _(
            "No rule leads to a person, so staff step in only when the user asks for them or is stuck. "
            "Add a handoff rule for cases that the bot should not settle."
        )
        yield "no_way_to_a_person", message
    days = [field for field in form.fields if field.type is FieldType.DATE]
    for number, limit in enumerate(form.limits, 1):
        by_clock = limit.start and form.by_key[limit.start].type is FieldType.TIME
        if by_clock and days and not any(day.key in limit.same for day in days):
            message = _("Limit %(number)d does not name “%(label)s”, so one request takes its hours on every day.")
            yield "every_day", message % {"number": number, "label": days[0].label}
    for connection in connections():
        if connection.of(form) != connection.of(FORM.blank) and not all(secrets_of(connection.of(form)).values()):
            yield "no_secret", str(connection.incomplete)
    for number, notice in enumerate(form.notify, 1):
        holder = form.by_key.get(notice.to_field or "")
        if notice.waiting:
            yield "no_address", _("Notice %d is not sent until an administrator gives it an address.") % number
        elif notice.act and holder and holder.asked:
            message = _("Notice %d goes to an address that the user types, so it will have no link to act.")
            yield "no_link", message % number
    if form.stages and not form.notify:
        yield (
            "nobody_told",
            _("Nobody is told when a ticket is submitted. Add a notice, or staff must watch the table."),
        )
