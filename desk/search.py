"""Finding tickets by words, typed as staff read them on the board or as a user would say them."""

import re

from django.db.models import Q, QuerySet, TextField, Value
from django.db.models.fields.json import KT
from django.db.models.functions import Concat
from django.utils import timezone

from conversations.models import TicketRecord
from slots.spec import FieldType, FormSpec
from slots.text import clean, fold
from slots.values import parse_value
from slots.vocabulary import State

LONGEST = 200
MOST_WORDS = 8
_GAP = re.compile(r"[\s，、;；。]+|,(?!\d{3}\b)")  # the comma of 20,000 is no gap


def words_in(search: str) -> list[str]:
    return [word for word in _GAP.split(clean(search[:LONGEST])) if word][:MOST_WORDS]


def matching(form: FormSpec, tickets: QuerySet[TicketRecord], search: str) -> QuerySet[TicketRecord]:
    """The tickets that hold every word of `search`."""
    words = words_in(search)
    if words:
        tickets = tickets.alias(
            lines=Concat("search", Value("\n"), output_field=TextField()), reason=KT("data__reason")
        )
    for word in words:
        # Only these states have a reason, and testing that first spares reading every other ticket's JSON.
        in_reason = Q(state__in=[State.HANDOFF, State.FAILED]) & (
            Q(reason__icontains=word) | Q(reason__icontains=fold(word))
        )
        found = Q(search__contains=fold(word)) | in_reason
        for value in _values_meant(form, word):
            found |= Q(lines__contains=f"\n{fold(value)}\n") | Q(lines__contains=f"\n{fold(value)} ")
        tickets = tickets.filter(found)
    return tickets


def _values_meant(form: FormSpec, word: str) -> set[str]:
    """How the form would store the word: 是 as yes, 5万 as 50000, 明天 as a date."""
    now = timezone.localtime()
    typed = (field for field in form.fields if field.type is not FieldType.TEXT)
    return {value for field in typed if (value := parse_value(field, word, now))}
