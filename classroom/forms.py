"""The classroom's HTML inputs."""

from typing import Any

from django import forms
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _

from classroom import material
from classroom.models import Assignment, Course, Question, Student
from slots.privacy import store
from slots.text import MAX_MESSAGE, clean

MOST_OPTIONS = 8


class Text(forms.CharField):
    """A line or, with `rows`, a box. It holds nothing that would ruin a workbook."""

    def __init__(self, label: Any, most: int = 100, rows: int = 0, **options: Any) -> None:
        widget = forms.Textarea({"rows": rows}) if rows else forms.TextInput({"autocomplete": "off"})
        super().__init__(label=label, label_suffix="", max_length=most, widget=widget, **options)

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


class StudentForm(forms.ModelForm):
    name = Text(_("Your name"))
    number = Text(_("Student number, if you have one"), 40, required=False)

    class Meta:
        model = Student
        fields = ["name", "number"]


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
        self.question.wordings, self.question.answer, self.question.topic = wordings, data["answer"] - 1, data["topic"]
        return data
