"""One field by itself, and the names that must differ between fields."""

from dataclasses import replace

from django.utils.translation import gettext as _

from slots.authoring.names import TYPES
from slots.checks.literals import literal, order
from slots.checks.parts import MAX_NAME, Part, did_you_mean, shown
from slots.spec import LISTED, NUMERIC, TEMPORAL, TODAY, FieldSpec, FieldType, Option
from slots.text import fold
from slots.vocabulary import HEADINGS

MAX_KEY = 80
MAX_QUESTION = 1000
MAX_OPTIONS = 1000
MAX_DAYS = 36_500

_SETTINGS = "key label type question aliases unit min max options required ask_if derive expires_after_days remember"
_SETTINGS += " staff shown"


def same_name(label: str) -> str:
    """Equal for labels that would be taken for one column of the table."""
    return "".join(fold(label).split())


def read_field(part: Part) -> tuple[FieldSpec, bool]:
    """The field without its links to others, and whether its type and options can be relied on."""
    label = part.text("label", required=True)
    if label:
        part.about = _("Field “%s”") % shown(label)
    part.only(*_SETTINGS.split())
    key = part.text("key", MAX_KEY, required=True)
    kind = _type(part)
    field = FieldSpec(
        key=key,
        label=label,
        type=kind or FieldType.TEXT,
        question=part.text("question", MAX_QUESTION, lines=True),
        aliases=part.phrases("aliases"),
        unit=part.text("unit", 40),
        required=part.flag("required", default=True),
        expires_after_days=_days(part),
        remember=part.flag("remember", default=False),
        staff=part.flag("staff", default=False),
        shown=part.flag("shown", default=False),
    )
    if kind is None:
        return field, False
    field = replace(field, options=_options(part, field))
    return _with_bounds(part, field), bool(field.options) or kind not in LISTED


def _type(part: Part) -> FieldType | None:
    name = part.text("type", required=True)
    try:
        return FieldType(name.lower())
    except ValueError:
        if name:
            hint = did_you_mean(name, FieldType) or " " + _("These are allowed: %s.") % ", ".join(FieldType)
            part.complain("type", _("There is no type called “%s”.") % shown(name) + hint)
        return None


def _days(part: Part) -> int | None:
    days = part.data.get("expires_after_days")
    if isinstance(days, int | float) and not isinstance(days, bool) and 1 <= days <= MAX_DAYS and days == int(days):
        return int(days)
    if part.has("expires_after_days"):
        message = _("The days until an answer expires must be a whole number from 1 to %d, or left empty.")
        part.complain("expires_after_days", message % MAX_DAYS)
    return None


def _options(part: Part, field: FieldSpec) -> tuple[Option, ...]:
    if field.type not in LISTED and field.type is not FieldType.BOOLEAN:
        if part.has("options"):
            message = _("A field of type “%s” has no options. Remove them, or make it a choice.")
            part.complain("options", message % TYPES[field.type])
        return ()
    if field.type in LISTED and not part.has("options"):
        part.complain("options", _("There are no options to choose from. Add some, or make it a text field."))
    options: dict[str, Option] = {}
    for index, item in enumerate(part.items("options", MAX_OPTIONS)):
        entry = part.part_at(("options", index), {"value": item} if isinstance(item, str | int | float) else item)
        if entry is None:
            continue
        entry.only("value", "synonyms")
        if field.type is FieldType.BOOLEAN:
            value = literal(entry, ("value",), entry.data.get("value"), field)
        else:
            value = entry.text("value", MAX_NAME, required=True)
        synonyms = entry.phrases("synonyms")
        if value and fold(value) in options:
            entry.complain("value", _("The option “%s” is there twice. Remove one.") % shown(value))
        elif value:
            options[fold(value)] = Option(value, synonyms)
    return tuple(options.values())


def _bound(part: Part, key: str, field: FieldSpec) -> str | None:
    if not part.has(key):
        return None
    given = part.data[key]
    if field.type not in NUMERIC | TEMPORAL:
        message = _("A field of type “%s” has no minimum or maximum. Only numbers, money, dates and times do.")
        part.complain(key, message % TYPES[field.type])
        return None
    dated = field.type in (FieldType.DATE, FieldType.DATETIME)
    if dated and isinstance(given, str) and fold(given).strip() in (TODAY, "今天", "今日", "当天"):
        return TODAY
    return literal(part, (key,), given, field, whole_day=True)


def _with_bounds(part: Part, field: FieldSpec) -> FieldSpec:
    low, high = _bound(part, "min", field), _bound(part, "max", field)
    if low and high and TODAY not in (low, high) and order(field, low, high) > 0:
        message = _("The minimum (%(min)s) is above the maximum (%(max)s). Swap them, or change one.")
        part.complain("min", message % {"min": low, "max": high})
        return field
    return replace(field, min=low, max=high)


def check_names(fields: list[tuple[Part, FieldSpec]]) -> None:
    fixed = {same_name(heading) for headings in HEADINGS.values() for heading in headings.values()}
    keys, labels = set(), set()
    for part, field in fields:
        label = same_name(field.label)
        if label in fixed:
            part.complain("label", _("The table already has a column of this name. Give the field a longer name."))
        elif label and label in labels:
            part.complain("label", _("Another field has the same name. Rename or remove one of them."))
        if field.key and field.key in keys:
            part.complain("key", _("Another field has the key “%s”. Give each field its own.") % field.key)
        keys.add(field.key)
        labels.add(label)
