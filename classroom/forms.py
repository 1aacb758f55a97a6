"""The classroom's HTML inputs."""

import datetime as dt
from collections.abc import Mapping
from typing import Any

from django import forms
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _

from classroom import material, quiz
from classroom.frozen import value_of
from classroom.gradebook import weighable
from classroom.grading.effort import says_enough
from classroom.grading.predictions import SHORTEST_EXPLANATION, asked_fields
from classroom.models import Assignment, Course, Question, Student
from slots.privacy import store
from slots.spec import NO, YES, FieldSpec, FieldType, FormSpec, Language
from slots.text import MAX_MESSAGE, clean
from slots.values import parse_value
from slots.vocabulary import STATE_NAMES

MOST_OPTIONS = 8
MOST_WEIGHT = 100


class Text(forms.CharField):
    """A line or, with `rows`, a box. It holds nothing that would ruin a workbook."""

    def __init__(self, label: Any, most: int = 100, rows: int = 0, **options: Any) -> None:
        widget = forms.Textarea({"rows": rows}) if rows else forms.TextInput({"autocomplete": "off"})
        super().__init__(label=label, label_suffix="", max_length=most, widget=widget, **options)
        if rows:  # a browser would cut a pasted text to this length without a word
            del self.widget.attrs["maxlength"]

    def to_python(self, value: Any) -> str:
        return clean(super().to_python(value) or "")


class Lines(Text):
    """A box with one item a line."""

    def __init__(self, label: Any, count: int, longest: int, rows: int = 8, **options: Any) -> None:
        super().__init__(label, count * (longest + 2), rows, **options)
        self.count, self.longest = count, longest

    def clean(self, value: Any) -> list[str]:
        lines = [line.strip() for line in super().clean(value).split("\n") if line.strip()]
        if len(lines) > self.count or any(len(line) > self.longest for line in lines):
            message = gettext("At most %(count)d lines, of %(longest)d characters each.")
            raise forms.ValidationError(message % {"count": self.count, "longest": self.longest})
        return lines


class CourseForm(forms.ModelForm):
    name = Text(_("Name of the class"))

    class Meta:
        model = Course
        fields = ["name"]


class AssignmentForm(forms.ModelForm):
    title = Text(_("Title of the assignment"))
    due_at = forms.DateTimeField(
        label=_("Due"), label_suffix="", widget=forms.DateTimeInput({"type": "datetime-local"}, "%Y-%m-%dT%H:%M")
    )
    instructions = Text(_("Note to the students (optional)"), MAX_MESSAGE, 2, required=False)

    class Meta:
        model = Assignment
        fields = ["title", "due_at", "instructions"]


class WeightsForm(forms.Form):
    def __init__(self, assignment: Assignment, data: Any = None) -> None:
        super().__init__(data, initial=assignment.weights, label_suffix="")
        for name, title in weighable().items():
            self.fields[name] = forms.FloatField(label=title, min_value=0, max_value=MOST_WEIGHT, required=False)

    def weights(self) -> dict[str, float]:
        return {name: weight for name, weight in self.cleaned_data.items() if weight}


class StudentForm(forms.ModelForm):
    name = Text(_("Your name"))
    number = Text(_("Student number, if you have one"), 40, required=False)

    class Meta:
        model = Student
        fields = ["name", "number"]


class ListedStudentForm(StudentForm):
    """The same, as the teacher corrects it."""

    name = Text(_("Student"))
    number = Text(_("Student number"), 40, required=False)


class PredictionForm(forms.Form):
    """The row and the state that a student expects. It starts from the row as it is."""

    def __init__(self, form: FormSpec, values: Mapping[str, str], now: dt.datetime, data: Any = None) -> None:
        super().__init__(data, label_suffix="")
        self.spec, self.held, self.now = form, values, now
        for field in asked_fields(form):
            self.fields[f"cell-{field.key}"] = self._input(field)
        states = [("", _("Choose…")), *STATE_NAMES[form.language].items()]
        self.fields["state"] = forms.ChoiceField(label=_("State"), choices=states)

    def _input(self, field: FieldSpec) -> forms.Field:
        common: dict[str, Any] = {"required": False, "initial": self.held.get(field.key)}
        offered: dict[str, list[str]] = {
            FieldType.BOOLEAN: [YES, NO],
            FieldType.CHOICE: [each.value for each in field.options],
        }
        if not (values := offered.get(field.type)):
            return Text(field.label, MAX_MESSAGE, **common)
        choices = [("", "—"), *((value, value_of(self.spec, field.key, value)) for value in values)]
        return forms.ChoiceField(label=field.label, choices=choices, **common)

    def clean(self) -> dict[str, Any]:
        self.values: dict[str, str] = {}
        for field in asked_fields(self.spec):
            name = f"cell-{field.key}"
            if not (text := self.cleaned_data.get(name)):
                continue
            exact = text == self.held.get(field.key) or isinstance(self.fields[name], forms.ChoiceField)
            if value := text if exact else parse_value(field, store.current().redact(text).text, self.now):
                self.values[field.key] = value
            else:
                self.add_error(name, gettext("This cell cannot hold that. Write the value alone, or leave it empty."))
        return self.cleaned_data


