"""Which of a form's FAQs a message asks."""

from dataclasses import replace
from functools import lru_cache

from slots.spec import FormSpec
from understanding.changes import Change, Context, Correcting, Invalid, Question, Reading, SmallTalk, Start, Unclear
from understanding.matching.likeness import Match, Matcher, Subjects, by_words

BY_WORDS = Matcher(by_words, offers=0.11, takes=0.3, lead=0.06, sure=0.6)


@lru_cache(maxsize=256)
def faqs_of(form: FormSpec) -> Subjects:
    # An FAQ about the task holds for each of its options: 金卡年费多少 asks 年费是多少.
    options = [option.value for field in form.fields for option in field.options[:50]]
    questions, answers = [faq.questions for faq in form.faqs], [faq.answer for faq in form.faqs]
    return Subjects(questions, answers, [form.title, *form.triggers, *options])


def match_faq(form: FormSpec, text: str) -> Match:
    return BY_WORDS.match(faqs_of(form), text)


def with_faqs(form: FormSpec, text: str, context: Context, reading: Reading, matcher: Matcher = BY_WORDS) -> Reading:
    """Finds an FAQ, or some to offer, for each open question. A message that gave nothing else is one question."""
    if not form.faqs:
        return reading
    changes = tuple(_with_runners_up(form, change, matcher) for change in reading.changes)
    if changes == (Correcting(),) and not context.values:  # "I need to change my PIN", with nothing to correct
        changes = (_asked(form, text, matcher) or changes[0],)
    elif not all(map(_gives_nothing, changes)):
        changes = tuple(_asked(form, each.words, matcher) or each if _is_open(each) else each for each in changes)
    elif any(map(_is_open, changes)) or not reading.sure:
        whole = _asked(form, text, matcher)
        # A failed answer, or a request for the task, gives way only to an FAQ that it clearly asks.
        if whole and (whole.faq is not None or any(isinstance(each, Question | Unclear) for each in changes)):
            changes = (*(each for each in changes if isinstance(each, Start)), whole)
    return replace(reading, changes=tuple(dict.fromkeys(changes)))


def _with_runners_up(form: FormSpec, change: Change, matcher: Matcher) -> Change:
    again = _asked(form, change.words, matcher) if isinstance(change, Question) and change.faq is not None else None
    return again if again and again == change else change


def _is_open(change: Change) -> bool:
    return isinstance(change, Question) and change.faq is None


def _gives_nothing(change: Change) -> bool:
    return _is_open(change) or isinstance(change, Unclear | Invalid | Start) or change == SmallTalk("other")


def _asked(form: FormSpec, words: str, matcher: Matcher) -> Question | None:
    match = matcher.match(faqs_of(form), words)
    return None if match == Match() else Question(match.best, match.close, words=words)
