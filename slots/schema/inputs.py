"""What a setting works with in the editor: rows of inputs, and the two ways between them and a form.

Each row has an id, which prefixes its inputs. A list is one hidden input a row, holding that id, so the order on the
page is the order of the list. Conditions and derivations name rows, not keys or values: they can therefore pick a
field that is not saved yet, and they follow a field, an option or a stage that is renamed.
"""

import datetime as dt
import json
import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from typing import Any

from django import forms
from django.core.exceptions import TooManyFieldsSent
from django.utils.datastructures import MultiValueDict
from django.utils.translation import gettext as _

from slots.authoring import phrases
from slots.document import Document
from slots.fieldtypes import kinds
from slots.schema.literals import canonical
from slots.schema.parts import Path
from slots.schema.setting import Card, Group, Setting
from slots.spec import NO, YES, FieldSpec, FieldType, FormSpec, split_options, type_named
from slots.text import clean
from slots.values import parse_value

ROOT = "form"
MAX_ROWS = 2000  # in one list; far above what the checks let a form have
_ROW_ID = re.compile(r"[a-z][a-z0-9_]{0,30}")

Inputs = dict[str, Any]  # a dict of these by the ends of their ids, under one name, is a list of rows
Place = tuple["Row", str]


@dataclass(frozen=True)
class Piece:
    """One setting in one row, for the templates."""

    setting: Setting
    row: "Row"

    def input(self) -> forms.BoundField | None:
        return self.row[self.setting.name] if self.setting.name in self.row.fields else None

    def rows(self) -> list["Row"]:
        return self.row.rows[self.setting.name]

    def when(self) -> str:
        return json.dumps(shown) if (shown := self.setting.shown_when()) else ""

    def in_use(self) -> bool:
        filled = any(self.row.is_filled(name) or self.row[name].errors for name in self.setting.inputs())
        return filled or any(self.row.rows[name] for name in self.setting.lists())


class Row(forms.Form):
    """The inputs of one record. Unless `trusted`, it has none that are for administrators."""

    def __init__(self, group: Group, data: MultiValueDict[str, Any], row_id: str, trusted: bool) -> None:
        super().__init__(data, prefix=row_id, label_suffix="")
        self.group, self.id = group, row_id
        self.pieces = [Piece(each, self) for each in group.edited() if trusted or not each.administrators]
        self.rows: dict[str, list[Row]] = {}
        for piece in self.pieces:
            self.fields |= piece.setting.inputs()
            for name, inner in piece.setting.lists().items():
                ids = dict.fromkeys(filter(_ROW_ID.fullmatch, data.getlist(self.add_prefix(name))))
                if len(ids) > MAX_ROWS:
                    raise TooManyFieldsSent(f"A list in the editor may have {MAX_ROWS} rows.")
                self.rows[name] = [Row(inner, data, each, trusted) for each in ids]
        for name, control in self.fields.items():
            if "data-source" in control.widget.attrs and (picked := self.text(name)):
                control.widget.choices = [*control.widget.choices, (picked, "…")]

    def text(self, name: str) -> str:
        return clean(self.data.get(self.add_prefix(name)) or "")

    def phrases(self, name: str) -> list[str]:
        return phrases.split(self.text(name))

    def picks(self, name: str) -> list[str]:
        return list(self[f"{name}_picks"].data or [])

    def used(self, name: str) -> list["Row"]:
        """The rows of a list. One that was added and left empty is no mistake."""
        return [row for row in self.rows[name] if row.is_used()]

    def is_filled(self, name: str) -> bool:
        """Whether the input holds something else than it does in a new row."""
        return self.text(name) not in ("", next(iter(getattr(self.fields[name].widget, "choices", [])), [""])[0])

    def is_used(self) -> bool:
        telling = (name for name in self.fields if name not in ("type", "op"))
        return any(map(self.is_filled, telling)) or any(map(self.used, self.rows))

    @property
    def type(self) -> str:
        """Of a field's row."""
        return type_named(self.text("type")) if self.text("type") in kinds() else FieldType.TEXT

    def walk(self) -> Iterator["Row"]:
        yield self
        for rows in self.rows.values():
            for row in rows:
                yield from row.walk()

    def has_mistakes(self) -> bool:
        return any(row.errors for row in self.walk())

    def plain(self) -> list[Piece]:
        return [piece for piece in self.pieces if not piece.setting.folded]

    def folded(self) -> list[Piece]:
        return [piece for piece in self.pieces if piece.setting.folded]

    def unfolds(self) -> bool:
        return any(piece.in_use() for piece in self.folded())

    def cards(self) -> list[tuple[Card | None, list[Piece], bool]]:
        """Of the form's own row: each card, its pieces, and whether any is in use."""
        cards: dict[Card | None, list[Piece]] = {}
        for piece in self.pieces:
            cards.setdefault(piece.setting.card, []).append(piece)
        return [(card, pieces, any(piece.in_use() for piece in pieces)) for card, pieces in cards.items()]


def field_picker(label: Any, nothing: Any) -> forms.Field:
    """Picks another field. The page's script lists the fields, as they are at that moment."""
    return forms.Field(label=label, required=False, widget=forms.Select({"data-source": ""}, [("", nothing)]))


