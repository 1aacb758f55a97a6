"""The bot's sentences, one file a language, and values as people read them."""

import datetime as dt
import tomllib
from importlib.resources import files

from slots.bounds import Fault, resolve, well_formed
from slots.spec import LISTED, NUMERIC, FieldSpec, FieldType, Language, split_options
from slots.vocabulary import BOOLEAN_NAMES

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
    """A canonical value for a person. A date carries its weekday, which shows up a misread "next Friday"."""
    if spec.type in (FieldType.DATE, FieldType.DATETIME) and (well_formed(spec, value) or is_date(value)):
        weekday = PHRASES[language]["weekdays"][dt.date.fromisoformat(value[:10]).weekday()]
        return phrase(language, "dated", value=value, weekday=weekday)
    if spec.type is FieldType.BOOLEAN:
        return BOOLEAN_NAMES[language].get(value, value)
    if spec.type is FieldType.MULTICHOICE and well_formed(spec, value):
        return listing(language, split_options(spec, value))
    if spec.type in NUMERIC and spec.unit:
        return f"{value} {spec.unit}"
    return value


def is_date(value: str) -> bool:
    return well_formed(FieldSpec("", "", FieldType.DATE), value)


def options_of(language: Language, spec: FieldSpec) -> str:
    values = [option.value for option in spec.options]
    return listing(language, values[:MOST_OPTIONS_LISTED]) + ("…" if len(values) > MOST_OPTIONS_LISTED else "")


def complaint(language: Language, spec: FieldSpec, fault: Fault, now: dt.datetime) -> str:
    """Why a value was not taken, and what would be."""
    if fault is Fault.MALFORMED:
        name = "options" if spec.type in LISTED else spec.type.value
        return phrase(language, f"expects_{name}", label=spec.label, options=options_of(language, spec))
    bound = resolve((spec.min if fault is Fault.TOO_LOW else spec.max) or "", now)
    name = fault.value if spec.type in NUMERIC else f"{fault.value}_time"
    return phrase(language, name, label=spec.label, bound=shown(language, spec, bound))
