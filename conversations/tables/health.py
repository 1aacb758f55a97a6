"""How a table is doing, in words for staff."""

import datetime as dt
from dataclasses import dataclass

from django.db.models import Count, Min
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _

from conversations.models import TicketRecord
from conversations.tables.models import Notice, Table
from conversations.tables.places import location
from sheets.backend import Cause
from sheets.row import REASON, STATE, columns_of
from slots import catalog
from slots.platform.database import writing

SHOWN = 100
EXPLANATIONS = {
    Cause.LOCKED: _("The workbook is open in Excel or WPS, or is read-only. The table catches up once it is closed."),
    Cause.UNREADABLE: _(
        "The workbook cannot be read: it may be half saved, damaged or locked with a password. "
        "Save it again as a plain .xlsx, or move it away and a new one is made."
    ),
    Cause.NO_HEADINGS: _("The row of headings was not found. Put back the heading of the ticket number's column."),
    Cause.TOO_LARGE: _("The table is too large. Delete any stray cells far below or to the right, or archive sooner."),
    Cause.NO_FOLDER: _("The workbook's folder cannot be reached. Check that it exists and its drive is connected."),
    Cause.DISK: _("The workbook cannot be saved. Check that its disk has room and is connected."),
    Cause.NO_KEY: _("There is no Google key. An administrator must upload a service account's key."),
    Cause.BAD_KEY: _("Google refused the key. Check this computer's clock, or upload a new key."),
    Cause.API_OFF: _("The Google Sheets API is off. Enable it for the key's project in the Google Cloud console."),
    Cause.NOT_SHARED: _("The service account may not edit the spreadsheet. Share it with that address as an editor."),
    Cause.NOT_FOUND: _("Google has no such spreadsheet. Check its address, and that it was not deleted."),
    Cause.QUOTA: _("Google's limit of requests a minute is used up. The table catches up by itself."),
    Cause.UNREACHABLE: _("Google is not answering. If this lasts, check the server's network or proxy."),
    Cause.REFUSED: _(
        "Google refused the request. The file must be a Google spreadsheet, not an uploaded Excel file, "
        "with no protected cells in the bot's columns."
    ),
    Cause.FAULT: _("Slotsheet met an error of its own. The server's log has the details."),
}
_SENTENCES = {
    Notice.Kind.NOT_ADOPTED: _("%(column)s: “%(text)s” was not adopted. %(detail)s"),
    Notice.Kind.CONFLICT: _("%(column)s: “%(text)s” from the table replaced a newer value, “%(detail)s”."),
    Notice.Kind.DOUBT: _(
        "%(column)s: a saved copy had “%(text)s” again, and “%(detail)s” was kept. If you meant to go back, "
        "open the table afresh and type it again."
    ),
    Notice.Kind.DUPLICATE: _("This ticket has several rows, so edits to them are not read. Delete the extra rows."),
    Notice.Kind.BAD_REVISION: _("The revision cell was changed or is too old, so edits to this row were not read."),
}


@dataclass(frozen=True)
class Problem:
    id: int  # for `dismiss`
    kind: Notice.Kind
    number: str  # the ticket's
    message: str
    at: dt.datetime


@dataclass(frozen=True)
class Health:
    location: str
    google: bool
    behind: int  # rows
    since: dt.datetime | None  # None while nothing is behind and nothing is wrong
    cause: str  # why the table is not being written, and what to do. Empty while it is.
    archive_cause: str
    problems: tuple[Problem, ...]  # the newest first, at most `SHOWN`


def health(form_id: int) -> Health:
    """In the active language. It asks only the database."""
    form = catalog.required(form_id)
    table = Table.objects.filter(pk=form_id).first() or Table()
    lag = TicketRecord.objects.filter(form=form_id, behind=True).aggregate(rows=Count("pk"), since=Min("updated_at"))
    headings = {key: column.heading for key, column in columns_of(form.spec).items()}
    notices = Notice.objects.filter(ticket__form=form_id, dismissed=False).select_related("ticket")
    return Health(
        location=location(form),
        google=bool(table.spreadsheet),
        behind=lag["rows"],
        since=table.trouble_since or lag["since"],
        cause=explain(table.trouble),
        archive_cause=explain(table.archive_trouble),
        problems=tuple(
            Problem(each.pk, Notice.Kind(each.kind), each.ticket.number, _message(each, headings), each.at)
            for each in notices.order_by("-pk")[:SHOWN]
        ),
    )


def explain(cause: str) -> str:
    return str(EXPLANATIONS[Cause(cause)]) if cause else ""


def _message(notice: Notice, headings: dict[str, str]) -> str:
    kind, detail = Notice.Kind(notice.kind), notice.detail
    if notice.key and kind in (Notice.Kind.DUPLICATE, Notice.Kind.BAD_REVISION):
        kind, detail = Notice.Kind.NOT_ADOPTED, str(_SENTENCES[kind])
    elif kind is Notice.Kind.NOT_ADOPTED and not detail and notice.key == STATE:
        detail = gettext("Write Handoff to take a ticket over, and then Done, Failed or Collecting.")
    elif kind is Notice.Kind.NOT_ADOPTED and notice.key == REASON:
        detail = gettext("A reason is read only together with a change of state to Handoff or Failed.")
    return _SENTENCES[kind] % {"column": headings.get(notice.key, notice.key), "text": notice.text, "detail": detail}


def dismiss(form_id: int, problem_id: int) -> None:
    with writing():
        Notice.objects.filter(pk=problem_id, ticket__form=form_id).update(dismissed=True)
