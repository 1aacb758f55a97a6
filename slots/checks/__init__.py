"""Judges a form that someone wrote, by the settings that `slots.schema` declares, and says what to do about it."""

import json

from django.utils.translation import gettext as _

from slots.denylist import Denylist
from slots.document import from_document, to_document
from slots.schema.fields import MAX_FIELDS
from slots.schema.form import FORM
from slots.schema.parts import FormError, Part, Problem
from slots.schema.setting import Scope
from slots.spec import FormSpec

__all__ = ["MAX_FIELDS", "FormError", "Problem", "checked"]

MAX_CHARACTERS = 500_000  # so that every export is small enough to import


def checked(document: object, denylist: Denylist) -> FormSpec:
    """The form of an untrusted JSON document, with canonical values. Raises only FormError, with every problem."""
    if not isinstance(document, dict):
        raise FormError([Problem((), _("A form is one JSON object, with a slug, a title and fields."))])
    part = Part(document, (), [])
    spec = FORM.check(part, Scope(denylist))
    if part.problems:
        raise FormError(dict.fromkeys(part.problems))
    stored = to_document(spec, secrets=True)
    if len(json.dumps(stored, ensure_ascii=False)) > MAX_CHARACTERS:
        raise FormError([Problem((), _("The form is too large. Keep it to %d characters in all.") % MAX_CHARACTERS)])
    return from_document(stored)  # exactly as it will be read back
