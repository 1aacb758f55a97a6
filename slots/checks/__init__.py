"""Judges a form that someone wrote, and says what to do about each mistake."""

import json
import re

from django.utils.translation import get_language
from django.utils.translation import gettext as _

from slots.checks.connections import read_action, read_wecom
from slots.checks.fields import check_names, read_field
from slots.checks.links import check_cycles, read_rule, with_links
from slots.checks.parts import MAX_PHRASE, FormError, Part, Problem, shown
from slots.checks.stages import read_notice, read_stage
from slots.denylist import Denylist
from slots.document import from_document, to_document
from slots.spec import Allowance, Faq, FieldSpec, FormSpec, Language

__all__ = ["FormError", "Problem", "checked"]

MAX_SLUG = 80
MAX_FIELDS = 200
MAX_RULES = 200
MAX_FAQS = 1000
MAX_ANSWER = 4000
MAX_CHARACTERS = 500_000  # so that every export is small enough to import


def checked(document: object, denylist: Denylist) -> FormSpec:
    """The form of an untrusted JSON document, with canonical values. Raises only FormError, with every problem."""
    if not isinstance(document, dict):
        raise FormError([Problem((), _("A form is one JSON object, with a slug, a title and fields."))])
    form = Part(document, (), [])
    form.only(*FormSpec.__annotations__)
    slug, title, language = _slug(form), form.text("title", required=True), _language(form)

    if not form.has("fields"):
        form.complain("fields", _("The form has no fields. Add at least one."))
    read = [(part, *read_field(part)) for part in form.parts("fields", MAX_FIELDS, _("Field %d"))]
    known = {field.key: field if sound else None for _part, field, sound in read if field.key}
    fields = [(part, with_links(part, field, known)) for part, field, _sound in read]
    check_names(fields)
    check_cycles(fields)
    allow = _allowances(form, denylist)
    for part, field in fields:
        _check_denied(part, field, allow, denylist)

    spec = FormSpec(
        slug=slug,
        title=title,
        fields=tuple(field for _part, field in fields),
        language=language,
        triggers=form.phrases("triggers"),
        handoff=tuple(read_rule(part, known) for part in form.parts("handoff", MAX_RULES, _("Handoff rule %d"))),
        faqs=tuple(map(_faq, form.parts("faqs", MAX_FAQS, _("FAQ %d")))),
        allow=allow,
        action=read_action(form.part("action")),
        wecom=read_wecom(form.part("wecom")),
        stages=tuple(map(read_stage, form.parts("stages", MAX_RULES, _("Stage %d")))),
        notify=tuple(read_notice(part, known) for part in form.parts("notify", MAX_RULES, _("Notice %d"))),
    )
    if form.problems:
        raise FormError(dict.fromkeys(form.problems))
    stored = to_document(spec, secrets=True)
    if len(json.dumps(stored, ensure_ascii=False)) > MAX_CHARACTERS:
        raise FormError([Problem((), _("The form is too large. Keep it to %d characters in all.") % MAX_CHARACTERS)])
    return from_document(stored)  # exactly as it will be read back


def _slug(form: Part) -> str:
    slug = form.text("slug", MAX_SLUG, required=True)
    if slug and not re.fullmatch(r"[\w-]+", slug):
        form.complain("slug", _("The short name “%s” may have only letters, digits, - and _.") % shown(slug))
    return slug


def _language(form: Part) -> Language:
    language = form.text("language").lower().replace("_", "-").partition("-")[0]
    if language not in ("", "zh", "en"):
        form.complain("language", _("The language must be zh (Chinese) or en (English)."))
    return "en" if language == "en" else "zh"


def _faq(part: Part) -> Faq:
    part.only("questions", "answer")
    return Faq(part.phrases("questions", required=True), part.text("answer", MAX_ANSWER, required=True, lines=True))


def _allowances(form: Part, denylist: Denylist) -> tuple[Allowance, ...]:
    kinds = [entry.kind for entry in denylist.entries]
    allowed: dict[str, Allowance] = {}
    for part in form.parts("allow", MAX_RULES, _("Denylist exception %d")):
        part.only("kind", "reason")
        kind, reason = part.text("kind", required=True), part.text("reason", MAX_PHRASE, required=True, lines=True)
        if kind and kind not in kinds:
            hint = _("These are allowed: %s.") % ", ".join(kinds)
            part.complain("kind", _("The denylist has no entry “%s”.") % shown(kind) + " " + hint)
        allowed.setdefault(kind, Allowance(kind, reason))
    return tuple(allowed.values())


def _check_denied(part: Part, field: FieldSpec, allow: tuple[Allowance, ...], denylist: Denylist) -> None:
    for kind in sorted(denylist.asked_by(field)):
        names = {"name": denylist.name(kind, "zh" if (get_language() or "").startswith("zh") else "en"), "kind": kind}
        if all(allowance.kind != kind for allowance in allow):
            message = _(
                "It asks for something on the denylist: %(name)s. Remove the field or, if the task really needs it, "
                "have an administrator add it to this form's exceptions to the denylist, with a reason "
                "(in a file: allow “%(kind)s”)."
            )
            part.complain("label", message % names)
        if field.remember:
            part.complain(
                "remember", _("What is on the denylist (%(name)s) is never remembered. Switch that off.") % names
            )
