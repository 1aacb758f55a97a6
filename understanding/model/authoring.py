"""A model's help for a form's author: a first draft, and more ways to say options and FAQs. It only suggests."""

import json
from dataclasses import dataclass, replace
from typing import Any

from slots.authoring.suggest import new_key
from slots.spec import LISTED, FieldSpec, FieldType, FormSpec, Language, Option
from slots.text import clean, fold
from understanding.model.client import Cause, ModelError, ask
from understanding.model.prompt import askable, record_of
from understanding.model.proposals import object_in
from understanding.model.servers import Settings

DEADLINE = 60.0  # seconds. The answer is long, and an author waits more gladly than a user.
_MOST_TOKENS, _MOST_FIELDS, _MOST_SUBJECTS, _MOST_EACH, _LONGEST = 6000, 30, 60, 4, 100
_TEXT, _TEXTS = {"type": "string"}, {"type": "array", "items": {"type": "string"}}

_DRAFT = f"""\
You design a short form that a chat bot fills in. The user describes it. Write in the user's language.
Reply with one JSON object: {{"title": "...", "triggers": ["..."], "fields": [{{"label": "...", "type": "...", \
"question": "...", "options": ["..."], "required": true}}]}}
- triggers: two or three short phrases by which people ask for this task.
- type: one of {", ".join(FieldType)}. Only choice and multichoice have options.
- question: one friendly question that asks for that field alone.
Ask only for what the task needs, and never for an ID number, a home address or an illness.
"""
_SUGGEST = f"""\
You help a chat bot understand people. The user gives a form's title, and numbered subjects: options and FAQs.
For each, write up to {_MOST_EACH} other ways in which people say it, in the form's language: for an option a word or \
a short phrase that can mean no other option, for an FAQ a question that has the same answer.
Reply with one JSON object: {{"suggestions": [{{"number": 0, "wordings": ["..."]}}]}}
"""


@dataclass(frozen=True)
class Suggestion:
    field: str  # a key, or empty for an FAQ
    subject: str  # the option's value, or the FAQ's first question
    words: str


def draft_form(settings: Settings, description: str, language: Language) -> FormSpec:
    """A form without a slug, still to be checked. Raises `ModelError`."""
    kinds = {"type": "string", "enum": list(map(str, FieldType))}
    field = record_of(label=_TEXT, type=kinds, question=_TEXT, options=_TEXTS, required={"type": "boolean"})
    schema = record_of(title=_TEXT, triggers=_TEXTS, fields={"type": "array", "items": field})
    answer = _ask(settings, _DRAFT, description, schema)
    fields: dict[str, FieldSpec] = {}
    for each in _records(answer.get("fields"))[:_MOST_FIELDS]:
        if label := _line(each.get("label")):
            fields.setdefault(fold(label), _field(new_key(label, [old.key for old in fields.values()]), label, each))
    if not fields:
        raise ModelError(Cause.UNREADABLE)
    return FormSpec("", _line(answer.get("title")), tuple(fields.values()), language, _lines(answer.get("triggers")))


def _field(key: str, label: str, given: dict[str, Any]) -> FieldSpec:
    kind = next((each for each in FieldType if each == given.get("type")), FieldType.TEXT)
    options = _lines(given.get("options")) if kind in LISTED else ()
    if kind in LISTED and not options:
        kind = FieldType.TEXT
    question, required = _line(given.get("question")), given.get("required") is not False
    return FieldSpec(key, label, kind, question, options=tuple(map(Option, options)), required=required)


def suggest_wordings(settings: Settings, form: FormSpec) -> list[Suggestion]:
    """Only wordings that the form lacks, and none that was suggested for two subjects. Raises `ModelError`."""
    subjects = subjects_of(form)
    listed = [
        {"number": number, "option_of": form.by_key[key].label, "said_as": said}
        if key
        else {"number": number, "faq": said}
        for number, (key, said) in enumerate(subjects)
    ]
    item = record_of(number={"type": "integer"}, wordings=_TEXTS)
    asked = json.dumps({"title": form.title, "language": form.language, "subjects": listed}, ensure_ascii=False)
    answer = _ask(settings, _SUGGEST, asked, record_of(suggestions={"type": "array", "items": item}))
    if not isinstance(answer.get("suggestions"), list):
        raise ModelError(Cause.UNREADABLE)
    given = {str(each.get("number")): _lines(each.get("wordings")) for each in _records(answer["suggestions"])}
    found = [
        Suggestion(key, said[0], words)
        for number, (key, said) in enumerate(subjects)
        for words in given.get(str(number), ())[:_MOST_EACH]
    ]
    uses = [(key, fold(words)) for key, said in subjects for words in said]
    uses += [(each.field, fold(each.words)) for each in found]
    return [each for each in found if uses.count((each.field, fold(each.words))) == 1]


def subjects_of(form: FormSpec) -> list[tuple[str, tuple[str, ...]]]:
    """FAQs and options, each as its field's key and its wordings. Of too many, those with the fewest wordings."""
    every = [("", faq.questions) for faq in form.faqs]
    for field in (each for each in askable(form) if each.type in LISTED):
        every += [(field.key, (option.value, *option.synonyms)) for option in field.options]
    neediest = sorted(range(len(every)), key=lambda number: len(every[number][1]))[:_MOST_SUBJECTS]
    return [every[number] for number in sorted(neediest)]


def with_suggestions(form: FormSpec, accepted: list[Suggestion]) -> FormSpec:
    """A suggestion whose subject has left the form meanwhile is left out."""

    def more(key: str, subject: str, known: tuple[str, ...]) -> tuple[str, ...]:
        new = [each.words for each in accepted if (each.field, each.subject) == (key, subject)]
        return tuple(dict.fromkeys([*known, *new]))

    def taught(field: FieldSpec) -> FieldSpec:
        options = (replace(each, synonyms=more(field.key, each.value, each.synonyms)) for each in field.options)
        return replace(field, options=tuple(options))

    faqs = tuple(replace(faq, questions=more("", faq.questions[0], faq.questions)) for faq in form.faqs)
    return replace(form, fields=tuple(map(taught, form.fields)), faqs=faqs)


def _ask(settings: Settings, rules: str, asked: str, schema: dict[str, object]) -> dict[str, Any]:
    messages = [{"role": "system", "content": rules}, {"role": "user", "content": asked}]
    return object_in(ask(replace(settings, deadline=DEADLINE), messages, schema, _MOST_TOKENS).text)


def _records(value: object) -> list[dict[str, Any]]:
    return [each for each in value if isinstance(each, dict)] if isinstance(value, list) else []


def _line(value: object) -> str:
    return " ".join(clean(value).split())[:_LONGEST] if isinstance(value, str) else ""


def _lines(value: object) -> tuple[str, ...]:
    lines = map(_line, value[:_MOST_SUBJECTS]) if isinstance(value, list) else ()
    return tuple({fold(line): line for line in lines if line}.values())
