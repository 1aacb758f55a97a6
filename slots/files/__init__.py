"""Forms to and from files. An import is `read_form`, then `prepare`, then `slots.catalog.save_form`."""

import json
from collections import Counter
from dataclasses import replace
from pathlib import PurePath

from django.utils.translation import gettext as _

from slots.catalog import by_slug
from slots.checks import FormError, Problem, checked
from slots.checks.parts import Path, shown
from slots.denylist import Denylist
from slots.document import to_document
from slots.files.changes import differences
from slots.files.rows import MAX_BYTES, Row, Sheet, check_size, decoded, placed, plain_heading, read_rows, refusal
from slots.files.sheet_form import read_sheet_form
from slots.files.workbook import template, write_workbook
from slots.models import Form
from slots.privacy import store
from slots.spec import FormSpec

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


def read_form(name: str, content: bytes, denylist: Denylist) -> FormSpec:
    """The form in a .json, .xlsx or .csv file. Raises FormError, whose messages name the place and the cause.

    A sheet takes what it has no column for from the stored form of its slug. So show the result only to someone who
    may change that form.
    """
    if PurePath(name).suffix.lower() != ".json":
        return read_sheet_form(name, content, denylist)
    document = _parsed(content)
    try:
        return checked(document, denylist)
    except FormError as error:
        raise FormError(placed(_json_place(problem.path), problem) for problem in error.problems) from None


def prepare(spec: FormSpec, *, trusted: bool) -> FormSpec:
    """The form as it should be stored over the one of its slug, checked again. Raises FormError.

    Only administrators and the command are `trusted`. For anyone else the action, WeCom and the denylist exceptions
    stay as stored, so a stored secret never goes to an address that they named.
    """
    found = by_slug(spec.slug)
    stored = found.spec if found else FormSpec(spec.slug, "", ())
    if not found:
        _check_slug_is_free(spec.slug)
    if not trusted:
        spec = replace(spec, action=stored.action, wecom=stored.wecom, allow=stored.allow)
    if spec.action.type == "webhook" and not spec.action.secret:
        spec = replace(spec, action=replace(spec.action, secret=stored.action.secret))
    if spec.wecom and stored.wecom:
        kept = {key: getattr(spec.wecom, key) or getattr(stored.wecom, key) for key in ("secret", "token", "aes_key")}
        spec = replace(spec, wecom=replace(spec.wecom, **kept))
    denylist = store.current()
    if not trusted:  # an exception for an entry since deleted would stop an author who cannot remove it
        kinds = {entry.kind for entry in denylist.entries}
        spec = replace(spec, allow=tuple(each for each in spec.allow if each.kind in kinds))
    return checked(to_document(spec, secrets=True), denylist)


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