class ExplanationForm(forms.Form):
    why = Text(_("Why was it different?"), 1000, 2)

    def clean_why(self) -> str:
        if not says_enough(self.cleaned_data["why"], SHORTEST_EXPLANATION):
            message = gettext("Not saved: write a sentence of at least %d words.")
            raise forms.ValidationError(message % SHORTEST_EXPLANATION)
        return store.current().redact(self.cleaned_data["why"]).text


class LabAnswerForm(forms.Form):
    seen = Text(_("Your answer"), 1000, 2, required=False)


class NotesForm(forms.Form):
    """What the student writes. It speaks of a real person, so it passes the denylist as a message does."""

    stuck = Text(_("Where did they get stuck?"), MAX_MESSAGE, 2, required=False)
    fixed = Text(_("What did you then fix?"), MAX_MESSAGE, 2, required=False)
    essay = Text(_("Your answer"), MAX_MESSAGE, 6, required=False)

    def kept(self) -> dict[str, str]:
        """The texts that were sent, as they may be stored."""
        return {
            name: store.current().redact(text).text for name, text in self.cleaned_data.items() if name in self.data
        }


class CommentForm(forms.Form):
    comment = Text(_("Comment"), MAX_MESSAGE, 3, required=False)


class ReadingForm(forms.Form):
    text = Text(
        _("The reading"),
        20_000,
        24,
        required=False,
        help_text=_(
            "A line that begins with # is a heading, and [ticket] is the picture. Empty the box to "
            "get the original back. Each language has its own text."
        ),
    )


class QuestionForm(forms.Form):
    """A question in both languages, of which one may be left empty."""

    def __init__(self, question: Question, data: Any = None) -> None:
        super().__init__(data, label_suffix="")
        self.question = question
        self.moves: dict[int, int] = {}
        for language, name in zip(material.LANGUAGES, ("中文", "English"), strict=True):
            parts = {
                "text": Text(_("Quiz question"), 1000, 2, required=False),
                "options": Lines(_("Options, one a line"), MOST_OPTIONS, 300, 4, required=False),
                "why": Text(_("Explanation"), 2000, 2, required=False),
            }
            for part, field in parts.items():
                held = question.wordings.get(language, {}).get(part, "")
                field.label = f"{name} · {field.label}"
                field.initial = "\n".join(held) if part == "options" else held
                self.fields[f"{language}_{part}"] = field
        self.fields["answer"] = forms.IntegerField(
            label=_("Number of the right option"), min_value=1, initial=question.answer + 1
        )
        topics = list(material.load("quiz")["topics"].items())
        self.fields["topic"] = forms.ChoiceField(label=_("Topic"), choices=topics, initial=question.topic)
        if question.pk:
            self.fields["anew"] = forms.BooleanField(label=_("Let the class answer it again"), required=False)

    def clean(self) -> dict[str, Any]:
        data = self.cleaned_data
        if self.errors:
            return data
        written = {
            each: {part: data[f"{each}_{part}"] for part in ("text", "options", "why")} for each in material.LANGUAGES
        }
        wordings = {language: parts for language, parts in written.items() if any(parts.values())}
        counts = {len(parts["options"]) if parts["text"] else 0 for parts in wordings.values()}
        if len(counts) != 1 or min(counts) < 2:
            raise forms.ValidationError(
                gettext(
                    "Write a question with two or more options. If you use both languages, give each as many options."
                )
            )
        if data["answer"] > min(counts):
            raise forms.ValidationError({"answer": gettext("There is no option with this number.")})
        answer = data["answer"] - 1
        if self.question.pk:
            self.moves = self._moves(wordings, anew=data["anew"])
            if answer == self.question.answer:  # left as it was, so it follows its option
                answer = self.moves.get(answer, answer)
        self.question.wordings, self.question.answer, self.question.topic = wordings, answer, data["topic"]
        return data

    def _moves(self, wordings: Mapping[Language, Any], *, anew: bool) -> dict[int, int]:
        """Where each option has gone, so that the answers given can go with it."""
        old = self.question.wordings
        pairs = [(old[each], wordings[each]) for each in wordings if each in old]
        pairs = pairs or [(next(iter(old.values())), next(iter(wordings.values())))]
        moves, *others = (quiz.moves(before["options"], after["options"]) for before, after in pairs)
        if anew:
            return moves
        if any(other != moves for other in others):
            raise forms.ValidationError(
                gettext(
                    "The options have moved differently in the two languages. Put them in the same order, or tick "
                    "“Let the class answer it again”."
                )
            )
        if self.question.choices.exclude(option__in=moves).exists():
            raise forms.ValidationError(
                gettext("Students chose an option that you removed. Keep it, or tick “Let the class answer it again”.")
            )
        return moves
