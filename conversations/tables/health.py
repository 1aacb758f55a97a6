"""How a table is doing, in words for staff."""

import datetime as dt
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass

from django.db.models import Count, F, Min, QuerySet, Window
from django.db.models.functions import RowNumber
from django.utils.translation import gettext_lazy as _

from conversations.models import TicketRecord
from conversations.tables.models import Notice, Table
from conversations.tables.places import GOOGLE, KINDS
from sheets.backend import Cause
from sheets.row import REASON, STAGE, STATE
from slots.models import Form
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
    Cause.STALLED: _(
        "The workbook or its folder is not answering. Check the network drive and the computer that has it."
    ),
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
    Cause.NO_FEISHU: _("Slotsheet has no keys for Feishu. An administrator must connect Feishu under Chat apps."),
    Cause.FEISHU_KEYS: _("Feishu refused the app's keys. Paste its App ID and App Secret again under Chat apps."),
    Cause.FEISHU_SCOPE: _(
        "The Feishu app lacks a permission. In Feishu's developer console give it bitable:app, and for an address "
        "with /wiki/ also wiki:node:read. Then publish a new version of the app."
    ),
    Cause.FEISHU_NOT_SHARED: _(
        "The Feishu app may not edit this Bitable. In the Bitable choose ⋯, More, Add Applications, and give the app "
        "“Can manage”."
    ),
    Cause.FEISHU_HIDDEN: _(
        "The Bitable's advanced permissions hide its rows from the Feishu app. Nothing was taken as deleted. "
        "Give the app “Can manage” on the Bitable."
    ),
    Cause.FEISHU_NOT_FOUND: _("Feishu has no such Bitable or table. Check its address, and that it was not deleted."),
    Cause.FEISHU_FULL: _(
        "The table in the Bitable is full, so new tickets wait in Slotsheet. Archive finished tickets sooner, on the "
        "form's Table page, or choose a Feishu plan with more rows."
    ),
    Cause.FEISHU_MISFIT: _(
        "A column that the Bitable had before cannot hold what a ticket says, such as a name in a column of people "
        "or a word in a column of numbers. Change that column's type to Text, or give the field another column."
    ),
    Cause.FEISHU_BUSY: _("Feishu is busy with this Bitable. The table catches up by itself."),
    Cause.FEISHU_BUDGET: _(
        "This month's budget of calls to Feishu is spent, so Bitables are neither read nor written. No ticket is lost. "
        "They catch up on the 1st, or once an administrator raises the budget on a form's Table page."
    ),
    Cause.FEISHU_QUOTA: _(
        "Your company has used all the calls that its Feishu plan allows this month. No ticket is lost. The table "
        "catches up next month, or on a larger plan."
    ),
    Cause.FEISHU_UNREACHABLE: _("Feishu is not answering. If this lasts, check the server's network or proxy."),
    Cause.FEISHU_REFUSED: _(
        "Feishu refused the request. The table must be an ordinary one, not synced from another source, with room "
        "for the bot's columns."
    ),
    Cause.FAULT: _("Slotsheet met an error of its own. The server's log has the details."),
}
_SENTENCES = {
    Notice.Kind.NOT_ADOPTED: _("%(column)s: “%(text)s” was not adopted. %(detail)s"),
    Notice.Kind.CONFLICT: _("%(column)s: “%(text)s” from the table replaced a newer value, “%(detail)s”."),
    Notice.Kind.DOUBT: _(
        "%(column)s: a save of the table put “%(text)s” back in place of “%(detail)s”. That may have been a "
        "colleague's older copy, so “%(detail)s” was kept. Which is right?"
    ),
    Notice.Kind.DUPLICATE: _("This ticket has several rows, so edits to them are not read. Delete the extra rows."),
    Notice.Kind.BAD_REVISION: _("The revision cell was changed or is too old, so edits to this row were not read."),
}
# Why an edit was refused before it reached the ticket, which gives its own reasons.
_REFUSALS = {
    STATE: _("Write Handoff to take a ticket over, and then Done, Failed or Collecting."),
    REASON: _("A reason is read only together with a change of state to Handoff or Failed."),
    STAGE: _("The user has changed this ticket since that copy was opened. Open the table afresh, and check the row."),
}
_AMBIGUOUS_DAY = _("A spreadsheet turns 12.30 into 12.3, so the day is not certain. Type the date as 12-30 or 12-3.")


