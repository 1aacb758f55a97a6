"""One editing of one form."""

import itertools
import re
import unicodedata
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from django.utils import timezone
from django.utils.datastructures import MultiValueDict
from django.utils.translation import get_language
from django.utils.translation import gettext as _

from slots.checks import FormError, checked
from slots.document import Document, to_document
from slots.editor.inputs import FITS, FieldRow, FormRow, Row
from slots.editor.reading import Place, Reading
from slots.editor.showing import ROOT, inputs_of
from slots.privacy import store
from slots.spec import FormSpec, Language


@dataclass(frozen=True)
class Mistake:
    message: str
    input_id: str = ""


def _mistakes(found: list[tuple[Place | None, str]]) -> list[Mistake]:
    return [Mistake(message, place[0][place[1]].auto_id if place else "") for place, message in found]


def page_language() -> Language:
    return "zh" if (get_language() or "").startswith("zh") else "en"


def blank_form(slug: str = "") -> FormSpec:
    return FormSpec(slug=slug, title="", fields=(), language=page_language())


def free_slug(title: str, taken: Callable[[str], bool]) -> str:
    stem = "-".join(re.findall(r"\w+", unicodedata.normalize("NFKC", title).lower()))[:60] or "form"
    return next(
        slug for slug in itertools.chain([stem], (f"{stem}-{n}" for n in itertools.count(2))) if not taken(slug)
    )


class Editor:
    """Shows `spec`, or the submitted `data` with its mistakes. `result` is the edited form; the caller stores it.

    Unless `trusted`, the action and the denylist's exceptions stay as they are in `spec`. So does WeCom, always, and so
    does the slug, unless `slug_taken` is given: then the form is new, and the author may choose one that is not taken.
    """

    fits = {setting: " ".join(sorted(types)) for setting, types in FITS.items()}

    def __init__(
        self,
        spec: FormSpec | None = None,
        data: MultiValueDict[str, Any] | None = None,
        trusted: bool = False,
        *,
        slug_taken: Callable[[str], bool] | None = None,
    ) -> None:
        self.spec = spec or blank_form()
        self.trusted, self.submitted, self.is_new = trusted, data is not None, slug_taken is not None
        self.denylist = store.current()
        self._slug_taken = slug_taken
        self.form = FormRow(inputs_of(self.spec) if data is None else data, ROOT)
        for row in self.form.rows["allow"]:
            self._offer_entries(row)
        if self.spec.action.secret:
            self.form.fields["secret"].widget.attrs["placeholder"] = _("Saved. Leave empty to keep it.")

    def _offer_entries(self, row: Row) -> None:
        names = [(entry.kind, self.denylist.name(entry.kind, page_language())) for entry in self.denylist.entries]
        row.fields["entry"].widget.choices = [("", _("Choose…")), *names]

    @cached_property
    def blank_rows(self) -> dict[str, Row]:
        """What the page's script copies to add a row to each list."""
        kinds = FormRow.lists | FieldRow.lists
        rows = {name: kind(MultiValueDict(), "__row__") for name, kind in kinds.items()}
        self._offer_entries(rows["allow"])
        if not self.trusted:
            del rows["allow"]
        return rows

    @cached_property
    def _reading(self) -> Reading:
        return Reading(self.form, self.spec, timezone.localtime())

    @cached_property
    def _document(self) -> Document:
        document = to_document(self.spec, secrets=True) | self._reading.authors_part()
        if self.trusted:
            document |= self._reading.administrators_part()
        else:  # an exception for an entry since deleted would stop an author who cannot remove it
            kinds = {entry.kind for entry in self.denylist.entries}
            document["allow"] = [each for each in document.get("allow", ()) if each["kind"] in kinds]
        if self._slug_taken:
            document["slug"] = self.form.text("slug") or free_slug(self.form.text("title"), self._slug_taken)
        return document

    def _judged(self, document: Document) -> tuple[FormSpec | None, list[tuple[Place | None, str]]]:
        found: list[tuple[Place | None, str]] = list(self._reading.slips)
        try:
            spec = checked(document, self.denylist)
        except FormError as error:
            return None, found + [(self._reading.place_of(each.path), each.message) for each in error.problems]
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

    def draft(self) -> tuple[FormSpec | None, list[Mistake]]:
        """The form to try out, or what stops that. It needs no title or slug yet, and reaches no other system."""
        unfinished = {"title": self._document["title"] or _("New form"), "slug": "draft", "action": None, "wecom": None}
        spec, found = self._judged(self._document | unfinished)
        return spec, _mistakes(found)

    def input_of(self, key: str | None) -> str:
        """The id of the input that names the field with this key, or nothing."""
        rows = (self._reading.fields[row_id] for row_id, each in self._reading.keys.items() if each == key)
        return next((row["label"].auto_id for row in rows), "")
