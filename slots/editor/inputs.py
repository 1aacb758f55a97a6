"""The editor's inputs, as Django forms that hold lists of further forms.

Each row has an id, which prefixes its inputs. A list is one hidden input a row, holding that id, so the order on the
page is the order of the list. Conditions and derivations name rows, not keys or values: they can therefore pick a
field that is not saved yet, and they follow a field or an option that is renamed.
"""

import re
from collections.abc import Iterator
from typing import Any, ClassVar

from django import forms
from django.core.exceptions import TooManyFieldsSent
from django.utils.datastructures import MultiValueDict
from django.utils.translation import gettext_lazy as _

from slots.editor import phrases
from slots.spec import LISTED, NUMERIC, TEMPORAL, FieldType, Op
from slots.text import clean

MAX_ROWS = 2000  # in one list; far above what `slots.checks` lets a form have
_ROW_ID = re.compile(r"[a-z][a-z0-9_]{0,30}")

TYPE_NAMES = {
    FieldType.TEXT: _("Text"),
    FieldType.CHOICE: _("One option"),
    FieldType.MULTICHOICE: _("Several options"),
    FieldType.BOOLEAN: _("Yes or no"),
    FieldType.INTEGER: _("Whole number"),
    FieldType.NUMBER: _("Number"),
    FieldType.MONEY: _("Money"),
    FieldType.DATE: _("Date"),
    FieldType.TIME: _("Time of day"),
    FieldType.DATETIME: _("Date and time"),
    FieldType.PHONE: _("Phone number"),
    FieldType.EMAIL: _("Email address"),
}
OP_NAMES = {
    Op.EQ: _("is"),
    Op.NE: _("is not"),
    Op.IN: _("is one of"),
    Op.GT: _("is more than"),
    Op.GE: _("is at least"),
    Op.LT: _("is less than"),
    Op.LE: _("is at most"),
}
# The types that each setting is shown for.
FITS = {
    "options": LISTED,
    "words": frozenset({FieldType.BOOLEAN}),
    "unit": NUMERIC,
    "bounds": NUMERIC | TEMPORAL,
}


def _line(label: Any, help_text: Any = "", **attrs: Any) -> forms.CharField:
    return forms.CharField(label=label, help_text=help_text, required=False, widget=forms.TextInput(attrs))


def _lines(label: Any, help_text: Any = "", rows: int = 2) -> forms.CharField:
    return forms.CharField(label=label, help_text=help_text, required=False, widget=forms.Textarea({"rows": rows}))


def _one_of(label: Any, choices: dict[Any, Any], help_text: Any = "") -> forms.ChoiceField:
    return forms.ChoiceField(label=label, help_text=help_text, required=False, choices=list(choices.items()))


def _source(label: Any, nothing: Any) -> forms.CharField:
    """Picks another field. The page's script lists the fields, as they are at that moment."""
    return forms.CharField(label=label, required=False, widget=forms.Select({"data-source": ""}, [("", nothing)]))


def _picks() -> forms.Field:
    """The ids of picked options. It stands in for the input of the same name less `_picks`, where there are options."""
    return forms.Field(required=False, widget=forms.MultipleHiddenInput)


class Row(forms.Form):
    lists: ClassVar[dict[str, type["Row"]]] = {}

    def __init__(self, data: MultiValueDict[str, Any], row_id: str) -> None:
        super().__init__(data, prefix=row_id, label_suffix="")
        self.id = row_id
        self.rows: dict[str, list[Row]] = {}
        for name, kind in self.lists.items():
            ids = dict.fromkeys(filter(_ROW_ID.fullmatch, data.getlist(self.add_prefix(name))))
            if len(ids) > MAX_ROWS:
                raise TooManyFieldsSent(f"A list in the editor may have {MAX_ROWS} rows.")
            self.rows[name] = [kind(data, each) for each in ids]
        for name, field in self.fields.items():
            if "data-source" in field.widget.attrs and (picked := self.text(name)):
                field.widget.choices = [*field.widget.choices, (picked, "…")]

    def text(self, name: str) -> str:
        return clean(self[name].data or "")

    def phrases(self, name: str) -> list[str]:
        return phrases.split(self.text(name))

    def walk(self) -> Iterator["Row"]:
        yield self
        for rows in self.rows.values():
            for row in rows:
                yield from row.walk()

    def has_mistakes(self) -> bool:
        return any(row.errors for row in self.walk())


