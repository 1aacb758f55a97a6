"""The one way in and out of stored forms."""

from dataclasses import dataclass

from django.dispatch import Signal

from slots.authoring.renames import Renames, stated_renames
from slots.document import from_document, to_document
from slots.lists.store import attached
from slots.models import Form, FormVersion
from slots.platform import sql, vault
from slots.platform.database import after_commit, writing
from slots.spec import FormSpec

# Sent inside the transaction of each change, with `form` (a LiveForm), `before` (its FormSpec until now, or None),
# `renames` and `author`.
form_saving = Signal()
# Sent after the commit of each change, with `form` (a LiveForm).
form_saved = Signal()


@dataclass(frozen=True)
class LiveForm:
    """A form as it is now, with its place in the database."""

    id: int
    version: int
    spec: FormSpec


_parsed: dict[int, tuple[object, LiveForm]] = {}


def _live(**lookup: int | str) -> LiveForm | None:
    for stamp in sql.values(Form, ("id", "version", "updated_at"), **lookup):
        cached = _parsed.get(stamp[0])
        if cached and cached[0] == tuple(stamp):
            return cached[1]
    form = sql.first(Form, **lookup)
    return live(form) if form else None


def live(form: Form) -> LiveForm:
    stamp = (form.pk, form.version, form.updated_at)
    cached = _parsed.get(form.pk)
    if cached is None or cached[0] != stamp:
        spec = from_document(vault.with_secrets(form.pk, form.definition))
        cached = _parsed[form.pk] = stamp, _with_lists(form, spec)
    return cached[1]


def _with_lists(form: Form, spec: FormSpec) -> LiveForm:
    """A student's form reaches no list."""
    return LiveForm(form.pk, form.version, spec if not spec.list_fields or form.practice else attached(spec))


def by_slug(slug: str) -> LiveForm | None:
    return _live(slug=slug)


def by_id(form_id: int) -> LiveForm | None:
    return _live(id=form_id)


def save_form(spec: FormSpec, author: str = "", *, renames: Renames | None = None) -> Form:
    """Creates or updates the form with this slug, from a checked `spec`. An unchanged form keeps its version.

    Its tickets follow `renames`, or without them those that the two versions show.
    """
    public, whole = to_document(spec), to_document(spec, secrets=True)
    with writing():
        form = Form.objects.select_for_update().filter(slug=spec.slug).first() or Form(slug=spec.slug, version=0)
        before = form.definition
        if before is None or vault.with_secrets(form.pk, before) != whole:
            old = live(form).spec if before else None
            form.title, form.definition, form.version = spec.title, public, form.version + 1
            form.saved_by_request = ""
            form.save()
            vault.keep_for_form(form.pk, before or {}, public, whole)
            FormVersion.objects.create(form=form, number=form.version, definition=public, author=author)
            renames = stated_renames(old or spec, spec) if renames is None else renames
            form_saving.send(Form, form=_with_lists(form, spec), before=old, renames=renames, author=author)
            after_commit(lambda: form_saved.send(Form, form=live(form)))
    return form


def required(form_id: int) -> LiveForm:
    """The form of a stored ticket or conversation, which cannot outlive it."""
    form = by_id(form_id)
    if form is None:
        raise Form.DoesNotExist(form_id)
    return form


def former_fields(slug: str) -> dict[str, str]:
    """The label that each key had last in the form's history, the latest first."""
    labels: dict[str, str] = {}
    versions = FormVersion.objects.filter(form__slug=slug).order_by("-number")
    for fields in versions.values_list("definition__fields", flat=True).iterator():
        labels |= {field["key"]: field["label"] for field in fields if field["key"] not in labels}
    return labels