@dataclass(frozen=True)
class Problem:
    id: int  # for `dismiss`
    kind: Notice.Kind
    number: str  # the ticket's
    message: str
    at: dt.datetime
    key: str = ""  # of the field or fixed column, if it is about one cell
    column: str = ""  # that cell's heading
    kept: str = ""  # of a doubt: what the ticket holds. `dismiss` keeps it.
    other: str = ""  # of a doubt: what the saved copy had. `settle` takes it.


@dataclass(frozen=True)
class Health:
    location: str
    kind: str  # of back end
    behind: int  # rows
    since: dt.datetime | None  # None while nothing is behind and nothing is wrong
    cause: str  # why the table is not being written, and what to do. Empty while it is.
    archive_cause: str
    problems: tuple[Problem, ...]  # the newest first, at most `SHOWN`

    @property
    def online(self) -> bool:
        """Whether `location` is the address of a page, and not a path on the server."""
        return self.location.startswith("https://")

    @property
    def google(self) -> bool:
        return self.kind == GOOGLE


def health(form_id: int) -> Health:
    return healths([form_id])[form_id]


def healths(form_ids: Iterable[int]) -> dict[int, Health]:
    """By form, in the active language. It asks only the database, in at most five queries for any number of forms."""
    slugs = dict(Form.objects.filter(pk__in=form_ids).values_list("pk", "slug"))
    tables = Table.objects.defer("headings").in_bulk(slugs)
    behind = TicketRecord.objects.filter(form__in=slugs, behind=True).values_list("form")
    lags = {pk: (rows, since) for pk, rows, since in behind.annotate(Count("pk"), Min("updated_at"))}
    problems = _problems(Notice.objects.filter(ticket__form__in=slugs))
    found = {}
    for pk, slug in slugs.items():
        table, (rows, since) = tables.get(pk) or Table(), lags.get(pk, (0, None))
        found[pk] = Health(
            location=KINDS[table.kind].location(slug, table),
            kind=table.kind,
            behind=rows,
            since=table.trouble_since or since,
            cause=explain(table.trouble),
            archive_cause=explain(table.archive_trouble),
            problems=tuple(problems[pk]),
        )
    return found


def ticket_problems(record: TicketRecord) -> tuple[Problem, ...]:
    """Its refused cells and unsettled doubts, the newest first."""
    return tuple(_problems(Notice.objects.filter(ticket=record))[record.form_id])


def _problems(notices: QuerySet[Notice]) -> defaultdict[int, list[Problem]]:
    """By form."""
    place = Window(RowNumber(), partition_by="ticket__form", order_by="-pk")
    placed = notices.filter(dismissed=False).annotate(
        place=place, form_id=F("ticket__form"), number=F("ticket__number")
    )
    shown = list(placed.filter(place__lte=SHOWN))
    headings = dict(Table.objects.filter(pk__in={each.form_id for each in shown}).values_list("pk", "headings__0"))
    problems = defaultdict(list)
    for each in sorted(shown, key=lambda each: -each.pk):
        column = (headings.get(each.form_id) or {}).get(each.key, each.key)
        kind, message = Notice.Kind(each.kind), _message(each, column)
        problem = Problem(each.pk, kind, each.number, message, each.at, each.key, column, each.detail, each.text)
        problems[each.form_id].append(problem)
    return problems


def explain(cause: str) -> str:
    return str(EXPLANATIONS[Cause(cause)]) if cause else ""


def _message(notice: Notice, column: str) -> str:
    kind, detail = Notice.Kind(notice.kind), notice.detail
    if notice.key and kind in (Notice.Kind.DUPLICATE, Notice.Kind.BAD_REVISION):
        kind, detail = Notice.Kind.NOT_ADOPTED, str(_SENTENCES[kind])
    elif kind is Notice.Kind.NOT_ADOPTED and not detail:
        detail = str(_REFUSALS.get(notice.key, _AMBIGUOUS_DAY))
    return _SENTENCES[kind] % {"column": column, "text": notice.text, "detail": detail}


def dismiss(form_id: int, problem_id: int) -> None:
    with writing():
        Notice.objects.filter(pk=problem_id, ticket__form=form_id).update(dismissed=True)
