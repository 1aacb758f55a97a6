"""Teaching a miss to its form: tried before it is kept, guarded by a test case, and able to be undone."""

from django.db.models import QuerySet
from django.utils.translation import gettext as _

from conversations.engine.wording import shown
from desk import cases, misses
from desk.models import Case, Lesson
from slots.catalog import LiveForm
from slots.platform.database import writing
from slots.platform.refusals import Refused
from slots.spec import FieldType, FormSpec, join_options, split_options
from slots.text import clean
from understanding.changes import Question, Start


def of_form(form: LiveForm) -> QuerySet[Lesson]:
    return Lesson.objects.filter(turn__conversation__form_id=form.id).order_by("-pk")


def teach(form: LiveForm, lesson: Lesson) -> tuple[LiveForm, Case]:
    """Raises `Refused`, and changes nothing, if the message would still not be read as the lesson says."""
    turn, author, is_faq = lesson.turn, lesson.author, lesson.kind == Lesson.Kind.FAQ
    expected = _expected(form.spec, lesson)
    played = Case(steps=cases.steps_until(turn), expected=expected, answered=is_faq)
    cases.require_room(form, turn)

    def trial(taught: FormSpec) -> None:
        if problems := _problems(taught, lesson, played):
            advice = _("Nothing was changed. Try other words from the message, or fewer.")
            raise Refused(" ".join([_("The bot would still misread this message."), *problems, advice]))

    if is_faq:
        taught = misses.add_faq(form, lesson.words, lesson.meaning, author, trial)
    elif lesson.kind == Lesson.Kind.TRIGGER:
        taught = misses.add_trigger(form, lesson.words, author, trial)
    else:
        taught = misses.add_synonym(form, lesson.field, lesson.meaning, lesson.words, author, trial)
    with writing():
        lesson.made_case = not Case.objects.filter(turn=turn).exists()
        case = cases.save(taught, turn, author, expected, answered=is_faq)
        # Words that the form had already, as after a double click, leave nothing to undo.
        new = taught.version != form.version and not turn.lessons.filter(words=lesson.words).exists()
        if new:
            lesson.save()
        misses.dismiss(taught, turn, lesson if new else None)
    return taught, case


def undo(form: LiveForm, lesson: Lesson, author: str) -> None:
    """Its messages are misses again. What else was changed in the form since stays."""
    with writing():
        misses.remove_words(form, lesson, author)
        if lesson.made_case:
            Case.objects.filter(turn=lesson.turn).delete()
        lesson.dismissals.all().delete()
        lesson.delete()


def meaning_of(form: FormSpec, lesson: Lesson) -> str:
    if lesson.kind == Lesson.Kind.TRIGGER:
        return _("“I want this task”")
    field = form.by_key.get(lesson.field)
    return f"{field.label}: {shown(form.language, field, lesson.meaning)}" if field else lesson.meaning


def _expected(form: FormSpec, lesson: Lesson) -> dict[str, str]:
    if (field := form.by_key.get(lesson.field)) is None:
        return {}
    if field.type is FieldType.MULTICHOICE and lesson.turn.asked != field.key:
        held = (lesson.turn.answer or {}).get("values", {}).get(field.key, "")
        return {field.key: join_options(field, {lesson.meaning, *split_options(field, held)})}
    return {field.key: lesson.meaning}


def _problems(form: FormSpec, lesson: Lesson, case: Case) -> list[str]:
    result = cases.play(form, case)
    last = result.exchanges[-1].changes
    answers = [form.faqs[each.faq].answer for each in last if isinstance(each, Question) and each.faq is not None]
    if lesson.kind == Lesson.Kind.FAQ and answers and clean(lesson.meaning) not in answers:
        return [_("Another FAQ answers it.")]
    if lesson.kind == Lesson.Kind.TRIGGER and Start() not in last:
        return [_("It does not start the task.")]
    return result.problems
