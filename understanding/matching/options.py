"""Which option of a field some words mean, when they hold none of its spellings."""

from collections.abc import Callable
from dataclasses import replace
from functools import lru_cache

from slots.spec import LISTED, FieldSpec, FormSpec
from understanding.changes import Change, Context, Invalid, Reading, Suggest, Unclear, Undecided
from understanding.matching.likeness import Match, Matcher, Subjects, by_words

_BY_WORDS = Matcher(by_words, offers=0.35, takes=0.4, lead=0.15)
_PHRASE = 4  # characters. Shorter names that look alike are different things: 人教版 and 沪教版.
MOST_OPTIONS = 200  # a longer list is a roster or a catalogue, whose names have to be said


@lru_cache(maxsize=512)
def options_of(field: FieldSpec, shortest: int = 1) -> Subjects:
    listed = field.options if field.type in LISTED and len(field.options) <= MOST_OPTIONS and not field.private else ()
    wordings = [[name for name in (option.value, *option.synonyms) if len(name) >= shortest] for option in listed]
    return Subjects(wordings, common=[field.label, *field.aliases])


def by_phrases(field: FieldSpec, text: str) -> Match:
    return _BY_WORDS.match(options_of(field, _PHRASE), text)


def with_options(
    form: FormSpec,
    text: str,
    context: Context,
    reading: Reading,
    match_of: Callable[[FieldSpec, str], Match] = by_phrases,
) -> Reading:
    """Offers the options that are most like a reply which was not understood. The user settles it."""
    field = form.by_key.get(context.asked[0]) if len(context.asked) == 1 and not context.confirming else None
    if field is None or reading.changes not in ((Unclear(),), (Invalid(field.key),)):
        return reading
    match = match_of(field, text)
    values = tuple(field.options[number].value for number in (match.close if match.best is None else [match.best]))
    if not values:
        return reading
    offer: Change = Undecided(field.key, values, words=text) if values[1:] else Suggest(field.key, *values, words=text)
    return replace(reading, changes=(offer,), sure=False)
