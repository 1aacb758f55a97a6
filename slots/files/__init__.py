"""Forms to and from files. An import is `read_form`, then `prepare`, then `slots.catalog.save_form`."""

import json
from collections import Counter
from dataclasses import replace
from pathlib import PurePath

from django.utils.translation import gettext as _

from slots.catalog import by_slug
from slots.checks import FormError, Problem, checked
from slots.denylist import Denylist
from slots.document import to_document
from slots.files.changes import differences
from slots.files.rows import MAX_BYTES, Row, Sheet, check_size, decoded, read_rows, refusal
from slots.files.sheet_form import read_sheet_form
from slots.files.workbook import template, write_workbook
from slots.lists import uses
from slots.models import Form
from slots.privacy import store
from slots.schema import trust
from slots.schema.parts import Path, placed, shown
from slots.schema.sheet import plain_heading
from slots.spec import FormSpec, Notice, Occasion

__all__ = [
    "MAX_BYTES",
    "Row",
    "Sheet",
    "differences",
    "plain_heading",
    "prepare",
    "read_form",
    "read_rows",
    "template",
    "write_json",
    "write_workbook",
]


def read_form(name: str, content: bytes, denylist: Denylist, *, slug: str = "", alone: bool = False) -> FormSpec:
    """The form in a .json, .xlsx or .csv file. Raises FormError, whose messages name the place and the cause.

    `slug` replaces the file's own. A sheet takes what it has no column for from the stored form of that slug, unless
    it is read `alone`. So show the result only to someone who may change that form.
    """
    if PurePath(name).suffix.lower() != ".json":
        return read_sheet_form(name, content, denylist, slug, alone)
    document = _parsed(content)
    try:
        return checked(document | {"slug": slug} if slug and isinstance(document, dict) else document, denylist)
    except FormError as error:
        raise FormError(placed(_json_place(problem.path), problem) for problem in error.problems) from None


def prepare(spec: FormSpec, *, trusted: bool, lists: uses.Reach | None = None) -> FormSpec:
    """The form as it should be stored over the one of its slug, checked again. Raises FormError.

    Only administrators and the command are `trusted`; `slots.schema.trust.over` says what that allows. Anybody else
    makes new use only of `lists`.
    """
    found, denylist = by_slug(spec.slug), store.current()
    if not found:
        _check_slug_is_free(spec.slug)
    elif not spec.notify:  # handoff notices were once set apart from the form, so older files do not have them
        spec = replace(spec, notify=tuple(each for each in found.spec.notify if _is_only_on_handoff(each)))
    spec = trust.over(found.spec if found else FormSpec(spec.slug, "", ()), spec, denylist, trusted=trusted)
    spec, reach = checked(to_document(spec, secrets=True), denylist), uses.reach_of() if trusted else lists or {}
    if problems := uses.problems(spec, found.spec if found else None, reach, trusted=trusted):
        raise FormError(problems)
    return spec


def _is_only_on_handoff(notice: Notice) -> bool:
    return notice.on == (Occasion.HANDOFF,) and not notice.condition and not notice.to_field


def write_json(spec: FormSpec) -> bytes:
    """The whole form but its secrets."""
    return (json.dumps(to_document(spec), ensure_ascii=False, indent=2) + "\n").encode()


def _check_slug_is_free(slug: str) -> None:
    """On Windows and macOS, slugs that differ only in case would share one table file."""
    for taken in Form.objects.values_list("slug", flat=True):
        if taken.casefold() == slug.casefold():
            message = _("The form “%s” differs only in capitals. Spell it the same to update it, or use another name.")
            raise FormError([Problem(("slug",), message % taken)])


def _parsed(content: bytes) -> object:
    check_size(content)
    try:
        return json.loads(decoded(content), object_pairs_hook=_without_repeats)
    except json.JSONDecodeError as error:
        place = _("Line %(line)d, column %(column)d") % {"line": error.lineno, "column": error.colno}
        message = _("This is not valid JSON (%s). Look for a missing or extra comma, quote or bracket.")
        raise refusal(message % error.msg, place) from None
    except (RecursionError, ValueError):
        raise refusal(_("The JSON is nested too deeply, or holds too long a number.")) from None


def _without_repeats(pairs: list[tuple[str, object]]) -> dict[str, object]:
    found = dict(pairs)
    if len(found) < len(pairs):
        key = Counter(key for key, _value in pairs).most_common(1)[0][0]
        raise refusal(_("“%s” is given twice in one object. Keep one.") % shown(key))
    return found


def _json_place(path: Path) -> str:
    return "".join(f"[{step}]" if isinstance(step, int) else f".{step}" for step in path).removeprefix(".")
