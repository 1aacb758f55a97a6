"""What differs between two versions of a form, in the language of the page. No secret is shown."""

from collections.abc import Iterable, Iterator

from django.utils.translation import get_language
from django.utils.translation import gettext as _

from slots.authoring.names import SETTINGS, TYPES
from slots.checks.parts import shown
from slots.files import layout
from slots.files.workbook import condition_text
from slots.spec import NO, YES, FieldSpec, FormSpec, Language
from slots.vocabulary import BOOLEAN_NAMES

Facts = dict[str, str | list[str]]


def differences(old: FormSpec | None, new: FormSpec) -> list[str]:
    """One plain sentence for each change, and none if the forms are the same."""
    if old is None:
        return [_("New form “%s”.") % new.title, *(_added(field) for field in new.fields)]
    found = list(_compare(_form_facts(old), _form_facts(new)))
    for field in new.fields:
        if (before := old.by_key.get(field.key)) is None:
            found.append(_added(field))
        elif before != field:
            place = _("Field “%s”") % field.label
            changes = _compare(_field_facts(old, before), _field_facts(new, field))
            found += [_("%(place)s: %(problem)s") % {"place": place, "problem": change} for change in changes]
    found += [_("The field “%s” is removed.") % field.label for field in old.fields if field.key not in new.by_key]
    if [key for key in old.by_key if key in new.by_key] != [key for key in new.by_key if key in old.by_key]:
        found.append(_("The fields are in a new order: %s.") % _listed(field.label for field in new.fields))
    if _secrets(old) != _secrets(new):
        found.append(_("A secret is changed."))
    return found or ([_("Only the order of some entries is changed.")] if old != new else [])


def _language() -> Language:
    return "zh" if (get_language() or "").startswith("zh") else "en"


def _listed(texts: Iterable[str]) -> str:
    return layout.JOINERS[_language()].join(texts)


def _added(field: FieldSpec) -> str:
    kind = str(TYPES[field.type])
    if options := [option.value for option in field.options if option.value not in (YES, NO)]:
        kind = _("%(place)s: %(problem)s") % {"place": kind, "problem": shown(" | ".join(options))}
    return _("The field “%(label)s” is added (%(type)s).") % {"label": field.label, "type": kind}


def _secrets(form: FormSpec) -> tuple[str, ...]:
    return form.action.secret, *((form.wecom.secret, form.wecom.token, form.wecom.aes_key) if form.wecom else [""] * 3)


def _form_facts(form: FormSpec) -> Facts:
    return {
        "title": form.title,
        "slug": form.slug,
        "language": layout.written(layout.LANGUAGES[form.language], _language()),
        "triggers": list(form.triggers),
        "handoff": [
            f"{condition_text(form, rule.condition, _language()) or _listed(rule.keywords)} → {rule.reason}"
            for rule in form.handoff
        ],
        "faqs": [f"{' / '.join(faq.questions)} → {faq.answer}" for faq in form.faqs],
        _("denylist exceptions"): [f"{allowance.kind} → {allowance.reason}" for allowance in form.allow],
        _("The webhook"): form.action.url,
        _("The WeCom app"): f"{form.wecom.corp_id} {form.wecom.agent_id}".strip() if form.wecom else "",
    }


def _field_facts(form: FormSpec, field: FieldSpec) -> Facts:
    said = BOOLEAN_NAMES[_language()]
    return {
        "label": field.label,
        "type": str(TYPES[field.type]),
        "question": field.question,
        "aliases": list(field.aliases),
        "unit": field.unit,
        "min": field.min or "",
        "max": field.max or "",
        "options": [option.value for option in field.options],
        "synonyms": [f"{option.value} = {synonym}" for option in field.options for synonym in option.synonyms],
        "required": said[YES if field.required else NO],
        "ask_if": condition_text(form, field.ask_if, _language()),
        "derive": form.by_key[field.derive.source].label if field.derive else "",
        "map": [f"{cause} → {effect}" for cause, effect in field.derive.pairs] if field.derive else [],
        "expires_after_days": str(field.expires_after_days or ""),
        "remember": said[YES if field.remember else NO],
    }


def _compare(old: Facts, new: Facts) -> Iterator[str]:
    for key, after in new.items():
        before, name = old[key], str(SETTINGS.get(key, key))
        words = {"name": name[0].upper() + name[1:], "old": before, "new": after}
        if before == after:
            continue
        if isinstance(after, str):
            if before and after:
                yield _("%(name)s: “%(old)s” becomes “%(new)s”.") % words
            else:
                yield (_("%(name)s: added “%(new)s”.") if after else _("%(name)s: removed “%(old)s”.")) % words
            continue
        between = _("”, “")
        if added := [item for item in after if item not in before]:
            yield _("%(name)s: added “%(new)s”.") % (words | {"new": between.join(added)})
        if removed := [item for item in before if item not in after]:
            yield _("%(name)s: removed “%(old)s”.") % (words | {"old": between.join(removed)})
        if not added and not removed:
            yield _("%(name)s: in a new order.") % words
