"""The ledger that somebody has named, while they check its columns. Nothing is written to it until they are done."""

import secrets
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict, dataclass, replace
from pathlib import Path, PurePath

from django.http import HttpRequest
from django.utils.translation import gettext as _

from conversations.tables import places
from conversations.tables.ledger import sources, upload_stem
from conversations.tables.ledger.sources import Opened
from conversations.tables.models import Table
from slots.catalog import LiveForm
from slots.files.kept import MAX_BYTES
from slots.files.rows import refusal
from slots.platform.access import is_administrator
from slots.text import clean

_SESSION = "ledger"


@dataclass(frozen=True)
class Waiting:
    token: str
    form_id: int | None
    name: str  # of the file, without its ending
    kind: str
    path: str
    spreadsheet: str
    tab: str
    uploaded: bool

    @property
    def place(self) -> Table:
        """Checked again, since another form may have taken it meanwhile."""
        if self.spreadsheet:
            return sources.unused(Table(kind=self.kind, spreadsheet=self.spreadsheet, tab=self.tab), self.form_id)
        return Table(path=self.path) if self.uploaded else sources.on_server(self.path, self.form_id)


def begin(request: HttpRequest, form: LiveForm | None) -> Waiting:
    """From the first step's inputs. It replaces the one that this person named before. Raises FormError."""
    token, form_id, where = secrets.token_hex(16), form.id if form else None, clean(request.POST.get("where", ""))
    upload = request.FILES.get("file")
    if upload:
        content = sources.as_workbook(upload.name or "", upload.read(MAX_BYTES + 1))
        with sources.explained():
            place = Table(path=str(sources.save_new(sources.waiting_folder(), token, content)))
    elif not where or not is_administrator(request.user):
        raise refusal(_("Choose a file first."))
    else:
        place = sources.named(where, form_id)
    name = PurePath(upload.name or "" if upload else place.path).stem
    waiting = Waiting(token, form_id, name, place.kind, place.path, place.spreadsheet, place.tab, bool(upload))
    drop(request)
    request.session[_SESSION] = asdict(waiting)
    return waiting


def current(request: HttpRequest, form: LiveForm | None, token: str) -> Waiting:
    """Raises FormError if the page is not about the ledger that was named last."""
    stored = request.session.get(_SESSION)
    waiting = Waiting(**stored) if stored else None
    gone = waiting and waiting.uploaded and not Path(waiting.path).exists()
    if not waiting or gone or (waiting.token, waiting.form_id) != (token, form.id if form else None):
        raise refusal(_("That preview is out of date. Choose the file again."))
    return waiting


def drop(request: HttpRequest) -> None:
    if (stored := request.session.pop(_SESSION, None)) and stored["uploaded"]:
        Path(stored["path"]).unlink(missing_ok=True)


@contextmanager
def in_its_place(waiting: Waiting, opened: Opened, slug: str) -> Iterator[Opened]:
    """An upload is copied to the data folder, where it stays unless the block fails. Any other stays where it is."""
    if not waiting.uploaded:
        yield opened
        return
    with sources.explained():
        path = sources.save_new(places.default_path(slug).parent, upload_stem(slug), Path(waiting.path).read_bytes())
    try:
        backend = places.workbook_at(path)
        sheet = replace(opened.sheet, version=backend.version())
        yield replace(opened, place=Table(path=str(path)), backend=backend, sheet=sheet)
    except BaseException:
        path.unlink()
        raise
