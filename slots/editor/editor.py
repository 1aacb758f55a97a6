"""One editing of one form."""

import itertools
import json
import re
import unicodedata
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from django.utils import timezone
from django.utils.datastructures import MultiValueDict
from django.utils.translation import gettext as _

from slots.authoring.keys import Keys
from slots.authoring.ready_sets import READY_SETS
from slots.authoring.renames import Renames, stated_renames
from slots.catalog import former_fields
from slots.checks import FormError, checked
from slots.document import Document, to_document
from slots.fieldtypes import kinds
from slots.lists import uses
from slots.lists.store import attached
from slots.platform.refusals import Refused
from slots.privacy import store
from slots.schema import trust
from slots.schema.form import FORM, connections
from slots.schema.inputs import ROOT, Place, Reading, Row, Showing, flattened
from slots.schema.parts import page_language
from slots.schema.setting import Group
from slots.spec import FormSpec, Notice


@dataclass(frozen=True)
class Mistake:
    message: str
    input_id: str = ""


def _mistakes(found: list[tuple[Place | None, str]]) -> list[Mistake]:
    return [Mistake(message, place[0][place[1]].auto_id if place else "") for place, message in found]


def blank_form(slug: str = "") -> FormSpec:
    return FormSpec(slug=slug, title="", fields=(), language=page_language())


def free_slug(title: str, taken: Callable[[str], bool]) -> str:
    stem = "-".join(re.findall(r"\w+", unicodedata.normalize("NFKC", title).lower()))[:60] or "form"
    return next(
        slug for slug in itertools.chain([stem], (f"{stem}-{n}" for n in itertools.count(2))) if not taken(slug)
    )


