"""Fields whose options are a list's: only its names are taken, namesakes are told apart, and a known user is known."""

import datetime as dt
import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

from conversations.engine.draft import Draft
from conversations.engine.events import Actor, EventKind
from conversations.engine.ticket import OPEN, Answer, Ticket, applies
from conversations.engine.wording import listing
from sheets.cells import as_moment
from slots.lists.directory import MOST_NAMED, Row, key_of
from slots.lists.narrowing import for_values, own_row
from slots.spec import FieldSpec, FieldType, FormSpec, options_in
from slots.text import fold
from slots.values import parse_value
from slots.vocabulary import Status
from understanding.changes import Add, Change, Clear, Invalid, Remove, Set, Suggest, Undecided

Clues = Mapping[str, str]  # cells, by heading, that single out a row among those of one name
_LONGEST_LEAD = 12  # characters before a name that may say whose it is
_DENIES = re.compile(
    r"(?:[不并][是在非]|不属于|(?:not|n't|neither|nor|no longer) ?(?:\w+ )?(?:in|from|with)? ?(?:the)?) ?$"
)
# In a cell's clause, these leave it open whether the user is of that row.
_DOUBTS = re.compile(r"[不没非吗]|调[走离]|离开|以前|原来|n't|\b(?:not|no|never|left|used to|formerly)\b")
_CLAUSES = re.compile(r"[,;!?。\n]")


def narrowed(form: FormSpec, ticket: Ticket | None, changes: Sequence[Change]) -> FormSpec:
    """The form with every option of its lists that the ticket or the changes name."""
    ticket = ticket or Ticket()

    def values(key: str) -> Iterator[str]:
        for answers in (ticket.answers, ticket.kept or {}, *ticket.steps):
            if answer := answers.get(key):
                yield from (answer.value or "", answer.held, answer.clashed)
        yield ticket.offer.get(key, "")
        yield from (getattr(each, "value", "") for each in changes if getattr(each, "field", None) == key)

    return for_values(form, values)


def was_submitted(ticket: Ticket) -> bool:
    """Such a ticket keeps what it had, whatever becomes of the list."""
    return ticket.submitted is not None or ticket.in_force


def unlisted(spec: FieldSpec, value: str) -> set[str]:
    directory = spec.directory
    return {name for name in options_in(spec, value) if directory is None or name not in directory}


def may_suggest(draft: Draft, spec: FieldSpec, value: str) -> bool:
    return spec.list is None or not (unlisted(spec, value) or own_row(spec, draft.user))


def vetted(draft: Draft, changes: list[Change]) -> list[Change]:
    """The changes, with a name that its list lacks as a bad answer, and without a known user's claim to another row."""
    kept: list[Change] = []
    for change in changes:
        spec = draft.form.by_key.get(getattr(change, "field", None) or "")
        if spec is None or spec.list is None:
            kept.append(change)
        elif own := own_row(spec, draft.user):
            other = isinstance(change, Set | Suggest) and change.value != own[0]
            if other or isinstance(change, Clear | Remove | Invalid | Undecided):
                draft.reject(change, draft.phrase("by_account", label=spec.label))
        else:
            held = options_in(spec, value) if (value := draft.ticket.answer(spec.key).value) else ()
            strange = isinstance(change, Set | Add) and unlisted(spec, change.value).difference(held)
            kept.append(Invalid(spec.key, words=change.words) if strange else change)
    return kept


def fill_own(draft: Draft) -> None:
    """Gives a known user their own row."""
    if not draft.user or draft.ticket.state not in OPEN:
        return
    for spec in draft.form.list_fields:
        old, own = draft.ticket.answer(spec.key), own_row(spec, draft.user)
        stays = old.value is not None and (old.by_staff or was_submitted(draft.ticket))
        if own and spec.list and not (stays or old.clashed):
            clues = {spec.list.id_column: own[1]}
            wanted = applies(draft.form, spec, draft.ticket.valid_values(draft.form))
            if wanted and (old.value, old.clues) != (own[0], clues):
                draft.put(spec.key, Answer(Status.FILLED, own[0], draft.now.isoformat(), clues=clues))
                draft.record(EventKind.SET, spec.key, actor=Actor.SYSTEM, old=old.value, new=own[0])


