"""What only administrators may see or set, and the secrets that a saved form keeps."""

from dataclasses import replace
from typing import Any

from slots.denylist import Denylist
from slots.document import secrets_of
from slots.schema.form import FORM, connections
from slots.schema.stages import hidden_from_authors
from slots.spec import MASK, FormSpec, Notice


def with_connections(form: FormSpec, source: FormSpec) -> FormSpec:
    """The form with the webhook and channels of `source`."""
    return replace(form, **{each.key: each.of(source) for each in connections()})


def unconnected(form: FormSpec) -> FormSpec:
    return with_connections(form, FORM.blank)


def for_authors(form: FormSpec) -> FormSpec:
    """Without outside addresses, since one can itself be a credential."""
    return replace(unconnected(form), notify=tuple(map(hidden_from_authors, form.notify)))


def all_secrets(form: FormSpec) -> list[str]:
    holders = [*(each.of(form) for each in connections()), *form.notify]
    return sorted(secret for holder in holders if holder for secret in secrets_of(holder).values() if secret)


def _with_secrets(record: Any, stored: Any) -> Any:
    return replace(record, **{name: value or getattr(stored, name) for name, value in secrets_of(record).items()})


def _addressed(notice: Notice, stored: FormSpec, trusted: bool) -> Notice:
    notice = notice if trusted else replace(notice, secret="")
    for old in stored.notify:
        if old.via is notice.via and notice.to in (old.to, old.masked().to):
            return _with_secrets(replace(notice, to=old.to), old)
    return notice if notice.to_field or (trusted and not notice.waiting) else replace(notice, to=MASK)


def over(stored: FormSpec, form: FormSpec, denylist: Denylist, *, trusted: bool) -> FormSpec:
    """The form as it may be saved over `stored`. A secret or an address that it leaves out or masks is kept.

    Unless `trusted`, what is for administrators stays as stored, and a notice to a new fixed address waits for an
    administrator to give it. So a stored secret never goes to an address that an author named.
    """
    if not trusted:
        form = replace(form, **{each.key: each.of(stored) for each in FORM.settings if each.administrators})
        kinds = {entry.kind for entry in denylist.entries}
        # An exception for an entry since deleted would stop an author, who cannot remove it.
        form = replace(form, allow=tuple(each for each in form.allow if each.kind in kinds))
    for each in connections():
        if each.of(form) != each.of(FORM.blank) and each.of(stored):
            form = replace(form, **{each.key: _with_secrets(each.of(form), each.of(stored))})
    return replace(form, notify=tuple(_addressed(notice, stored, trusted) for notice in form.notify))