class Editor:
    """Shows `spec`, or the submitted `data` with its mistakes. `result` is the edited form; the caller stores it.

    Unless `trusted`, what is for administrators stays as it is in `spec`. So does a setting that the editor has no
    input for, and so does the slug, unless `slug_taken` is given: then the form is new, and the author may choose one
    that is not taken. `lists` are those that the author may use; any other use of a list must be `spec`'s own.
    """

    def __init__(
        self,
        spec: FormSpec | None = None,
        data: MultiValueDict[str, Any] | None = None,
        trusted: bool = False,
        *,
        slug_taken: Callable[[str], bool] | None = None,
        lists: uses.Reach | None = None,
    ) -> None:
        self.lists = lists or {}
        self.spec = spec or blank_form()
        self.trusted, self.submitted, self.is_new = trusted, data is not None, slug_taken is not None
        self.denylist = store.current()
        self._slug_taken, self._showing = slug_taken, Showing(self.spec, trusted)
        self.form = Row(
            FORM, flattened(FORM.to_inputs(self.spec, self._showing)) if data is None else data, ROOT, trusted
        )
        if not self.is_new:
            self.form.pieces = [piece for piece in self.form.pieces if piece.setting.key != "slug"]
        for row in self.form.rows.get("allow", ()):
            self._offer_entries(row)
        if trusted and self.spec.action.secret:
            self.form.fields["secret"].widget.attrs["placeholder"] = _("Saved. Leave empty to keep it.")

    def _offer_entries(self, row: Row) -> None:
        names = [(entry.kind, self.denylist.name(entry.kind, page_language())) for entry in self.denylist.entries]
        row.fields["entry"].widget.choices = [("", _("Choose…")), *names]

    @cached_property
    def blank_rows(self) -> dict[str, Row]:
        """What the page's script copies to add a row to each list."""

        def below(group: Group) -> Iterator[tuple[str, Row]]:
            for setting in group.edited():
                for name, inner in setting.lists().items() if self.trusted or not setting.administrators else ():
                    yield name, Row(inner, MultiValueDict(), "__row__", self.trusted)
                    yield from below(inner)

        rows = dict(below(FORM))
        if "allow" in rows:
            self._offer_entries(rows["allow"])
        return rows

    def types(self) -> str:
        """What the page's script must know of each type of field, as JSON."""
        return json.dumps(
            {name: {"takes": list(kind.takes), "example": kind.example} for name, kind in kinds().items()}
        )

    def list_headings(self) -> str:
        return json.dumps(dict(self.lists), ensure_ascii=False)

    def ready_sets(self) -> str:
        """The inputs of each ready set of stages, by language, as JSON."""
        inputs = {
            language: {name: FORM.to_inputs(form, Showing(form)) for name, form in sets.items()}
            for language, sets in READY_SETS.items()
        }
        return json.dumps(inputs, ensure_ascii=False)

    @cached_property
    def _reading(self) -> Reading:
        fields = {row.id: row for row in self.form.used("fields")}
        given = Keys(self.spec, (row.text("key") for row in fields.values()), lambda: former_fields(self.spec.slug))
        keys = {row.id: row.text("key") or given.for_label(row.text("label")) for row in fields.values()}
        return Reading(self.spec, self.form, fields, keys, timezone.localtime())

    @cached_property
    def _document(self) -> Document:
        unedited = trust.over(self.spec, self.spec, self.denylist, trusted=self.trusted)
        document = to_document(unedited, secrets=True) | self._reading.read(self.form, ())
        if self._slug_taken:
            document["slug"] = self.form.text("slug") or free_slug(self.form.text("title"), self._slug_taken)
        return document

    def _judged(self, document: Document) -> tuple[FormSpec | None, list[tuple[Place | None, str]]]:
        found: list[tuple[Place | None, str]] = list(self._reading.slips)
        try:
            spec = trust.over(self.spec, checked(document, self.denylist), self.denylist, trusted=self.trusted)
            if problems := uses.problems(spec, None if self.is_new else self.spec, self.lists, trusted=self.trusted):
                raise FormError(problems)
        except FormError as error:
            slipped = {place[0] for place, _message in self._reading.slips}  # what is left of such a row misleads
            placed = ((self._reading.place_of(each.path), each.message) for each in error.problems)
            return None, found + [(place, message) for place, message in placed if not place or place[0] not in slipped]
        return None if found else spec, found

    @cached_property
    def _outcome(self) -> tuple[FormSpec | None, list[Mistake]]:
        spec, found = self._judged(self._document)
        if self._slug_taken and self._slug_taken(self._document["slug"]):
            found.append(((self.form, "slug"), _("Another form has this short name. Choose another.")))
        for place, message in found:
            if place and self.submitted:
                place[0].add_error(place[1], message)
        return None if found else spec, _mistakes(found)

    @property
    def result(self) -> FormSpec | None:
        """The form that the inputs describe, checked, or None while they have mistakes."""
        return self._outcome[0]

    @property
    def mistakes(self) -> list[Mistake]:
        return self._outcome[1]

    @property
    def is_empty(self) -> bool:
        return not self._reading.fields

    def renames(self) -> Renames:
        """The options and stages whose rows hold a new name in place of one that is gone."""

        def retyped(ids: dict[str, str], rows: list[Row], name: str) -> dict[str, str]:
            now = {row.id: row.text(name) for row in rows}
            gone = ids.keys() - now.values()
            return {old: now[ids[old]] for old in gone if now.get(ids[old], old) not in ids}

        options = dict(stated_renames(self.spec, self.result or self.spec).options)
        for row in self._reading.fields.values():
            if (old := self.spec.by_key.get(row.text("key"))) and "options" in kinds()[row.type].takes:
                options[old.key] = {
                    **options.get(old.key, {}),
                    **retyped(self._showing.options(old), row.used("options"), "value"),
                }
        stages = retyped(self._showing.stages, self.form.used("stages"), "name")
        return Renames({key: names for key, names in options.items() if names}, stages)

    def _unfinished(self) -> Document:
        return self._document | {"title": self._document["title"] or _("New form"), "slug": self.spec.slug or "draft"}

    def draft(self) -> tuple[FormSpec | None, list[Mistake]]:
        """The form to try out, or what stops that. It needs no title or slug yet, and reaches no other system."""
        spec, found = self._judged(self._unfinished() | {"slug": "draft"} | {each.key: None for each in connections()})
        return spec and attached(trust.unconnected(spec), self.lists), _mistakes(found)

    def notice_in(self, row_id: str) -> tuple[FormSpec, Notice]:
        """The unsaved form, and the notice of this row. Raises Refused with what stops that."""
        spec, found = self._judged(self._unfinished())
        ids = [row.id for row in self.form.used("notify")]
        if spec is None or row_id not in ids:
            raise Refused(found[0][1] if found else _("Fill in the notice first."))
        return spec, spec.notify[ids.index(row_id)]

    def input_of(self, key: str | None) -> str:
        """The id of the input that names the field with this key, or nothing."""
        rows = (self._reading.fields[row_id] for row_id, each in self._reading.keys.items() if each == key)
        return next((row["label"].auto_id for row in rows), "")