def value_inputs(name: str, label: Any) -> dict[str, forms.Field]:
    """A value of some field: typed, or where it has options the ids of the picked ones."""
    picks = forms.Field(required=False, widget=forms.MultipleHiddenInput)
    return {name: forms.Field(label=label, required=False), f"{name}_picks": picks}


def flattened(inputs: Inputs, row_id: str = ROOT) -> MultiValueDict[str, str]:
    """The inputs as a browser would send them."""
    data: MultiValueDict[str, str] = MultiValueDict()
    for name, value in inputs.items():
        if isinstance(value, dict):
            data.setlist(f"{row_id}-{name}", [f"{row_id}_{end}" for end in value])
            for end, inner in value.items():
                for key, values in flattened(inner, f"{row_id}_{end}").lists():
                    data.setlist(key, values)
        elif value is not None:
            data.setlist(f"{row_id}-{name}", list(map(str, value if isinstance(value, list) else [value])))
    return data


class Showing:
    """Turns parts of a form into the values of inputs."""

    def __init__(self, form: FormSpec, trusted: bool = False) -> None:
        self.form, self.trusted = form, trusted
        self.fields = {each.key: f"{ROOT}_f{index}" for index, each in enumerate(form.fields)}
        self.stages = {each.name: f"{ROOT}_s{index}" for index, each in enumerate(form.stages)}

    def options(self, of: FieldSpec) -> dict[str, str]:
        return {option.value: f"{self.fields[of.key]}_o{index}" for index, option in enumerate(of.options)}

    def value(self, name: str, of: FieldSpec, values: tuple[str, ...], *, several: bool = False) -> Inputs:
        if of.type is FieldType.BOOLEAN:
            return {f"{name}_picks": list(values)}
        if not of.options:
            return {name: phrases.join(values) if several else values[0]}
        ids = self.options(of)
        picked = [one for value in values for one in ([value] if value in ids else split_options(of, value))]
        return {f"{name}_picks": [ids[one] for one in picked]}


@dataclass
class Reading:
    """Turns rows into a form's document, with a note of which input each part came from."""

    stored: FormSpec
    form: Row
    fields: Mapping[str, Row]  # by id
    keys: Mapping[str, str]  # of the fields, by the ids of their rows
    now: dt.datetime
    places: dict[Path, Place] = field(default_factory=dict)
    # Mistakes that a document cannot express, such as a condition on a field that was removed.
    slips: list[tuple[Place, str]] = field(default_factory=list)
    about: str = ""  # names the row being read, since a slip is also listed at the top of the page

    def read(self, row: Row, path: Path, only: list[Piece] | None = None) -> Document:
        document: Document = {}
        for setting in (piece.setting for piece in only or row.pieces):
            if name := next(iter(setting.inputs()), None):
                if path:
                    self.places.setdefault(path, (row, name))
                self.places[*path, setting.key] = row, name
            if not setting.fits or row.type in setting.types():
                document |= setting.from_inputs(row, self, path)
        return document

    def place_of(self, path: Path) -> Place | None:
        return next((self.places[path[:n]] for n in range(len(path), 0, -1) if path[:n] in self.places), None)

    def slip(self, row: Row, name: str, message: str) -> None:
        self.slips.append(((row, name), _("%(place)s: %(problem)s") % {"place": self.about, "problem": message}))

    def before(self, row: Row) -> FieldSpec | None:
        """The field of this row as it is stored, unless its type has changed."""
        found = self.stored.by_key.get(row.text("key"))
        return found if found and found.type == row.type else None

    def picked(self, row: Row, name: str) -> Row | None:
        """The row of the field that a `field_picker` names."""
        if row.text(name) and row.text(name) not in self.fields:
            self.slip(row, name, _("The field picked here is removed or has no name. Pick another."))
        return self.fields.get(row.text(name))

    def typed(self, kind: str, text: str) -> str:
        """Reads 2万 or 3月4日 as a user's answer is read. What cannot be read goes to the checks as it is."""
        of = FieldSpec("", "", kind)
        day = kind is FieldType.DATETIME and canonical(replace(of, type=FieldType.DATE), text)
        if not text or day or canonical(of, text):
            return text
        if kind is FieldType.INTEGER:
            of = replace(of, type=FieldType.NUMBER)  # the checks say where a fraction will not do
        return parse_value(of, text, self.now) or text

    def values(self, row: Row, name: str, of: Row, *, several: bool = False) -> list[str]:
        """What the `value_inputs` of this name hold. Options come in the order of picking."""
        if of.type is FieldType.BOOLEAN:
            names = {YES: YES, NO: NO}
        elif "options" in kinds()[of.type].takes and of.text("list"):
            return row.phrases(name) if several else list(filter(None, [row.text(name)]))
        elif "options" in kinds()[of.type].takes:
            names = {option.id: option.text("value") for option in of.used("options")}
        else:
            return [self.typed(of.type, one) for one in (row.phrases(name) if several else [row.text(name)]) if one]
        return [names[pick] for pick in row.picks(name) if pick in names][: None if several else 1]
