"""A form's columns, a ticket's row, and the stamp that ties a row to what we wrote in it."""

import base64
import datetime as dt
import hashlib
from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache

from sheets.cells import Cell, Link, from_serial, native, spell, to_serial
from slots.fieldtypes import kind_of, kinds
from slots.spec import TEMPORAL, FieldSpec, FieldType, FormSpec
from slots.text import fold
from slots.vocabulary import BOOLEAN_NAMES, HEADINGS, STATE_NAMES, STATUS_NAMES, Heading, State, Status

# The fixed columns' keys, marked so that no field's key is one of them.
TICKET, USER, STATE, MISSING, REASON, UPDATED, REVISION = (f"#{heading}" for heading in Heading)
STAGE, SUBMITTED, OPENED, FINISHED = "#stage", "#submitted", "#opened", "#finished"
# A field, or a column of staff's, may have one of these headings. It stays theirs, and ours is named apart.
YIELDING = {
    key: {"zh": (zh, f"{zh}（系统）"), "en": (en, f"{en} (Slotsheet)")}
    for key, zh, en in [
        (STAGE, "进度", "Stage"),
        (SUBMITTED, "提交时间", "Submitted"),
        (OPENED, "创建时间", "Opened"),
        (FINISHED, "办结时间", "Finished"),
    ]
}
_MOMENTS = (UPDATED, SUBMITTED, OPENED, FINISHED)
_STATES = {fold(name): state for names in STATE_NAMES.values() for state, name in names.items()}
STATE_COLOURS = dict(zip(State, ("DDEBF7", "FFF2CC", "E4DFEC", "D9EAD3", "E0E0E0", "F8CBAD"), strict=True))


@dataclass(frozen=True)
class Column:
    key: str
    heading: str
    width: int = 14  # in characters
    format: str = "General"
    choices: tuple[str, ...] = ()
    field: FieldSpec | None = None
    theirs: bool = False  # staff had it before the table was ours, so its heading and its look stay

    @cached_property
    def temporal(self) -> bool:
        return self.key in _MOMENTS or (self.field is not None and self.field.type in TEMPORAL)

    @cached_property
    def watched(self) -> bool:
        """Whether a change by staff means something. The other columns are only ever written."""
        return self.field is not None or self.key in (STATE, REASON, STAGE)

    def spell(self, cell: Cell) -> str:
        if not self.temporal:
            return spell(cell)
        cell = from_serial(_as_typed(cell))
        if self.field and self.field.type == FieldType.TIME and isinstance(cell, float):
            return _clock_time(cell)
        return spell(cell)


def _clock_time(number: float) -> str:
    """9.30 means 9:30. But a spreadsheet also stores 24:00 as 1, and 25:00 as 1.0417."""
    if number >= 2 and round(number, 2) == number:
        return f"{number:.2f}".replace(".", ":")
    return "{}:{:02}".format(*divmod(round(number * 24 * 60), 60))


def _as_typed(cell: Cell) -> Cell:
    """A small number such as 12.30, typed where dates are shown, is read as a day of January 1900."""
    if isinstance(cell, dt.timedelta) and cell.days:
        return round(cell / dt.timedelta(days=1), 4)
    if isinstance(cell, dt.date) and cell.year < 1927:
        serial = round(to_serial(cell), 4)
        return serial - 1 if 1 <= serial < 61 else serial  # Excel counts a 29 February 1900
    return cell


def heading_name(cell: Cell) -> str:
    """A heading without its case, spaces and line breaks, which staff change to make it fit."""
    return "".join(fold(spell(cell)).split())


def state_named(text: str) -> State | None:
    """In either language."""
    return _STATES.get(fold(text))


def named_apart(column: Column) -> Column:
    return replace(column, heading=dict(YIELDING[column.key].values()).get(column.heading, column.heading))


def yielding_column(form: FormSpec, key: str) -> Column:
    heading = YIELDING[key][form.language][0]
    if key == STAGE:
        column = Column(key, heading, 16, "@", tuple(stage.name for stage in form.all_stages))
    else:
        column = Column(key, heading, 18, kinds()[FieldType.DATETIME].column_format)
    taken = heading_name(heading) in (heading_name(field.label) for field in form.fields)
    return named_apart(column) if taken else column