class OptionRow(Row):
    value = _line(_("Option"), placeholder=_("Option"))
    synonyms = _line(_("Other ways to say it"), placeholder=_("Other ways to say it, with commas between"))


class PairRow(Row):
    given = _line(_("When that answer is"))
    given_picks = _picks()
    result = _line(_("this field becomes"))
    result_picks = _picks()


class ConditionRow(Row):
    op = _one_of(_("Comparison"), OP_NAMES)
    value = _line(_("Compared with"))
    value_picks = _picks()


class FieldRow(ConditionRow):
    lists = {"options": OptionRow, "pairs": PairRow}

    key = forms.CharField(required=False, widget=forms.HiddenInput)
    label = _line(_("Field name"), _("Also the column's heading in the table."))
    type = _one_of(_("Kind of answer"), TYPE_NAMES)
    question = _lines(_("Question"), _("Ask one thing. Left empty, the bot words it from the name."), rows=1)
    optional = forms.BooleanField(label=_("Optional: ask once, and go on without an answer"), required=False)
    yes_words = _line(_("Phrases that mean yes"), _("Besides a plain yes or no. Put commas between them."))
    no_words = _line(_("Phrases that mean no"))
    unit = _line(_("Unit"), _("The word after the number, such as people."))
    min = _line(_("Lowest or earliest"))
    max = _line(_("Highest or latest"))
    aliases = _line(_("Other names for this field"), _("What users may call it. Put commas between them."))
    on = _source(_("Ask only when"), _("(always ask)"))
    source = _source(_("Never ask, but work it out from"), _("(ask the user)"))
    expires = _line(_("Ask again after this many days"), _("Left empty, an answer never expires."), inputmode="numeric")
    remember = forms.BooleanField(label=_("Offer a returning user their usual answer"), required=False)

    @property
    def kind(self) -> FieldType:
        return FieldType(self.text("type")) if self.text("type") in TYPE_NAMES else FieldType.TEXT


class RuleRow(ConditionRow):
    on = _source(_("Hand over when"), _("the user says a keyword"))
    keywords = _line(_("Keywords"), placeholder=_("Keywords, with commas between"))
    reason = _line(_("Reason that staff see"))


class FaqRow(Row):
    questions = _lines(_("What users ask"), _("One wording a line."))
    answer = _lines(_("What the bot answers"))


class AllowanceRow(Row):
    entry = forms.CharField(label=_("Denylist entry"), required=False, widget=forms.Select)
    reason = _line(_("Why this task needs it"))


class FormRow(Row):
    lists = {"fields": FieldRow, "rules": RuleRow, "faqs": FaqRow, "allow": AllowanceRow}

    title = _line(_("Title"), _("What users see at the top of the chat."))
    slug = _line(_("Short name"), _("Used in the link and the table's file name. It cannot be changed later."))
    language = _one_of(_("The bot's language"), {"zh": "中文", "en": "English"})
    triggers = _line(_("Phrases that start this task"), _("Such as “book a room”. Put commas between them."))
    action = _one_of(
        _("When the user has confirmed"),
        {"record": _("Keep the row in the table"), "webhook": _("Also send the ticket to another system (webhook)")},
    )
    url = _line(_("Webhook address"), _("Whoever runs the other system can tell you."), inputmode="url")
    secret = _line(
        _("Signing secret"), _("Copy it to the other system now: it is never shown again."), autocomplete="off"
    )
