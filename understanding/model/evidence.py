"""Whether the message itself proves a proposal. This is all that a model which only assists may add."""

import re

from slots.lines import lines_in
from slots.spec import NUMERIC, FieldSpec, FieldType, FormSpec, options_in
from slots.text import CUT, fold
from slots.values import Found, allows_past, find_values, parse_value
from understanding.changes import Add, Change, Context, Question, Remove, Set, SetLines, Suggest
from understanding.matching.features import WORDS
from understanding.model.prompt import askable
from understanding.model.proposals import Proposal

KINDS: dict[str, type[Set | Add | Remove]] = {"set": Set, "add": Add, "remove": Remove}
_LEAD = 30  # characters
_MOST_OF = 0.8  # of a message: a text this long was not picked out of it


def supported(proposal: Proposal, form: FormSpec, text: str, context: Context) -> Change | None:
    """The proposal as a change, with the narrowest words that support it, or None if the message does not."""
    change = _as_change(proposal, form, text, context)
    return None if isinstance(change, Set | Add) and is_denied(change.words, text) else change


def is_denied(words: str, text: str) -> bool:
    """Whether a negation stands right before the words, wherever they occur."""
    leads = fold(text).split(fold(words))[:-1]
    return all(WORDS.rule(r"{negation}\s*$").search(lead[-_LEAD:]) for lead in leads)


def _as_change(proposal: Proposal, form: FormSpec, text: str, context: Context) -> Change | None:
    if not (words := proposal.words_in(text)):
        return None
    if proposal.action == "faq":
        numbers = {str(number): number for number in range(len(form.faqs))}
        return Question(numbers[proposal.value], words=words) if proposal.value in numbers else None
    if (parsed := parsed_value(proposal, form, context)) is None:
        return None
    (field, value), kind, quote = parsed, KINDS[proposal.action], fold(words)
    if field.type is FieldType.TEXT:
        own = _own_words(field, value, words, text, context)
        return Set(field.key, own, words=own) if own else None
    if field.type is FieldType.ITEMS:
        return _lines(field, value, kind, words, text, context)
    if field.options or field.list or field.type is FieldType.BOOLEAN:
        if evidence := naming(field, value, quote, text):
            return kind(field.key, value, words=evidence)
        if field.private:  # a model's guess would tell whoever steers it who is on the list
            return None
        # A paraphrase cannot be checked here, so the user is asked.
        return Suggest(field.key, value, words=words) if kind is Set and _is_meant(field, text, context) else None
    for found in find_values(text, context.now, past=allows_past(field)):
        said = text[found.start : found.end]
        if (fold(said) in quote or quote in fold(said)) and value in readings(field, found, said, context):
            return kind(field.key, value, words=said)
    return None


def _lines(
    field: FieldSpec, value: str, kind: type[Set | Add | Remove], words: str, text: str, context: Context
) -> Change | None:
    """A model speaks of the lines that it names, and each one's option and number must be in the message."""
    numbers = {found.value for found in find_values(text, context.now)}
    if set(lines_in(value).values()) <= numbers and naming(field, value, fold(words), text):
        return (SetLines if kind is Set else kind)(field.key, value, words=words)
    return None


def parsed_value(proposal: Proposal, form: FormSpec, context: Context) -> tuple[FieldSpec, str] | None:
    """The field and its canonical value, if the user may give that field and the value is one of its type."""
    field = next((each for each in askable(form) if each.key == proposal.field), None)
    if field is None or proposal.action not in KINDS:
        return None
    if proposal.action != "set" and field.type not in (*NUMERIC, FieldType.MULTICHOICE, FieldType.ITEMS):
        return None
    value = parse_value(field, proposal.value, context.now)
    return None if value is None else (field, value)


def _is_meant(field: FieldSpec, text: str, context: Context) -> bool:
    return field.key in context.asked or any(place_of(name, text) for name in (field.label, *field.aliases))


def place_of(name: str, text: str) -> re.Match[str] | None:
    """Where a name stands in the text, and not inside a longer Latin word or number."""
    edge = "(?:(?<![a-z0-9])|(?![a-z0-9]))"
    return re.search(f"{edge}{re.escape(fold(name))}(?:e?s)?{edge}", fold(text)) if name else None


def _own_words(field: FieldSpec, value: str, quote: str, text: str, context: Context) -> str | None:
    """A text value as the user wrote it. It replaces an answer, or is the whole message, only if its field is meant."""
    if CUT in value or not (place := place_of(value, quote)):
        return None
    doubtful = field.key in context.values or len(value) > _MOST_OF * len(text)
    return None if doubtful and not _is_meant(field, text, context) else quote[place.start() : place.end()]


def naming(field: FieldSpec, value: str, quote: str, text: str) -> str | None:
    """The words that name each option of the value. A name inside another option's name does not count."""
    wanted = options_in(field, value)
    names = [(name, option.value) for option in field.options for name in (option.value, *option.synonyms)]
    places: dict[str, tuple[int, int]] = {}
    rest = text
    for name, option in sorted(names, key=lambda pair: -len(pair[0])):
        if (field.type is not FieldType.BOOLEAN or name != option) and (place := place_of(name, rest)):
            if fold(place[0]) in quote or quote in place[0]:
                places.setdefault(option, place.span())
            rest = rest[: place.start()] + " " * len(place[0]) + rest[place.end() :]
    if not all(option in places for option in wanted):
        return None
    return text[min(places[option][0] for option in wanted) : max(places[option][1] for option in wanted)]


def readings(field: FieldSpec, found: Found, said: str, context: Context) -> set[str | None]:
    """Each value of the field that a found value can stand for. The model may choose the half of the day."""
    if field.type in NUMERIC:
        return {parse_value(field, said, context.now)} if found.kind in ("number", "money") else set()
    if found.kind in ("number", "money") or not found.valid:
        return set()
    values = {found.value}
    if found.bare:
        values.add(f"{found.value[:-5]}{(int(found.value[-5:-3]) + 12) % 24:02}{found.value[-3:]}")
    return {parse_value(field, value, context.now) for value in values}
