"""What the encoder changes in an offline reading, and in the choice of a form."""

from collections.abc import Sequence
from dataclasses import replace
from functools import lru_cache
from typing import TYPE_CHECKING

from slots.spec import FormSpec
from understanding.changes import Change, Context, Correcting, Question, Reading, Set
from understanding.matching.faqs import faqs_of, with_faqs
from understanding.matching.likeness import Matcher, Subjects, by_words
from understanding.matching.options import options_of, with_options
from understanding.matching.tasks import affinities, likeliest, option_names
from understanding.offline.vocabulary import Holds, vocabulary_of

if TYPE_CHECKING:
    from understanding.meaning.likeness import Space

_OPTIONS_OF_A_TASK = 12
_TYPED = 0.8


def reconsidered(space: "Space", form: FormSpec, text: str, context: Context, reading: Reading) -> Reading:
    options = Matcher(space.scores, offers=0.26, takes=0.26, lead=0.1)
    reading = with_options(form, text, context, reading, lambda field, words: options.match(options_of(field), words))
    reading = replace(reading, changes=(*reading.changes, *_described(space, form, context, reading.changes)))
    reopened = replace(reading, changes=tuple(_reopened(form, change) for change in reading.changes))
    return with_faqs(form, text, context, reopened, Matcher(space.scores, offers=0.2, takes=0.35, lead=0.06))


def _described(space: "Space", form: FormSpec, context: Context, changes: Sequence[Change]) -> list[Set]:
    """The one option that a description clearly falls under: 花洒不出热水 is 水暖. The read-back shows it."""
    fields = vocabulary_of(form).fields
    told = [each for each in changes if isinstance(each, Set) and fields[each.field].holds is Holds.ACCOUNT]
    if not told or context.finished or Correcting() in changes:
        return []
    touched = {*context.values, *(getattr(change, "field", None) for change in changes)}
    matcher, text = Matcher(space.scores, offers=1, takes=0.21, lead=0.1), told[0].value
    found = [
        (max(space.scores(options_of(field), text)), field.key, field.options[best].value)
        for field in (each.spec for key, each in fields.items() if key not in touched)
        if (best := matcher.match(options_of(field), text).best) is not None
    ]
    return [Set(*max(found)[1:], words=told[0].words)] if found else []


def _reopened(form: FormSpec, change: Change) -> Change:
    """An FAQ that was chosen by shared words is chosen again, unless the user all but typed it."""
    doubtful = isinstance(change, Question) and max(by_words(faqs_of(form), change.words), default=0) < _TYPED
    return Question(None, words=change.words) if doubtful else change


def routed(space: "Space", forms: Sequence[FormSpec], text: str) -> list[FormSpec]:
    scores = zip(affinities(forms, text), space.scores(_tasks(tuple(forms)), text), strict=True)
    return likeliest(forms, [named + max(meant, 0) for named, meant in scores])


@lru_cache(maxsize=8)
def _tasks(forms: tuple[FormSpec, ...]) -> Subjects:
    return Subjects([(form.title, *form.triggers, *option_names(form)[:_OPTIONS_OF_A_TASK]) for form in forms])
