"""A form's columns, a ticket's row, and the stamp that ties a row to what we wrote in it."""

import base64
import datetime as dt
import hashlib
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property, lru_cache

from sheets.cells import Cell, from_serial, native, spell
from slots.fieldtypes import kind_of, kinds
from slots.spec import TEMPORAL, FieldSpec, FieldType, FormSpec
from slots.vocabulary import BOOLEAN_NAMES, HEADINGS, STATE_NAMES, STATUS_NAMES, Heading, State, Status

# The fixed columns' keys, marked so that no field's key is one of them.
TICKET, USER, STATE, MISSING, REASON, UPDATED, REVISION = (f"#{heading}" for heading in Heading)
STATE_COLOURS = dict(zip(State, ("DDEBF7", "FFF2CC", "E4DFEC", "D9EAD3", "E0E0E0", "F8CBAD"), strict=True))


@dataclass(frozen=True)
class Column:
    key: str
    heading: str
    width: int = 14  # in characters
    format: str = "General"
    choices: tuple[str, ...] = ()
    field: FieldSpec | None = None

    @cached_property
    def temporal(self) -> bool:
        return self.key == UPDATED or (self.field is not None and self.field.type in TEMPORAL)

    @cached_property
    def watched(self) -> bool:
        """Whether a change by staff means something. The other columns are only ever written."""
        return self.field is not None or self.key in (STATE, REASON)

    def spell(self, cell: Cell) -> str:
        return spell(from_serial(cell) if self.temporal else cell)


@lru_cache(maxsize=256)
def columns_of(form: FormSpec) -> Mapping[str, Column]:
    """By key, in the order of a new table."""
    names = {f"#{heading}": name for heading, name in HEADINGS[form.language].items()}
    columns = [
        Column(TICKET, names[TICKET], 12),
        Column(USER, names[USER], 16),
        Column(STATE, names[STATE], 12, choices=tuple(STATE_NAMES[form.language].values())),
        *(_field_column(form, field) for field in form.fields),
        Column(MISSING, names[MISSING], 26),
        Column(REASON, names[REASON], 24),
        Column(UPDATED, names[UPDATED], 18, kinds()[FieldType.DATETIME].column_format),
        Column(REVISION, names[REVISION], 12),
    ]
    return {column.key: column for column in columns}


def _field_column(form: FormSpec, field: FieldSpec) -> Column:
    choices: tuple[str, ...] = ()
    if field.derive is None and field.type is FieldType.CHOICE:
        choices = tuple(option.value for option in field.options)
    elif field.derive is None and field.type is FieldType.BOOLEAN:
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
) -> Row:
    cells: dict[str, Cell] = {field.key: native(field, values.get(field.key), form.language) for field in form.fields}
    cells |= {STATE: STATE_NAMES[form.language][state], REASON: reason}
    texts = {key: text for key, cell in cells.items() if (text := spell(cell))}
    mark = stamp(number, revision, texts)
    cells |= {
        TICKET: number,
        USER: user,
        MISSING: _missing(form, missing),
        UPDATED: updated.replace(second=0, microsecond=0, tzinfo=None),
        REVISION: mark,
    }
    return Row(number, revision, cells, texts, mark)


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


def revision_in(mark: str) -> int:
    """The revision that a stamp claims, or 0."""
    digits = mark.partition("-")[0]
    return int(digits) if digits.isascii() and digits.isdigit() and len(digits) < 10 else 0
