"""Reading a table that somebody else changed: their edits become the tickets', and rows that are out are marked."""

from collections.abc import Iterator, Mapping
from functools import partial

from django.db.models import F
from django.utils import timezone
from django.utils.translation import gettext

from conversations import tickets
from conversations.engine import Actor, EventKind
from conversations.engine.commands import Fail, Finish, HandBack, HandOver, SetStage, Submit
from conversations.limits import booking
from conversations.models import JournalEntry, TicketRecord
from conversations.tables.cache import cache_of
from conversations.tables.ledger import own, walk_ins
from conversations.tables.ledger.models import Ledger
from conversations.tables.models import KeptRevision, Notice, Table, Tombstone
from conversations.tables.rows import batches, rows_of
from sheets import merge
from sheets.backend import Backend, TryAgain
from sheets.grid import Grid
from sheets.ledger import columns_in
from sheets.merge import Edit
from sheets.row import (
    REASON,
    REVISION,
    STAGE,
    STATE,
    Column,
    Row,
    columns_of,
    revision_in,
    stamped_revision,
    state_named,
)
from slots import catalog
from slots.catalog import LiveForm
from slots.platform.database import writing
from slots.privacy import store
from slots.text import MAX_MESSAGE
from slots.vocabulary import State
from understanding.changes import Change, Clear, Invalid, Set

ORIGIN = tickets.Origin(Actor.STAFF, "table")
_ROWS_A_TRANSACTION = 25  # turns wait for each one
_WALK_INS_A_READ = 100  # and for the whole read. Any more are taken by the writer's next round.


def look(form: LiveForm, table: Table, backend: Backend) -> Grid | None:
    """The table as it is now, with its edits adopted. The caller holds `TableCache.reading`."""
    cache, match = cache_of(form.id), Ledger.match_of(form.id)
    columns, grid = columns_in(form.spec, match), cache.grid
    if grid is None or grid.sheet.version != backend.version() or (grid.wanted, grid.match) != (columns, match):
        cache.grid = grid = None  # a large one is worth freeing before the next is read
        sheet = backend.read(table.tab)
        if sheet is None:
            return None
        grid = Grid(sheet, columns, table.headings, table.twins, match=match)
    changed, walked_in = grid.sheet.version != table.seen, _take_walk_ins(form, table, grid)
    if form.spec.limits and (changed or walked_in or booking.wants_rows(form)):
        known = {*TicketRecord.objects.filter(form=form.id).values_list("number", flat=True), *forgotten(form)}
        own.hold_places(form, grid, known)
    if changed:
        _adopt(form, table, grid)
    cache.grid, cache.known = grid, frozenset({grid.sheet.version})
    return grid


