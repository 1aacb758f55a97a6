"""A row in which staff typed 新建 or New as the ticket number becomes a ticket, once.

The ticket is stored before its number can be written: the workbook may stay locked all day, or the process may die.
Until then, and whenever an old copy brings the word back, the row is known again by its cells.
"""

from collections.abc import Sequence

from conversations import tickets
from conversations.engine import Event, EventKind, Outcome, Ticket
from conversations.models import Conversation
from conversations.tables.ledger.models import WalkIn
from conversations.tables.models import KeptRevision
from sheets.cells import spell
from sheets.grid import Grid
from sheets.merge import digest
from sheets.row import REASON, STATE, USER, stamp
from slots.catalog import LiveForm
from slots.privacy import store

CHANNEL = "table"  # of their conversations. Nothing can be sent there.


def marked(grid: Grid) -> list[int]:
    """A row that has no value yet waits: in an online table the word may be typed first."""
    return [index for index in grid.new_rows() if _typed(grid, index)]


def _typed(grid: Grid, index: int) -> dict[str, str]:
    texts = grid.texts(index).items()
    return {key: digest(key, text) for key, text in texts if text and grid.columns[key].field}


def _likeness(known: WalkIn, cells: dict[str, str], index: int, author: str) -> tuple[bool, int, bool] | None:
    """None if it is another row. The same one has all its cells still, or was corrected where it stood."""
    same = sum(cells.get(key) == cell for key, cell in known.cells.items())
    whole, in_place = same == len(known.cells), known.line == index
    corrected = in_place and known.author == author and 2 * same > len(known.cells)
    return (whole, same, in_place) if whole or corrected else None


def recognise(form: LiveForm, grid: Grid) -> None:
    """Claims the marked rows that have a ticket already. Call it with the table's record locked."""
    author, rows = digest(grid.sheet.author), {index: _typed(grid, index) for index in marked(grid)}
    stored = WalkIn.objects.filter(ticket__form=form.id, ticket__archived=None)
    lost = {pk: number for pk, number in stored.values_list("pk", "ticket__number") if number not in grid.rows}
    pairs = [
        (likeness, known, index)
        for known in stored.in_bulk(lost).values()
        for index, cells in rows.items()
        if (likeness := _likeness(known, cells, index, author))
    ]
    for _, known, index in sorted(pairs, key=lambda pair: pair[0], reverse=True):
        if index not in grid.claimed and lost[known.pk] not in grid.rows:
            grid.claim(index, lost[known.pk], _first_stamp(lost[known.pk]))
            if (known.line, known.author, known.cells) != (index, author, rows[index]):
                stored.filter(pk=known.pk).update(line=index, author=author, cells=rows[index])


def _first_stamp(number: str) -> str:
    """Of the row before anything was typed in it, so that the merge takes each typed cell for an edit."""
    return stamp(number, 0, {})


def open_tickets(form: LiveForm, grid: Grid, indexes: Sequence[int], origin: tickets.Origin) -> list[int]:
    """Claims each row for an empty ticket, and gives their ids. The caller fills them in, in the same transaction."""
    ids = []
    for index in indexes:
        number = tickets.new_number()
        user = store.current().redact(spell(grid.cell(index, USER))[:200], form.spec).text[:200] or number
        conversation = Conversation.objects.get_or_create(form_id=form.id, channel=CHANNEL, user=user)[0]
        opened = Outcome(Ticket(number), (Event(EventKind.OPENED, origin.actor),), None)
        record = tickets.store_outcome(form, conversation, None, opened, origin)
        assert record is not None
        # The row may be a copy of another ticket's. What only the bot works out is no edit.
        worked_out = {STATE, REASON, *(each.key for each in form.spec.fields if each.sources and not each.staff)}
        written = dict.fromkeys(worked_out)
        KeptRevision.objects.create(ticket=record, stamp=_first_stamp(number), written=written)
        WalkIn.objects.create(ticket=record, line=index, author=digest(grid.sheet.author), cells=_typed(grid, index))
        grid.claim(index, number, _first_stamp(number))
        ids.append(record.pk)
    return ids
