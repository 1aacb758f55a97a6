"""What every setting has in common, and the group of settings that describes one class of `slots.spec`."""

from collections.abc import Callable, Collection, Iterable, Mapping
from dataclasses import KW_ONLY, dataclass, field, replace
from typing import TYPE_CHECKING, Any, ClassVar, Literal

from django import forms

from slots.denylist import Denylist
from slots.document import Document
from slots.fieldtypes import kinds
from slots.schema.parts import Part, Path, page_language
from slots.schema.sheet import Cells, Entry, Pen
from slots.spec import FieldSpec, Language, Limit, Rule
from slots.vocabulary import Names, named

if TYPE_CHECKING:
    from django_stubs_ext import StrOrPromise

    from slots.schema.inputs import Inputs, Reading, Row, Showing

Facts = dict[str, str | list[str]]


@dataclass
class Scope:
    """What the check of one setting may know of the form's earlier ones."""

    denylist: Denylist
    fields: list[tuple[Part, FieldSpec]] = field(default_factory=list)
    # By key. None stands for a field too broken to judge values by, so that its problems have no echoes.
    known: dict[str, FieldSpec | None] = field(default_factory=dict)
    stages: list[str] = field(default_factory=list)
    rules: list[Rule] = field(default_factory=list)  # the sound ones
    limits: list[Limit] = field(default_factory=list)
    columns: list[tuple[Part, str, str]] = field(default_factory=list)  # of lists: each with the key that names it

    def named(self, keys: Iterable[str]) -> list[FieldSpec]:
        """The sound fields among these."""
        return [found for key in keys if (found := self.known.get(key))]


@dataclass(frozen=True)
class Card:
    """A box in the editor. One that is `folded` opens only when it is in use."""

    title: "StrOrPromise"
    help: "StrOrPromise" = ""
    folded: bool = False


@dataclass(frozen=True)
class Setting:
    """Behaves as one line of text, except in `check`. A shape overrides what differs.

    `record` is the object that holds the setting, such as a FieldSpec.
    """

    key: str  # in JSON
    headings: Names = ()  # in a sheet and in messages
    label: "StrOrPromise" = ""  # in the editor; without one it is not there
    _: KW_ONLY
    help: "StrOrPromise" = ""
    attribute: str = ""  # of the record, if not `key`
    input: str = ""  # the name of its input, if not `key`
    called: Names = ()  # in messages, if not as in a sheet
    required: bool = False
    administrators: bool = False  # nobody else sets it
    fits: str = ""  # only types of field that take this have the setting
    when: Mapping[str, Collection[str]] = field(default_factory=dict)  # shown while these inputs have such values
    size: Literal["", "wide", "full"] = ""
    folded: bool = False  # under "more" in its row
    card: Card | None = None  # for a setting of the form itself
    column_width: int = 0

    template: ClassVar[str] = "editor/_input.html"
    names_fields: ClassVar[bool] = False  # a field's setting of this shape is checked once all fields are known

    @property
    def name(self) -> str:
        return self.input or self.key

    def of(self, record: Any) -> Any:
        return getattr(record, self.attribute or self.key)

    def title(self, language: Language) -> str:
        return named(self.called or self.headings or (self.key, self.key), language)

    # In JSON that someone wrote

    def json_keys(self) -> list[str]:
        return [self.key]

    def check(self, part: Part, record: Any, scope: Scope) -> Any:
        """The attribute's value. `record` has the settings that are declared before this one."""
        raise NotImplementedError

    # In a sheet

    def columns(self) -> dict[str, Names]:
        return {self.key: self.headings} if self.headings else {}

    def drop_down(self, language: Language) -> list[str]:
        return []

    def to_cells(self, record: Any, pen: Pen) -> Cells:
        return {self.key: self.of(record) or ""}

    def from_cells(self, entry: Entry, document: Document) -> Document:
        """The keys to add to `document`, which has the settings that are declared before this one."""
        return {self.key: entry.text(self.key)}

    # In a list of changes

    def facts(self, record: Any, pen: Pen) -> Facts:
        return {self.title(pen.language): str(self.to_cells(record, pen)[self.key])}

    # In the editor

    def inputs(self) -> dict[str, forms.Field]:
        return {self.name: self.control(forms.TextInput())}

    def lists(self) -> dict[str, "Group"]:
        """The lists of rows that it has."""
        return {}

    def to_inputs(self, record: Any, showing: "Showing") -> "Inputs":
        return {self.name: self.of(record)}

    def from_inputs(self, row: "Row", reading: "Reading", path: Path) -> Document:
        """The keys to add to the record's document, which is at `path`."""
        return {self.key: row.text(self.name)}

    def control(self, widget: forms.Widget) -> forms.Field:
        return forms.Field(label=self.label, help_text=self.help, required=False, widget=widget)

    def types(self) -> list[str]:
        return [str(name) for name, kind in kinds().items() if self.fits in kind.takes]

    def shown_when(self) -> dict[str, list[str]]:
        return {name: list(values) for name, values in self.when.items()} | (
            {"type": self.types()} if self.fits else {}
        )


@dataclass(frozen=True)
class Group:
    """The settings of one class, in the editor's order. `blank` is an instance with every default."""

    blank: Any
    settings: list[Setting]
    judge: Callable[[Part, Any, Scope], Any] | None = None  # checks the settings together, and returns the record
    template: str = "editor/_row.html"
    movable: bool = False  # the order of its records matters
    first: tuple[str, ...] = ()  # columns that go before the others in a sheet

    def fill(self, part: Part, record: Any, scope: Scope, settings: Iterable[Setting]) -> Any:
        for setting in settings:
            record = replace(record, **{setting.attribute or setting.key: setting.check(part, record, scope)})
        return record

    def open(self, part: Part) -> None:
        """Complains of unknown keys, and gives `part` the names for its messages."""
        part.names = {setting.key: setting.title(page_language()) for setting in self.settings}
        part.only(*(key for setting in self.settings for key in setting.json_keys()))

    def judged(self, part: Part, record: Any, scope: Scope) -> Any:
        return self.judge(part, record, scope) if self.judge else record

    def check(self, part: Part, scope: Scope) -> Any:
        self.open(part)
        return self.judged(part, self.fill(part, self.blank, scope, self.settings), scope)

    def columns(self) -> dict[str, Names]:
        columns = {key: names for setting in self.settings for key, names in setting.columns().items()}
        return {key: columns[key] for key in (*self.first, *columns)}

    def to_cells(self, record: Any, pen: Pen) -> Cells:
        written = (setting.to_cells(record, pen) for setting in self.settings if setting.columns())
        return {column: cell for cells in written for column, cell in cells.items()}

    def from_cells(self, entry: Entry) -> Document:
        """Only the settings that the sheet has a column for."""
        document: Document = {}
        for setting in self.settings:
            if any(map(entry.has, setting.columns())):
                document |= setting.from_cells(entry, document)
        return document

    def facts(self, record: Any, pen: Pen) -> Facts:
        return {name: fact for setting in self.settings for name, fact in setting.facts(record, pen).items()}

    def edited(self) -> list[Setting]:
        return [setting for setting in self.settings if setting.label]

    def to_inputs(self, record: Any, showing: "Showing") -> "Inputs":
        return {name: value for each in self.edited() for name, value in each.to_inputs(record, showing).items()}
