"""Changing where a table is. All tickets go to the new place, and the old one is left as it is."""

import tempfile
from functools import partial
from pathlib import Path

from django.core.exceptions import ValidationError
from django.utils import timezone
from django.utils.translation import gettext as _

from conversations.tables import google, places, sync
from conversations.tables.health import explain
from conversations.tables.models import EXCEL, Table
from conversations.tables.waking import wake
from sheets.backend import Cause, Trouble, TryAgain
from sheets.deadline import within
from sheets.excel import Workbook
from sheets.google import Tab, parse_address
from slots.catalog import LiveForm
from slots.models import Form
from slots.platform.database import after_commit, writing

LAST_READ_SECONDS = 45  # a large online table takes far longer to read than a turn would wait


class Unread(ValidationError):
    """The table that would be left may hold edits that no ticket has."""


def check_path(form: LiveForm, text: str) -> str:
    """The workbook's path for a file or folder as typed, or empty for the default. Raises ValidationError."""
    text = text.strip().strip('"')  # Windows's "Copy as path" adds the quotes
    if not text:
        return ""
    path = free_path(text, form.id, form.spec.slug)
    try:
        Workbook(path).read()
    except TryAgain:
        raise ValidationError(explain(Cause.LOCKED)) from None
    except Trouble as trouble:
        stranger = _("That workbook has rows of its own. To go on with it, use the Ledger tab. Else choose a new name.")
        raise ValidationError(stranger if trouble.cause is Cause.NO_HEADINGS else explain(trouble.cause)) from None
    return "" if path == places.default_path(form.spec.slug) else str(path)


def free_path(text: str, form_id: int | None, slug: str = "") -> Path:
    """A workbook that the server can save and no other form uses. Raises ValidationError."""
    try:
        path = Path(text).expanduser()
        if not path.is_absolute():
            raise ValidationError(_("Give the whole path, from the drive or the root folder on."))
        path = within(path, partial(_writable, path, slug))
    except Trouble as trouble:
        raise ValidationError(explain(trouble.cause)) from None
    except (OSError, RuntimeError, ValueError):
        raise ValidationError(_("The server cannot save files there. Check that the folder exists.")) from None
    tables = Table.objects.in_bulk()
    for other in Form.objects.exclude(pk=form_id or 0):
        if places.path_of(other.slug, tables.get(other.pk) or Table()) == path:
            raise ValidationError(_("The form “%s” already uses that workbook.") % other.title)
    return path


def _writable(typed: Path, slug: str) -> Path:
    path = (typed / f"{slug}.xlsx" if typed.is_dir() else typed).resolve()
    if path.suffix.lower() != ".xlsx":
        raise ValidationError(_("Name a folder that exists, or a file that ends in .xlsx."))
    tempfile.TemporaryFile(dir=path.parent).close()
    return path


def check_spreadsheet(form: LiveForm, text: str) -> tuple[str, int, str]:
    """The spreadsheet's id, the tab to use and the title, once Google has let us in. Raises ValidationError."""
    address = parse_address(text)
    if address is None:
        raise ValidationError(_("Open the spreadsheet in a browser, and paste the whole address from its address bar."))
    spreadsheet, wanted = address
    others = Table.objects.filter(spreadsheet=spreadsheet).exclude(pk=form.id).values_list("tab", flat=True)
    try:
        title, tab = Tab.choose(google.client_for(spreadsheet), wanted, [int(tab) for tab in others])
    except Trouble as trouble:
        raise ValidationError(explain(trouble.cause)) from None
    return spreadsheet, tab, title


def move(
    form: LiveForm,
    *,
    path: str = "",
    spreadsheet: str = "",
    tab: int | str = 0,
    kind: str = places.GOOGLE,
    must_read: bool = False,
) -> bool:
    """Takes a checked path, or a checked spreadsheet and tab of that `kind`. False if the table is there already.

    With `must_read`, raises Unread rather than leave an online table whose last edits cannot be read.
    """
    kind, new_tab = (kind, str(tab)) if spreadsheet else (EXCEL, "")
    old = places.load(form)
    if Table(pk=form.id, kind=kind, path=path, spreadsheet=spreadsheet, tab=new_tab).unmoved().exists():
        return False
    began = timezone.now()
    places.KINDS[old.kind].recheck(old)
    sync.read_edits(form, confirming=True, patience=LAST_READ_SECONDS if must_read else 0)
    old = places.load(form)
    if must_read and old.seen and places.freshness_of(old).remote and not (old.read_at and old.read_at >= began):
        words = _(
            "Nothing was moved: the present table could not be read, so staff's latest edits there would be lost. "
            "Mend that and try again, or tick the box to move without them."
        )
        raise Unread(f"{words} {explain(old.trouble)}".strip())
    point_at(form, Table(kind=kind, path=path, spreadsheet=spreadsheet, tab=new_tab))
    return True


def point_at(form: LiveForm, place: Table, **known: object) -> None:
    """The writer starts afresh at that place, with what is `known` of it. It joins the caller's transaction."""
    where = {"kind": place.kind, "path": place.path, "spreadsheet": place.spreadsheet, "tab": place.tab}
    afresh = {"seen": "", "coming": "", "twins": {}, "form_version": 0, "trouble": "", "trouble_since": None}
    with writing():
        Table.objects.filter(pk=form.id).update(**where, **afresh | known)
        after_commit(lambda: places.load(form))
        after_commit(lambda: try_now(form))


def archive_after(form: LiveForm, days: int | None) -> None:
    with writing():
        Table.objects.update_or_create(form_id=form.id, defaults={"archive_days": days})
    try_now(form)


def try_now(form: LiveForm) -> None:
    if table := Table.objects.filter(pk=form.id).first():
        places.KINDS[table.kind].recheck(table)
    with writing():
        Table.objects.filter(pk=form.id).update(retry_at=None, tidy_at=timezone.now())
    wake(form.id)