def _take_walk_ins(form: LiveForm, table: Table, grid: Grid) -> bool:
    """Submits a ticket for each row that staff marked New, and says whether there was any such row."""
    if not walk_ins.marked(grid):
        return False
    cache = cache_of(form.id)
    cache.grid = cache.mirrored = None  # the grid's claims are void if a transaction fails
    for _ in range(_WALK_INS_A_READ // _ROWS_A_TRANSACTION):
        with writing():
            lock_if_current(table)
            walk_ins.recognise(form, grid)
            ids = walk_ins.open_tickets(form, grid, walk_ins.marked(grid)[:_ROWS_A_TRANSACTION], ORIGIN)
            for ticket_id, row in list(rows_of(form, TicketRecord.objects.filter(pk__in=ids))):
                _read_row(form, grid, merge.Save(), ticket_id, row, Submit())
        cache.adoptions += len(ids)
        if not walk_ins.marked(grid):
            break
    return True


def lock_if_current(table: Table) -> None:
    """Locks the table's record for this transaction.

    Raises TryAgain if what the caller read is out of date: the table was moved, or a newer version was adopted.
    """
    if not table.unmoved().select_for_update().filter(seen=table.seen).values_list("pk"):
        raise TryAgain


def untouched(grid: Grid, index: int) -> int:
    """The revision of a row that is as we wrote it, else 0."""
    return stamped_revision(grid.number(index), grid.stamp(index), grid.texts(index))


def _shown_revisions(form: LiveForm, grid: Grid) -> list[int]:
    """`untouched` for every row. A row that has not changed since the last read keeps its answer."""
    cache, layout = cache_of(form.id), hash((form.version, *grid.places.items()))
    names = {at: hash((layout, repr(line))) for at, line in enumerate(grid.sheet.lines) if grid.cell(at, REVISION)}
    known = cache.untouched
    cache.untouched = {name: known.get(name) or untouched(grid, index) for index, name in names.items()}
    return [cache.untouched[names[at]] if at in names else 0 for at in range(len(grid.sheet.lines))]


def _adopt(form: LiveForm, table: Table, grid: Grid) -> None:
    stored = TicketRecord.objects.filter(form=form.id)
    edited: dict[int, set[str]] = {}
    for record in KeptRevision.objects.filter(seen__isnull=False, ticket__form=form.id).only("ticket", "stamp"):
        if table.seen:  # a place that the table has moved back to lacks the edits made since, and undoes none
            edited.setdefault(record.ticket_id, set()).add(record.stamp)
    revisions = _shown_revisions(form, grid)
    suspects, stale, strangers = {}, [], set(grid.rows)
    for ticket_id, number, revision, archived in stored.values_list("id", "number", "revision", "archived__volume"):
        strangers.discard(number)
        indexes = grid.rows.get(number, [])
        shown = revisions[indexes[0]] if len(indexes) == 1 else 0
        if indexes and (not shown or grid.stamp(indexes[0]) in edited.get(ticket_id, ())):
            suspects[ticket_id] = indexes
        elif shown != revision and (indexes or archived is None):
            stale.append(ticket_id)
    edited_rows = _with_kept(grid, suspects)
    save = merge.survey(grid.columns, edited_rows, grid.sheet.author, timezone.localtime(), partial(_screened, form))
    for batch in batches(list(suspects), _ROWS_A_TRANSACTION):
        adopted = 0
        with writing():
            lock_if_current(table)
            list(stored.select_for_update().filter(pk__in=batch).values_list("pk"))
            for ticket_id, row in list(rows_of(form, stored.filter(pk__in=batch))):
                adopted += _read_row(form, grid, save, ticket_id, row)
                if grid.plan([row], homes(grid, [row])).cells.keys() - {grid.top}:
                    stale.append(ticket_id)
        cache_of(form.id).adoptions += adopted
    returned = bool(strangers) and not strangers.isdisjoint(forgotten(form))
    with writing():
        lock_if_current(table)
        for batch in batches(stale):
            stored.filter(pk__in=batch, behind=False).update(behind=True)
        # Version 0 makes the writer treat the form as changed, and so restore a deleted or outdated heading.
        version = 0 if grid.plan([]) else F("form_version")
        Table.objects.filter(pk=table.pk).update(
            seen=grid.sheet.version,
            coming="",
            twins=grid.twins,
            scrubs=F("scrubs") + int(returned),
            form_version=version,
        )
    table.refresh_from_db(fields=["scrubs", "form_version"])
    table.seen = grid.sheet.version


def forgotten(form: LiveForm) -> set[str]:
    """The numbers of forgotten tickets, except any that a new ticket happens to have."""
    reused = TicketRecord.objects.filter(form=form.id).values("number")
    stones = Tombstone.objects.filter(form=form.id, key="").exclude(number__in=reused)
    return set(stones.values_list("number", flat=True))


def homes(grid: Grid, rows: list[Row]) -> dict[str, int]:
    """For each ticket whose row was copied, the copy to write in: an untouched one, so that staff's edits stay."""
    doubled = (row.number for row in rows if len(grid.rows.get(row.number, ())) > 1)
    return {number: max(grid.rows[number], key=lambda index: untouched(grid, index)) for number in doubled}


def _with_kept(grid: Grid, rows: Mapping[int, list[int]]) -> Iterator[tuple[dict[str, str], merge.Kept]]:
    """The cells of these tickets' rows, each with the revision that it was written at."""
    by_stamp = {grid.stamp(indexes[0]): (pk, indexes[0]) for pk, indexes in rows.items() if len(indexes) == 1}
    for batch in batches(list(by_stamp), 400):
        for record in KeptRevision.objects.filter(ticket__in=[by_stamp[mark][0] for mark in batch], stamp__in=batch):
            yield grid.texts(by_stamp[record.stamp][1]), record.kept


def _screened(form: LiveForm, text: str) -> str:
    return store.current().redact(text[: MAX_MESSAGE + 1], form.spec).text


def _read_row(form: LiveForm, grid: Grid, save: merge.Save, ticket_id: int, row: Row, *then: Change) -> bool:
    screen = partial(_screened, form)
    indexes = grid.rows[row.number]
    index = homes(grid, [row]).get(row.number, indexes[0])
    cells, mark = grid.texts(index), grid.stamp(index)
    record = KeptRevision.objects.filter(ticket=ticket_id, stamp=mark[:20]).first()
    if len(indexes) > 1 or (record is None and not untouched(grid, index)):
        kind = Notice.Kind.DUPLICATE if len(indexes) > 1 else Notice.Kind.BAD_REVISION
        if len(indexes) > 1 or REVISION in grid.places:
            _tell(ticket_id, kind)
        # These cells are about to be overwritten, and may have been edits.
        for key, text in cells.items() if not untouched(grid, index) else ():
            if text and not merge.same(grid.columns[key], text, row.texts.get(key, ""), timezone.localtime()):
                _tell(ticket_id, kind, key=key, text=screen(text))
        return False
    if record is None:
        return False
    merged = merge.merge(grid.columns, cells, record.kept, row.texts, timezone.localtime(), screen, save)
    record.keep(merged.kept)
    for doubt in merged.doubts:
        _tell(ticket_id, Notice.Kind.DOUBT, mark, doubt.key, doubt.text, row.texts.get(doubt.key, ""))
    if merged.edits or then:
        _apply(grid.columns, ticket_id, row, mark, {edit.key: edit for edit in merged.edits}, *then)
    return bool(merged.edits)


def _apply(
    columns: Mapping[str, Column], ticket_id: int, row: Row, mark: str, edits: Mapping[str, Edit], *then: Change
) -> None:
    wanted = {key: edit for key, edit in edits.items() if edit.text != row.texts.get(key, "")}
    unclear = {key for key, edit in wanted.items() if merge.is_ambiguous_day(columns[key], edit.text)}
    changes = {key: change for key in wanted if key not in unclear and (change := _change(wanted, key))}
    # Nothing is approved unseen: this copy may show three days of leave, where the user has since asked for twelve.
    amendments = JournalEntry.objects.filter(ticket=ticket_id, kind=EventKind.AMENDED, revision__gt=revision_in(mark))
    if STAGE in changes and amendments.exists():
        del changes[STAGE]
    if isinstance(changes.get(STATE), HandOver | Fail):
        wanted.pop(REASON, None)
    refused = dict.fromkeys(wanted.keys() - changes.keys(), "")
    for change, cause in (
        tickets.apply(ticket_id, [*changes.values(), *then], ORIGIN).rejected if changes or then else ()
    ):
        refused[STAGE if isinstance(change, SetStage) else getattr(change, "field", STATE)] = cause
    for key, edit in wanted.items():
        if key in refused:
            _tell(ticket_id, Notice.Kind.NOT_ADOPTED, mark, key, edit.text, refused[key])
            continue
        if edit.text:  # staff have put right what was refused before
            Notice.objects.filter(ticket=ticket_id, kind=Notice.Kind.NOT_ADOPTED, key=key).update(dismissed=True)
        if edit.replaced is not None:
            _tell(ticket_id, Notice.Kind.CONFLICT, mark, key, edit.text, edit.replaced)
    # Even where nothing was taken the row gets a new stamp, or typing the same thing again would go unnoticed.
    TicketRecord.objects.filter(pk=ticket_id, revision=row.revision).update(revision=row.revision + 1, behind=True)


def _change(edits: Mapping[str, Edit], key: str) -> Change | None:
    edit = edits[key]
    if key == STATE:
        reason = edits[REASON].text if REASON in edits else ""
        commands: dict[State | None, Change] = {
            State.HANDOFF: HandOver(reason),
            State.COLLECTING: HandBack(),
            State.DONE: Finish(),
            State.FAILED: Fail(reason),
        }
        return commands.get(state_named(edit.text))
    if key == STAGE:
        return SetStage(edit.text)
    if key == REASON:
        return None
    if not edit.text:
        return Clear(key)
    return Invalid(key, words=edit.text) if edit.value is None else Set(key, edit.value, words=edit.text)


def lapse_doubts(form: LiveForm, rows: Mapping[int, Row]) -> None:
    """A doubt is about one value. It is settled once anybody gives that field another."""
    doubts = Notice.objects.filter(ticket__form=form.id, kind=Notice.Kind.DOUBT, dismissed=False)
    found = doubts.values_list("pk", "ticket", "key", "detail") if rows else ()
    if lapsed := [pk for pk, ticket, key, kept in found if ticket in rows and rows[ticket].texts.get(key, "") != kept]:
        with writing():
            doubts.filter(pk__in=lapsed).update(dismissed=True)


def settle(form_id: int, problem_id: int, author: str) -> str:
    """Settles a doubt in favour of the value that the saved copy had. Gives the reason if the ticket refuses it."""
    form = catalog.required(form_id)
    doubts = Notice.objects.filter(pk=problem_id, ticket__form=form_id, kind=Notice.Kind.DOUBT, dismissed=False)
    with writing():
        doubt = doubts.select_for_update(of=["self"]).first()
        column = columns_of(form.spec).get(doubt.key) if doubt else None
        if doubt is None or column is None:  # a colleague was quicker
            return ""
        edit = Edit(doubt.key, doubt.text, merge.parse(column, doubt.text, timezone.localtime()))
        change = _change({edit.key: edit}, edit.key)
        if change is None:
            return gettext("This cannot be set here. Change it on the ticket.")
        for _, cause in tickets.apply(doubt.ticket_id, [change], tickets.Origin(Actor.STAFF, "desk", author)).rejected:
            return cause
        doubts.update(dismissed=True)
    return ""


def _tell(ticket_id: int, kind: Notice.Kind, mark: str = "", key: str = "", text: str = "", detail: str = "") -> None:
    Notice.objects.get_or_create(
        ticket_id=ticket_id, kind=kind, stamp=mark, key=key, text=text, defaults={"detail": detail}
    )
