"""What the encoder changes in an offline reading, and in the choice of a form."""

from collections.abc import Sequence
from dataclasses import replace
from functools import lru_cache
from typing import TYPE_CHECKING

from slots.spec import FormSpec
from understanding.changes import Change, Context, Question, Reading
from understanding.matching.faqs import faqs_of, with_faqs
from understanding.matching.likeness import Matcher, Subjects, by_words
from understanding.matching.options import options_of, with_options
from understanding.matching.tasks import affinities, likeliest, option_names

if TYPE_CHECKING:
    from understanding.meaning.likeness import Space

_OPTIONS_OF_A_TASK = 12
_TYPED = 0.8


def reconsidered(space: "Space", form: FormSpec, text: str, context: Context, reading: Reading) -> Reading:
    options = Matcher(space.scores, offers=0.26, takes=0.26, lead=0.1)
    reading = with_options(form, text, context, reading, lambda field, words: options.match(options_of(field), words))
    reopened = replace(reading, changes=tuple(_reopened(form, change) for change in reading.changes))
    return with_faqs(form, text, reopened, Matcher(space.scores, offers=0.22, takes=0.35, lead=0.06))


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