def _telling_columns(form: FormSpec, spec: FieldSpec) -> dict[str, bool]:
    """The columns that make rows differ for this form, the best to ask for first. True if its cells may be named."""
    takers = [each for each in form.fields if each.derive and each.derive.source == spec.key and each.derive.column]
    seen = [each for each in takers if not each.staff and each.type not in (FieldType.PHONE, FieldType.EMAIL)]
    named = {each.derive.column: True for each in seen if each.derive}
    hidden = [spec.list.id_column if spec.list else "", *(each.derive.column for each in takers if each.derive)]
    return named | {column: False for column in hidden if column and column not in named}


def _rows(spec: FieldSpec, name: str, clues: Clues) -> list[Row]:
    """The rows of this name that fit the clues. Clues that the list has outgrown count for nothing."""
    rows = spec.directory.rows(name) if spec.directory else []
    return [row for row in rows if all(row.get(column) == cell for column, cell in clues.items())] or rows


def _parting_column(form: FormSpec, spec: FieldSpec, rows: Sequence[Row]) -> str | None:
    """The column to ask for, or None if it makes no difference which row is meant."""
    cells = {column: {row.get(column, "") for row in rows} for column in _telling_columns(form, spec)}
    parting = [column for column, found in cells.items() if len(found) > 1]
    return min(parting, key=lambda column: "" in cells[column], default=None)  # nobody can name an empty cell


def _mention(cell: str, text: str) -> int:
    """How much of the cell the text holds: 销售 will do for 销售部, but e00 not for e001. Below 0 if it is denied."""
    if cell.isascii():
        said, parts = fold(text), [rf"(?<![a-z0-9]){re.escape(fold(cell))}(?![a-z0-9])"] * bool(cell)
    else:
        said, key = key_of(text), key_of(cell)
        parts = [re.escape(part) for part in (key, key[:-1] * (len(key) > 2)) if part]
    found = next(filter(None, (re.search(part, said) for part in parts)), None)
    if found is None:
        return 0
    lead, rest = _CLAUSES.split(said[: found.start()])[-1][-30:], _CLAUSES.split(said[found.end() :])[0]
    if _DENIES.search(lead):
        return 0 if "吗" in rest else -1
    return 0 if _DOUBTS.search(f"{lead} {rest[:4]}") else len(found[0])


def clues_in(form: FormSpec, spec: FieldSpec, name: str, text: str, known: Clues) -> dict[str, str]:
    """What the text says of which row of this name is meant, among those that fit what is `known`."""
    rows, found = _rows(spec, name, known), {}
    for column in _telling_columns(form, spec) if len(rows) > 1 else ():
        sizes = {cell: _mention(cell, text) for cell in {row.get(column, "") for row in rows}}
        best = [cell for cell, size in sizes.items() if size >= 0 and size == max(sizes.values())]
        if len(best) == 1 and len(sizes) > 1:
            found[column] = best[0]
            rows = [row for row in rows if row[column] == best[0]]
    return found


def meant_instead(form: FormSpec, spec: FieldSpec, name: str, text: str) -> str | None:
    """研发部的李明, where 李明 is in another department and 黎明 is in that one."""
    directory, lead = spec.directory, text.partition(name)[0][-_LONGEST_LEAD:]
    if directory is None or len(lead) < 2 or name not in text:
        return None
    columns = [column for column, may_be_named in _telling_columns(form, spec).items() if may_be_named]

    def described(person: str) -> bool:
        return any(_mention(row.get(column, ""), lead) > 0 for row in _rows(spec, person, {}) for column in columns)

    others = [] if described(name) else list(filter(described, directory.sounding_like(name)))
    return others[0] if len(others) == 1 else None


