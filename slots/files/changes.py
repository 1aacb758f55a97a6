"""What differs between two versions of a form, in the language of the page. No secret is shown."""

from collections.abc import Iterator
from dataclasses import replace

from django.utils.translation import gettext as _

from slots.fieldtypes import kind_of
from slots.schema.fields import FIELD
from slots.schema.form import FORM
from slots.schema.parts import page_language
from slots.schema.setting import Facts
from slots.schema.sheet import Pen
from slots.schema.trust import all_secrets
from slots.spec import FieldSpec, FormSpec
from slots.vocabulary import named


def differences(old: FormSpec | None, new: FormSpec) -> list[str]:
    """One plain sentence for each change, and none if the forms are the same. A new form has all its settings told."""
    before, after = Pen(old or replace(FORM.blank, title=new.title), page_language()), Pen(new, page_language())
    if old is None:
        old = before.form
        found = [_("New form “%s”.") % new.title, *_stated(FORM.facts(old, before), FORM.facts(new, after))]
    else:
        found = list(_compare(FORM.facts(old, before), FORM.facts(new, after)))
    for field in new.fields:
        if (was := old.by_key.get(field.key)) is None:
            found.append(_added(field, after))
        elif was != field:
            changes = _compare(FIELD.facts(was, before), FIELD.facts(field, after))
            found += [_titled(_("Field “%s”") % field.label, change) for change in changes]
    found += [_("The field “%s” is removed.") % field.label for field in old.fields if field.key not in new.by_key]
    if [key for key in old.by_key if key in new.by_key] != [key for key in new.by_key if key in old.by_key]:
        found.append(_("The fields are in a new order: %s.") % after.joiner.join(field.label for field in new.fields))
    if all_secrets(old) != all_secrets(new):
        found.append(_("A secret is changed."))
    return found or ([_("Only the order of some entries is changed.")] if old != new else [])


def _titled(title: str, text: str) -> str:
    return _("%(place)s: %(problem)s") % {"place": title, "problem": text}


def _stated(blank: Facts, facts: Facts) -> list[str]:
    """Of something new: each setting that does not have its default."""
    differing = {name: fact for name, fact in facts.items() if fact != blank[name]}
    return [_titled(name, fact if isinstance(fact, str) else " | ".join(fact)) for name, fact in differing.items()]


def _added(field: FieldSpec, pen: Pen) -> str:
    settings = _stated(FIELD.facts(FieldSpec(field.key, field.label, field.type), pen), FIELD.facts(field, pen))
    told = ("；" if pen.language == "zh" else "; ").join([named(kind_of(field).names, pen.language), *settings])
    return _("The field “%(label)s” is added (%(type)s).") % {"label": field.label, "type": told}


def _compare(old: Facts, new: Facts) -> Iterator[str]:
    for name, after in new.items():
        before = old[name]
        words = {"name": name, "old": before, "new": after}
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
