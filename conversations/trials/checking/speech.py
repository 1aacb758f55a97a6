"""How the made-up user puts values into words."""

import datetime as dt
import re
import tomllib
from collections.abc import Mapping
from dataclasses import dataclass
from importlib.resources import files

from conversations.engine.reply import opening_words
from conversations.engine.wording import shown
from slots.spec import NUMERIC, TEMPORAL, YES, FieldSpec, FieldType, FormSpec
from understanding.offline.lexicon import WORDS as LANGUAGE
from understanding.offline.vocabulary import Holds, vocabulary_of

WORDS = tomllib.loads(files(__package__).joinpath("words.toml").read_text("utf-8"))
NATURAL, LABELLED, WORDINGS = 0, 1, 4
_WITHOUT_A_YEAR = dt.timedelta(days=300)


def likely_texts(form: FormSpec, field: FieldSpec) -> list[str]:
    """What people would put in a text field, as far as its label tells. Two like fields get them in another order."""
    vocabulary = vocabulary_of(form)
    traits = vocabulary.fields[field.key]
    if traits.holds is None:
        return []
    fault = traits.holds is Holds.ACCOUNT and LANGUAGE.trouble_field.within(traits.wording)
    company = traits.holds is Holds.GROUP and LANGUAGE.company_field.within(traits.name)
    texts = WORDS[form.language]["texts"].get("FAULT" if fault else "COMPANY" if company else traits.holds.name, [])
    place = vocabulary.holding(traits.holds).index(traits)
    return [*texts[place:], *texts[:place]]


def spoken(form: FormSpec, field: FieldSpec, value: str, now: dt.datetime | None) -> str:
    """The bare value. A day in the months after `now` is said without its year."""
    if field.type not in TEMPORAL:
        return shown(form.language, field, value)
    day = dt.date.fromisoformat(value[:10]) if "-" in value else None
    near = day and now and now.date() <= day < now.date() + _WITHOUT_A_YEAR
    return WORDS[form.language]["day"].format(day=day) + value[10:] if near else value


@dataclass(frozen=True)
class Speech:
    """One of the `WORDINGS` in which a user speaks to a form."""

    form: FormSpec
    wording: int = LABELLED
    now: dt.datetime | None = None

    def request(self) -> str:
        """A message that asks for the task. An author's own trigger must work, so it has no second wording."""
        sentence = WORDS[self.form.language]["opening"][0 if self.form.triggers else self.wording]
        return str(sentence.format(invited=opening_words(self.form), title=self.form.title))

    def statement(self, values: Mapping[str, str], opening: str = "") -> str:
        pairs = [self._pair(self.form.by_key[key], value) for key, value in values.items()]
        return str(WORDS[self.form.language]["between"][self.wording].join(filter(None, [opening, *pairs])))

    def correction(self, key: str, value: str) -> str:
        return self._filled(WORDS[self.form.language]["correction"][self.wording], self.form.by_key[key], value)

    def _filled(self, sentence: str, field: FieldSpec, value: str) -> str:
        return sentence.format(label=field.label.rstrip("?？:："), value=spoken(self.form, field, value, self.now))

    def _pair(self, field: FieldSpec, value: str) -> str:
        """In the first and the last wording, a yes or no whose label is a question is answered as people do: 要加冰."""
        words = WORDS[self.form.language]
        plain, asks = re.subn(words["asking"], "", field.label, flags=re.IGNORECASE)
        if field.type is FieldType.BOOLEAN and asks and self.wording in (NATURAL, WORDINGS - 1):
            return str(words["affirming" if value == YES else "denying"].format(plain=plain))
        if self.wording != NATURAL:
            return self._filled(words["pair"][self.wording], field, value)
        plainly = NATURAL if field.type in (*NUMERIC, *TEMPORAL) else LABELLED  # 人数3, but 型号是X
        labelled = words["pair"][2 if field.type is FieldType.BOOLEAN else plainly]
        return self._filled(self._by_itself(field) or labelled, field, value)

    def _by_itself(self, field: FieldSpec) -> str | None:
        """The sentence for a value that says which field it is for: no other field could take it."""
        fields = vocabulary_of(self.form).fields
        holds, others = fields[field.key].holds, [each for each in fields.values() if each.key != field.key]
        if holds:
            alike = any(each.holds is holds for each in others)
            return None if alike else WORDS[self.form.language]["by_itself"].get(holds.name)
        if field.type is FieldType.BOOLEAN or (field.type in NUMERIC and not field.unit):
            return None
        if field.options:
            names = {option.value for option in field.options}
            return None if any(option.value in names for each in others for option in each.spec.options) else "{value}"
        alike = any((each.spec.type, each.spec.unit) == (field.type, field.unit) for each in others)
        return None if alike else "{value}"
