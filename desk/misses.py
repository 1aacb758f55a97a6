"""Messages that the bot did not understand, and teaching them to the form."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from django.db.models import Exists, F, OuterRef, QuerySet, TextField
from django.db.models.functions import Cast
from django.utils.translation import gettext as _

from conversations.engine import Actor, EventKind
from conversations.models import JournalEntry, Turn
from desk.board import turns_of
from desk.models import Dismissal, Lesson
from slots import catalog
from slots.catalog import LiveForm
from slots.checks import FormError, checked
from slots.document import Document, to_document
from slots.models import Form
from slots.platform.database import writing
from slots.platform.refusals import Refused
from slots.privacy import store
from slots.spec import FieldSpec, FieldType, FormSpec
from slots.text import CUT, clean, fold

RECENT = 2000
Trial = Callable[[FormSpec], None]  # sees the form as it would be, and raises `Refused` to stop the change


@dataclass
class Miss:
    """The same words, said to the same question, any number of times."""

    turn: Turn  # the latest
    field: FieldSpec | None
    turn_ids: list[int]


def _key(text: str) -> str:
    return " ".join(fold(text).split()).strip(" .。!?~")


def _not_a_value(form: LiveForm) -> QuerySet[Turn]:
    """Answers that the engine rejected as no value of their field. Most synonyms come from these."""
    rejections = JournalEntry.objects.filter(kind=EventKind.REJECTED, actor=Actor.USER, new=None)
    its_own = rejections.alias(message=Cast(OuterRef("text"), TextField())).filter(
        ticket=OuterRef("ticket"),
        field=OuterRef("asked"),
        at__gte=OuterRef("received_at"),
        message__contains=F("words"),
    )
    suspects = rejections.filter(ticket__form_id=form.id).values("ticket")
    return Turn.objects.filter(Exists(its_own), ticket__in=suspects, missed=False)


def open_misses(form: LiveForm) -> list[Miss]:
    """The most frequent first."""
    turns: list[Turn] = []
    for kind in (turns_of([form.id], missed=True), _not_a_value(form)):
        shown = kind.filter(dismissal=None).only("text", "asked", "received_at").annotate(number=F("ticket__number"))
        turns += shown.order_by("-pk")[:RECENT]
    groups: dict[tuple[str, str], Miss] = {}
    for turn in sorted(turns, key=lambda turn: -turn.pk):
        miss = groups.setdefault((_key(turn.text), turn.asked), Miss(turn, form.spec.by_key.get(turn.asked), []))
        miss.turn_ids.append(turn.pk)
    return sorted(groups.values(), key=lambda miss: -len(miss.turn_ids))


def dismiss(form: LiveForm, turn: Turn, lesson: Lesson | None = None) -> None:
    """Takes the turn off the list, with its repeats."""
    same = next((miss.turn_ids for miss in open_misses(form) if turn.pk in miss.turn_ids), [])
    with writing():
        kept = Turn.objects.filter(pk__in=same).values_list("pk", flat=True)
        Dismissal.objects.bulk_create([Dismissal(turn_id=pk, lesson=lesson) for pk in kept], ignore_conflicts=True)


def teachable(form: FormSpec) -> list[FieldSpec]:
    return [field for field in form.fields if (field.options or field.type is FieldType.BOOLEAN) and not field.derive]


def _change(form: LiveForm, author: str, edit: Callable[[Document], None], trial: Trial | None = None) -> LiveForm:
    """Edits the form as it is now, so that a colleague's change of a moment ago stays."""
    if trial:  # it plays a conversation, which no other writer should wait for
        trial(_edited(form.spec, edit))
    with writing():
        now = catalog.live(Form.objects.select_for_update().get(pk=form.id))
        return catalog.live(catalog.save_form(_edited(now.spec, edit), author))


def _edited(form: FormSpec, edit: Callable[[Document], None]) -> FormSpec:
    document = to_document(form, secrets=True)
    edit(document)
    try:
        return checked(document, store.current())
    except FormError as error:
        raise Refused(str(error)) from error


def _phrase(form: LiveForm, text: str) -> str:
    text = " ".join(clean(text).split())
    if not text:
        raise Refused(_("Type the words that the bot should learn."))
    if CUT in store.current().redact(text, form.spec).text:
        raise Refused(_("These words hold something on the denylist. Remove that part."))
    return text


def _add(holder: dict[str, Any], name: str, phrase: str) -> None:
    if _key(phrase) not in map(_key, holder.setdefault(name, [])):
        holder[name].append(phrase)


def add_synonym(form: LiveForm, key: str, value: str, words: str, author: str, trial: Trial | None = None) -> LiveForm:
    phrase = _phrase(form, words)

    def edit(document: Document) -> None:
        field: Document = next((each for each in document["fields"] if each["key"] == key), {})
        options = field.setdefault("options", [])
        if field.get("type") == FieldType.BOOLEAN and all(option["value"] != value for option in options):
            options.append({"value": value, "synonyms": []})
        for option in options:
            if option["value"] != value and _key(phrase) in map(_key, [option["value"], *option["synonyms"]]):
                raise Refused(_("“%(words)s” already means “%(value)s”.") % {"words": phrase, "value": option["value"]})
        chosen = next((option for option in options if option["value"] == value), None)
        if chosen is None:
            raise Refused(_("The form has changed. Choose again."))
        _add(chosen, "synonyms", phrase)

    return _change(form, author, edit, trial)


def add_trigger(form: LiveForm, words: str, author: str, trial: Trial | None = None) -> LiveForm:
    phrase = _phrase(form, words)
    return _change(form, author, lambda document: _add(document, "triggers", phrase), trial)


def add_faq(form: LiveForm, question: str, answer: str, author: str, trial: Trial | None = None) -> LiveForm:
    """With the answer of an FAQ that the form has, the question joins that one."""
    phrase, answer = _phrase(form, question), clean(answer)
    if not answer:
        raise Refused(_("Write the answer, or pick one that the form has."))

    def edit(document: Document) -> None:
        faqs = document.setdefault("faqs", [])
        if all(faq["answer"] != answer for faq in faqs):
            faqs.append({"questions": [], "answer": answer})
        _add(next(faq for faq in faqs if faq["answer"] == answer), "questions", phrase)

    return _change(form, author, edit, trial)


def remove_words(form: LiveForm, lesson: Lesson, author: str) -> LiveForm:
    """Takes a lesson's words out of the form, if they are still there. An FAQ goes with its last question."""

    def without(holder: dict[str, Any], name: str) -> None:
        holder[name] = [each for each in holder.get(name, []) if _key(each) != _key(lesson.words)]

    def edit(document: Document) -> None:
        if lesson.kind == Lesson.Kind.TRIGGER:
            without(document, "triggers")
        for faq in document.get("faqs", []) if lesson.kind == Lesson.Kind.FAQ else ():
            without(faq, "questions")
        document["faqs"] = [faq for faq in document.get("faqs", []) if faq["questions"]]
        for field in document["fields"]:
            for option in field.get("options", []) if field["key"] == lesson.field else ():
                without(option, "synonyms")

    return _change(form, author, edit)