def tell_apart(draft: Draft, before: Ticket, changes: Sequence[Change]) -> None:
    """A name that several rows have is held back until the user has said which. Staff are not there to be asked."""
    for spec in (each for each in draft.form.list_fields if each.type is FieldType.CHOICE):
        old, answer = before.answer(spec.key), draft.ticket.answer(spec.key)
        given = [each for each in changes if isinstance(each, Set) and each.field == spec.key]
        name = answer.value or answer.shared
        if not name or not (given or answer.shared or not was_submitted(before)):
            continue
        clues = dict(old.clues if name in (old.value, old.shared) else answer.clues)
        for change in given:
            known = clues if name == old.shared else {}
            if found := clues_in(draft.form, spec, name, change.words, known):
                clues = known | found
        asks = draft.actor is Actor.USER and spec.asked and not answer.by_staff
        if _parting_column(draft.form, spec, _rows(spec, name, clues)) and (asks or answer.shared):
            _hold_back(draft, spec, old, name, clues)
        elif answer.shared or clues != answer.clues:
            at = answer.at or draft.now.isoformat()
            draft.put(spec.key, replace(answer, status=Status.FILLED, value=name, at=at, shared="", clues=clues))
            if answer.shared or (old.value == name and old.clues != clues):
                draft.record(EventKind.SET, spec.key, old=old.value, new=name, words=" ".join(clues.values()))


def _hold_back(draft: Draft, spec: FieldSpec, old: Answer, name: str, clues: Clues) -> None:
    if draft.ticket.answer(spec.key).value is None:
        draft.mark(spec.key, clues=clues)
        return
    draft.events[:] = [each for each in draft.events if (each.kind, each.field) != (EventKind.SET, spec.key)]
    if old.value is not None:
        draft.record(EventKind.DROPPED, spec.key, actor=Actor.SYSTEM, old=old.value)
    draft.put(spec.key, Answer(Status.ASKED, shared=name, clues=clues))


def ask_which(draft: Draft, spec: FieldSpec) -> str | None:
    """The question that tells namesakes apart, if that is what the field waits for."""
    answer = draft.ticket.answer(spec.key)
    rows = _rows(spec, answer.shared, answer.clues) if answer.shared and not draft.ticket.offer else []
    if (column := _parting_column(draft.form, spec, rows)) is None:
        return None
    question = draft.phrase("ask_namesake", shared=answer.shared, column=column)
    cells = [cell for cell in dict.fromkeys(row[column] for row in rows) if cell]
    numbers = spec.private and any(re.search(r"\d{3}", cell) for cell in cells)  # a staff number is its owner's to say
    if numbers or not _telling_columns(draft.form, spec)[column] or len(cells) > MOST_NAMED:
        return question
    draft.choices = {cell: cell for cell in cells}
    return draft.phrase("with_options", question=question, options=listing(draft.form.language, cells))


def from_row(draft: Draft, spec: FieldSpec, key: str, column: str) -> str | None:
    """That column of the row that is chosen in the field `key`, as a value of `spec`."""
    source, chosen, old = draft.form.by_key[key], draft.ticket.answer(key), draft.ticket.answer(spec.key)
    if chosen.value is None:
        return None
    untouched = all(event.field != key for event in draft.events)
    may_have_waited = old.value is None and (spec.ask_if is not None or old.by_staff)
    if untouched and (source.directory is None or (was_submitted(draft.ticket) and not may_have_waited)):
        return old.value
    cells = {row.get(column, "") for row in _rows(source, chosen.value, chosen.clues)}
    return cell_value(spec, cells.pop(), draft.now) if len(cells) == 1 else None


def cell_value(spec: FieldSpec, cell: str, now: dt.datetime) -> str | None:
    """A list's cell as a value of the field. Google gives a date or a time as the number that stands for it."""
    if spec.type in (FieldType.DATE, FieldType.TIME, FieldType.DATETIME):
        cell = as_moment(cell)
    return parse_value(spec, cell, now) if cell else None
