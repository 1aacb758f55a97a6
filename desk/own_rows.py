"""What is staff's own in a form's table, for the board: their rows, and their columns. All of it is read-only."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from django.core.paginator import Page, Paginator
from django.db.models import QuerySet

from conversations.tables.ledger.models import OwnColumns, OwnRow
from desk import search
from desk.board import PAGE
from desk.filters import Filter, Show
from sheets.row import STAGE, SUBMITTED, TICKET, USER, columns_of
from slots.catalog import LiveForm
from slots.text import fold


@dataclass(frozen=True)
class Listing:
    page: Page
    headings: list[str]
    rows: list[tuple[int, list[str]]]  # each with its number in the sheet
    unread: Sequence[int]


@dataclass(frozen=True)
class Own:
    form: LiveForm
    headings: Sequence[str]  # of their columns
    changes: int  # grows whenever anything here does
    unread: Sequence[int]  # their rows that may not count toward the limits
    passed: int  # their row of totals, if new rows go under it

    @classmethod
    def of(cls, form: LiveForm) -> "Own":
        found = OwnColumns.objects.filter(pk=form.id).values_list("headings", "changes", "unread", "passed").first()
        headings, changes, unread, passed = found or ([], 0, [], 0)
        return cls(form, headings, changes, unread if form.spec.limits else [], passed)

    def cells(self, ticket_ids: Iterable[int]) -> dict[int, list[str]]:
        """Their cells in these tickets' rows."""
        ids = list(ticket_ids)
        found = dict(OwnRow.objects.filter(ticket__in=ids).values_list("ticket", "cells")) if self.headings else {}
        return {pk: [found.get(pk, {}).get(heading, "") for heading in self.headings] for pk in ids}

    def listing(self, wanted: Filter, page_number: str | None) -> Listing | None:
        """A page of their rows, the last in the table first. None if none fits the filter."""
        if not self.changes:
            return None
        page = Paginator(self._fitting(wanted).defer("search").order_by("-line"), PAGE).get_page(page_number)
        rows, columns = list(page), columns_of(self.form.spec)
        keys = [key for key in (TICKET, USER, STAGE, *self.form.spec.by_key, SUBMITTED) if key in columns]
        keys = [key for key in keys if columns[key].field or any(key in row.values for row in rows)]
        texts = [
            (
                row.line,
                [*(row.values.get(key, "") for key in keys), *(row.cells.get(each, "") for each in self.headings)],
            )
            for row in rows
        ]
        headings = [*(columns[key].heading for key in keys), *self.headings]
        return Listing(page, headings, texts, self.unread) if rows else None

    def _fitting(self, wanted: Filter) -> QuerySet[OwnRow]:
        """They have no state, and no day on which they were opened or changed."""
        rows = OwnRow.objects.filter(form=self.form.id, ticket=None)
        if wanted.state or wanted.days or wanted.dated or wanted.show is Show.UNFINISHED or wanted.stage == "":
            return rows.none()
        for word in search.words_in(wanted.words):
            rows = rows.filter(search__contains=fold(word))
        return rows.filter(**{f"values__{STAGE}": wanted.stage}) if wanted.stage else rows
