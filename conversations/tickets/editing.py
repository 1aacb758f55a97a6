"""Staff's typed values and a stage, as one change."""

import hashlib
from collections.abc import Mapping

from django.utils import timezone
from django.utils.translation import gettext as _

from conversations.engine import Ticket
from conversations.engine.commands import SetStage
from conversations.models import TicketRecord
from conversations.tickets.storing import Origin, apply
from slots import catalog
from slots.platform.database import writing
from slots.platform.refusals import Refused
from slots.spec import FieldSpec, FormSpec
from slots.text import MAX_MESSAGE, clean
from slots.values import parse_value
from understanding.changes import Change, Clear, Invalid, Set


def typed(field: FieldSpec, text: str) -> Change:
    """What staff mean by typing this into a field: it is read like an answer, and nothing empties the field."""
    if len(text) > MAX_MESSAGE:
        raise Refused(_("That is too long. The most is %d characters.") % MAX_MESSAGE)
    if not (text := clean(text)):
        return Clear(field.key)
    value = parse_value(field, text, timezone.localtime())
    return Invalid(field.key) if value is None else Set(field.key, value, words=text)


def edit(record: TicketRecord, texts: Mapping[str, str], stage: str | None, origin: Origin) -> None:
    """Takes all of it, or raises `Refused` and takes none. `texts` is by field key."""
    fields = catalog.required(record.form_id).spec.by_key
    if unknown := [key for key in texts if key not in fields]:
        raise Refused(_("The form has no field “%s”.") % clean(unknown[0])[:80])
    changes = [typed(fields[key], text) for key, text in texts.items()]
    with writing():
        outcome = apply(record.pk, changes if stage is None else [*changes, SetStage(clean(stage))], origin)
        if outcome.rejected:
            raise Refused(" ".join(cause for _change, cause in outcome.rejected))


def fingerprint(form: FormSpec, ticket: Ticket) -> str:
    """Names what somebody who sets a stage has judged: the user's values, and the stage that the ticket was in."""
    values = hashlib.sha256(repr(ticket.user_values(form)).encode()).hexdigest()[:12]
    return f"{values}:{ticket.stage}"


def edit_as_seen(
    record: TicketRecord, inputs: Mapping[str, tuple[str, str | None]], stage: str, seen: str, origin: Origin
) -> None:
    """`edit` from a page, refused if the locked `record` has changed since. `seen` is the page's `fingerprint`.

    `inputs` has, by key, each typed text and the value that it replaces. An empty `stage` leaves the stage alone.
    """
    form = catalog.required(record.form_id).spec
    # A second click finds the ticket in the wanted stage already, and changes nothing.
    if stage and fingerprint(form, record.ticket) not in (seen, f"{seen.partition(':')[0]}:{stage}"):
        raise Refused(_("The ticket changed after you last saw it. Look at it again first."))
    values = record.ticket.values(form)
    for key, (text, old) in inputs.items():
        field, current = form.by_key[key], values.get(key, "")
        if old is not None and current != clean(old) and getattr(typed(field, text), "value", "") != current:
            raise Refused(
                _("Somebody changed “%(label)s” to “%(value)s” while you were typing. Save again to replace it.")
                % {"label": field.label, "value": current}
            )
    edit(record, {key: text for key, (text, _old) in inputs.items()}, stage or None, origin)
