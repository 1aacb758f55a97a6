"""Staff's typed values and a stage, as one change."""

from collections.abc import Mapping

from django.utils import timezone
from django.utils.translation import gettext as _

from conversations.engine.commands import SetStage
from conversations.models import TicketRecord
from conversations.tickets.storing import Origin, apply
from slots import catalog
from slots.platform.database import writing
from slots.platform.refusals import Refused
from slots.spec import FieldSpec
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
