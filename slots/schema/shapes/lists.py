"""The setting that takes a field's options from a named list."""

from dataclasses import dataclass
from typing import Any

from django import forms
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from slots.document import Document
from slots.fieldtypes import kinds
from slots.schema.inputs import Inputs, Reading, Row, Showing, field_picker
from slots.schema.parts import Part, Path, page_language, shown, type_title
from slots.schema.setting import Facts, Scope, Setting
from slots.schema.shapes.typed import takes
from slots.schema.sheet import Cells, Entry, Pen
from slots.spec import FieldSpec, FieldType, ListSource
from slots.vocabulary import Names, named

_COLUMNS: dict[str, Names] = {
    "list_column": ("名单中的列", "Column of the list", "名单列"),
    "id_column": ("名单中的账号列", "Column of user ids", "账号列"),
}


def column_picker(label: Any, nothing: Any = gettext_lazy("Choose…")) -> forms.Field:  # noqa: B008 (it is lazy)
    """Picks a column of a list. The page's script lists them."""
    return field_picker(label, nothing)


def column_named(part: Part, key: str, scope: Scope, *, required: bool = True) -> str:
    """The heading at `key`. The form's own check sees whether it is one that the denylist refuses."""
    if heading := part.text(key, required=required):
        scope.columns.append((part, key, heading))
    return heading


def check_columns(scope: Scope, allowed: set[str]) -> None:
    for part, key, heading in scope.columns:
        for kind in sorted({*scope.denylist.asked_by(FieldSpec("", heading, FieldType.TEXT))} - allowed):
            message = _(
                "The column “%(column)s” holds something on the denylist: %(name)s. Use another or, if the task really "
                "needs it, have an administrator add it to this form's exceptions to the denylist."
            )
            part.complain(key, message % {"column": shown(heading), "name": scope.denylist.name(kind, page_language())})


@dataclass(frozen=True)
class FromList(Setting):
    template = "editor/_from_list.html"

    def check(self, part: Part, record: FieldSpec, scope: Scope) -> ListSource | None:
        if (source := part.part(self.key)) is None:
            return None
        source.only("name", "column", "id_column")
        source.names = {"name": self.title(page_language()), "column": named(_COLUMNS["list_column"], page_language())}
        if not takes(record.type, "options"):
            if record.type in kinds():  # otherwise the type itself is the problem
                message = _("A field of type “%s” has no options to take from a list. Make it a choice.")
                part.complain(self.key, message % type_title(record.type))
            return None
        if part.has("options"):
            part.complain(self.key, _("It has both options of its own and a list. Keep one of the two."))
        if source.has("id_column") and record.type is not FieldType.CHOICE:
            source.complain("id_column", _("Only a field with one option can be the user's own row."))
        name, column = source.text("name", required=True), column_named(source, "column", scope)
        return ListSource(" ".join(name.split()), column, column_named(source, "id_column", scope, required=False))

    def columns(self) -> dict[str, Names]:
        return {self.key: self.headings, **_COLUMNS}

    def to_cells(self, record: FieldSpec, pen: Pen) -> Cells:
        source = record.list or ListSource("", "")
        return {self.key: source.name, "list_column": source.column, "id_column": source.id_column}

    def from_cells(self, entry: Entry, document: Document) -> Document:
        """Without a column, it is the one that has the field's own name."""
        name, column, ids = (entry.given(key) for key in self.columns())
        source = {"name": name, "column": column or entry.text("label"), "id_column": ids}
        return {self.key: source if name or column or ids else None}

    def facts(self, record: FieldSpec, pen: Pen) -> Facts:
        written = self.to_cells(record, pen)
        return {named(names, pen.language): str(written[key]) for key, names in self.columns().items()}

    def inputs(self) -> dict[str, forms.Field]:
        ids = column_picker(_("Know users by the column"), _("(always ask who they are)"))
        ids.help_text = _("It holds the ids that users have in the chat app or at login. They are then not asked.")
        return {
            self.name: field_picker(self.label, _("(no list)")),
            "list_column": column_picker(_("Its column")),
            "id_column": ids,
        }

    def to_inputs(self, record: FieldSpec, showing: Showing) -> Inputs:
        source = record.list
        return {self.name: source.name, "list_column": source.column, "id_column": source.id_column} if source else {}

    def from_inputs(self, row: Row, reading: Reading, path: Path) -> Document:
        if not row.text(self.name):
            return {}
        reading.places[*path, self.key, "column"] = row, "list_column"
        reading.places[*path, self.key, "id_column"] = row, "id_column"
        ids = row.text("id_column") if row.type is FieldType.CHOICE else ""
        return {self.key: {"name": row.text(self.name), "column": row.text("list_column"), "id_column": ids}}
