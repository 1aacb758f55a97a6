"""The bot's sentences, one file a language, and values as people read them."""

import datetime as dt
import tomllib
from importlib.resources import files

from slots.bounds import Fault, resolve, well_formed
from slots.fieldtypes import kind_of
from slots.lists.directory import MOST_NAMED
from slots.spec import NUMERIC, FieldSpec, FieldType, Language, amount_field

PHRASES = {
    language: tomllib.loads(files(__package__).joinpath(f"{language}.toml").read_text("utf-8"))
    for language in ("zh", "en")
}
MOST_OPTIONS_LISTED = 12


def phrase(language: Language, name: str, /, **parts: object) -> str:
    return str(PHRASES[language][name]).format(**parts)


def listing(language: Language, items: list[str] | tuple[str, ...]) -> str:
    return phrase(language, "comma").join(items)


def shown(language: Language, spec: FieldSpec, value: str) -> str:
    """A canonical value for a person."""
    return kind_of(spec).show(spec, value, language)


def is_date(value: str) -> bool:
    return well_formed(FieldSpec("", "", FieldType.DATE), value)


def period_in(value: str) -> tuple[str, str] | None:
    """The first and last day of a week or month that was given without its day, written "first/last"."""
    first, _, last = value.partition("/")
    return (first, last) if is_date(first) and is_date(last) else None


def most_named(spec: FieldSpec) -> int:
    """How many of the field's options one reply may name."""
    return MOST_NAMED if spec.list else MOST_OPTIONS_LISTED


def options_of(language: Language, spec: FieldSpec) -> str:
    values = [option.value for option in spec.offered[:MOST_OPTIONS_LISTED]]
    return listing(language, values) + ("…" if len(spec.directory or spec.options) > len(values) else "")


def complaint(language: Language, spec: FieldSpec, fault: Fault, now: dt.datetime) -> str:
    """Why a value was not taken, and what would be."""
    if fault is Fault.MALFORMED and spec.private:
        return phrase(language, "not_in_list" if spec.directory else "list_missing", label=spec.label)
    if fault is Fault.MALFORMED:
        return kind_of(spec).expects[language].format(label=spec.label, options=options_of(language, spec))
    if fault is Fault.WRONG_DAY:
        days = listing(language, [PHRASES[language]["weekdays"][day - 1] for day in sorted(spec.weekdays)])
        return phrase(language, "wrong_day", label=spec.label, days=days)
    if fault is Fault.WRONG_HOUR:
        return phrase(language, "wrong_hour", label=spec.label, first=spec.hours[0], last=spec.hours[1])
    spec = amount_field(spec)
    bound = resolve((spec.min if fault is Fault.TOO_LOW else spec.max) or "", now)
    name = fault.value if spec.type in NUMERIC else f"{fault.value}_time"
    return phrase(language, name, label=spec.label, bound=shown(language, spec, bound))