@lru_cache(maxsize=256)
def columns_of(form: FormSpec) -> Mapping[str, Column]:
    """By key, in the order of a new table."""
    names = {f"#{heading}": name for heading, name in HEADINGS[form.language].items()}
    columns = [
        Column(TICKET, names[TICKET], 12),
        Column(USER, names[USER], 16),
        Column(STATE, names[STATE], 12, choices=tuple(STATE_NAMES[form.language].values())),
        *([yielding_column(form, STAGE)] if form.all_stages else []),
        *(_field_column(form, field) for field in form.fields),
        Column(MISSING, names[MISSING], 26),
        Column(REASON, names[REASON], 24),
        yielding_column(form, SUBMITTED),
        Column(UPDATED, names[UPDATED], 18, kinds()[FieldType.DATETIME].column_format),
        Column(REVISION, names[REVISION], 12),
    ]
    return {column.key: column for column in columns}


def _field_column(form: FormSpec, field: FieldSpec) -> Column:
    choices: tuple[str, ...] = ()
    editable = field.staff or not field.sources
    if editable and field.type is FieldType.CHOICE:
        choices = tuple(option.value for option in field.options)
    elif editable and field.type is FieldType.BOOLEAN:
        choices = tuple(BOOLEAN_NAMES[form.language].values())
    widest = max(len(text) + sum(char > "\u2e7f" for char in text) for text in (field.label, *choices))
    width = min(40, max(kind_of(field).column_width, widest + 4))
    return Column(field.key, field.label, width, kind_of(field).column_format, choices, field)


@dataclass(frozen=True)
class Row:
    number: str
    revision: int
    cells: Mapping[str, Cell]  # by column key
    texts: Mapping[str, str]  # the watched cells that are not empty, spelled
    stamp: str


def make_row(
    form: FormSpec,
    *,
    number: str,
    revision: int,
    user: str,
    state: State,
    values: Mapping[str, str],
    missing: Mapping[str, Status],
    reason: str,
    updated: dt.datetime,
    stage: str = "",
    submitted: dt.datetime | None = None,
    page: str = "",
) -> Row:
    """`page` is the address of the ticket on the desk, to which the cells of its files link."""
    cells: dict[str, Cell] = {field.key: native(field, values.get(field.key), form.language) for field in form.fields}
    for field in form.fields if page else ():
        if field.type is FieldType.FILE and cells[field.key]:
            cells[field.key] = Link(cells[field.key]).to(page)
    cells |= {STATE: STATE_NAMES[form.language][state], REASON: reason} | ({STAGE: stage} if form.all_stages else {})
    texts = {key: text for key, cell in cells.items() if (text := spell(cell))}
    mark = stamp(number, revision, texts)
    cells |= {
        TICKET: number,
        USER: user,
        MISSING: _missing(form, missing),
        SUBMITTED: to_minute(submitted),
        UPDATED: to_minute(updated),
        REVISION: mark,
    }
    return Row(number, revision, cells, texts, mark)


def to_minute(moment: dt.datetime | None) -> dt.datetime | None:
    return moment and moment.replace(second=0, microsecond=0, tzinfo=None)


def _missing(form: FormSpec, missing: Mapping[str, Status]) -> str:
    joiner, noted = ("、", "{}（{}）") if form.language == "zh" else (", ", "{} ({})")
    return joiner.join(
        form.by_key[key].label
        if status in (Status.UNASKED, Status.ASKED)
        else noted.format(form.by_key[key].label, STATUS_NAMES[form.language][status])
        for key, status in missing.items()
    )


def stamp(number: str, revision: int, texts: Mapping[str, str]) -> str:
    """The revision cell, such as `7-rk3f9qa`: the revision, and a check of the ticket number and the watched cells.

    One that was filled down or mistyped is therefore no revision, and a row that still matches its stamp is known to be
    untouched without a look in the database. The `r` keeps a spreadsheet from reading it as a date.
    """
    content = "\0".join([number, str(revision), *sorted(f"{key}\0{text}" for key, text in texts.items() if text)])
    check = base64.b32encode(hashlib.blake2s(content.encode(errors="replace"), digest_size=5).digest())
    return f"{revision}-r{check[:6].decode().lower()}"


def stamped_revision(number: str, mark: str, texts: Mapping[str, str]) -> int:
    """The revision of a row that is as we wrote it, else 0."""
    revision = revision_in(mark)
    return revision if mark == stamp(number, revision, texts) else 0


def revision_in(mark: str) -> int:
    """The revision that a stamp claims, or 0."""
    digits = mark.partition("-")[0]
    return int(digits) if digits.isascii() and digits.isdigit() and len(digits) < 10 else 0
