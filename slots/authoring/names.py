"""What a form's author calls its settings and its types of field, in the language of the page."""

from django.utils.translation import gettext_lazy as _
from django.utils.translation import pgettext_lazy

from slots.spec import FieldType

SETTINGS = {
    "slug": _("short name"),
    "title": _("title"),
    "language": pgettext_lazy("form setting", "language"),
    "triggers": pgettext_lazy("form setting", "triggers"),
    "fields": pgettext_lazy("form setting", "fields"),
    "handoff": pgettext_lazy("form setting", "handoff rules"),
    "faqs": pgettext_lazy("form setting", "FAQs"),
    "label": pgettext_lazy("form setting", "label"),
    "type": pgettext_lazy("form setting", "type"),
    "question": pgettext_lazy("form setting", "question"),
    "aliases": pgettext_lazy("form setting", "aliases"),
    "unit": pgettext_lazy("form setting", "unit"),
    "min": pgettext_lazy("form setting", "minimum"),
    "max": pgettext_lazy("form setting", "maximum"),
    "options": pgettext_lazy("form setting", "options"),
    "synonyms": pgettext_lazy("form setting", "synonyms"),
    "required": pgettext_lazy("form setting", "required"),
    "ask_if": pgettext_lazy("form setting", "ask only if"),
    "derive": pgettext_lazy("form setting", "derived from"),
    "map": pgettext_lazy("form setting", "mapping"),
    "expires_after_days": pgettext_lazy("form setting", "expires after days"),
    "remember": pgettext_lazy("form setting", "remember"),
    "field": pgettext_lazy("form setting", "field"),
    "value": pgettext_lazy("form setting", "value"),
    "keywords": pgettext_lazy("form setting", "keywords"),
    "reason": pgettext_lazy("form setting", "reason"),
    "questions": pgettext_lazy("form setting", "questions"),
    "answer": pgettext_lazy("form setting", "answer"),
}

TYPES = {
    FieldType.TEXT: pgettext_lazy("field type", "text"),
    FieldType.CHOICE: pgettext_lazy("field type", "choice"),
    FieldType.MULTICHOICE: pgettext_lazy("field type", "multichoice"),
    FieldType.BOOLEAN: pgettext_lazy("field type", "yes/no"),
    FieldType.INTEGER: pgettext_lazy("field type", "integer"),
    FieldType.NUMBER: pgettext_lazy("field type", "number"),
    FieldType.MONEY: pgettext_lazy("field type", "money"),
    FieldType.DATE: pgettext_lazy("field type", "date"),
    FieldType.TIME: pgettext_lazy("field type", "time"),
    FieldType.DATETIME: pgettext_lazy("field type", "date and time"),
    FieldType.PHONE: pgettext_lazy("field type", "phone"),
    FieldType.EMAIL: pgettext_lazy("field type", "email"),
}
