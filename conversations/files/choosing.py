"""Staff choose which of a ticket's own files are in a field, such as one that the user sent them in a handoff."""

from collections.abc import Sequence

from django.db.models import Q
from django.utils.translation import gettext as _

from conversations import tickets
from conversations.files.models import SentFile
from conversations.models import TicketRecord
from slots.fieldtypes.attachments import MOST_FILES
from slots.platform.refusals import Refused
from slots.spec import JOINER, FieldSpec
from understanding.changes import Clear, Set


def of_ticket(record: TicketRecord) -> list[str]:
    return list(SentFile.objects.filter(Q(ticket=record) | Q(turn__ticket=record)).values_list("name", flat=True))


def choose(record: TicketRecord, field: FieldSpec, names: Sequence[str], seen: str, origin: tickets.Origin) -> None:
    """Call it in a transaction, with `record` locked. `seen` is the value that the page showed. Raises `Refused`."""
    value = JOINER.join(names)
    if record.ticket.stored.get(field.key, "") not in (seen, value):
        raise Refused(_("The ticket changed after you last saw it. Look at it again first."))
    if not set(names) <= set(of_ticket(record)):
        raise Refused(_("There is no such file, or it has been deleted."))
    if len(names) > MOST_FILES:
        raise Refused(_("A field holds at most %d files.") % MOST_FILES)
    for _change, cause in tickets.apply(
        record.pk, [Set(field.key, value) if names else Clear(field.key)], origin
    ).rejected:
        raise Refused(cause)
    SentFile.objects.filter(name__in=names).update(ticket=record, field=field.key)
