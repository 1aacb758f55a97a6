"""How the made-up user puts values into words."""

import re
import tomllib
from collections.abc import Mapping
from importlib.resources import files

from conversations.engine.reply import opening_words
from conversations.engine.wording import shown
from slots.spec import TEMPORAL, YES, FieldSpec, FieldType, FormSpec

WORDS = tomllib.loads(files(__package__).joinpath("words.toml").read_text("utf-8"))
WORDINGS = 3


def spoken(form: FormSpec, field: FieldSpec, value: str) -> str:
    return value if field.type in TEMPORAL else shown(form.language, field, value)


def _filled(form: FormSpec, sentence: str, key: str, value: str) -> str:
    field = form.by_key[key]
    return sentence.format(label=field.label.rstrip("?？:："), value=spoken(form, field, value))


def _pair(form: FormSpec, key: str, value: str, wording: int) -> str:
    """In the last wording, a yes or no whose label is itself a question is answered as people do: 要加冰."""
    field, words = form.by_key[key], WORDS[form.language]
    plain, asks = re.subn(words["asking"], "", field.label, flags=re.IGNORECASE)
    if field.type is FieldType.BOOLEAN and asks and wording == WORDINGS - 1:
        return str(words["affirming" if value == YES else "denying"].format(plain=plain))
    return _filled(form, words["pair"][wording], key, value)


def request(form: FormSpec, wording: int = 0) -> str:
    """A message that asks for the task. An author's own trigger must work, so it has no second wording."""
    sentence = WORDS[form.language]["opening"][0 if form.triggers else wording]
    return str(sentence.format(invited=opening_words(form), title=form.title))


def statement(form: FormSpec, values: Mapping[str, str], wording: int = 0, opening: str = "") -> str:
    """One message that names each field and gives its value."""
    words = WORDS[form.language]
    pairs = [_pair(form, key, value, wording) for key, value in values.items()]
    return str(words["between"][wording].join(filter(None, [opening, *pairs])))


def correction(form: FormSpec, key: str, value: str, wording: int = 0) -> str:
    return _filled(form, WORDS[form.language]["correction"][wording], key, value)
