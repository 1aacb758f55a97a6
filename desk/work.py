"""What staff do to a ticket. The engine decides each change; this module adds claims and who did it."""

from collections.abc import Mapping
from typing import Any

from django.contrib.auth.models import User
from django.dispatch import receiver
from django.utils import timezone
from django.utils.translation import gettext as _

from conversations import tickets
from conversations.engine import Actor, Outcome, Ticket, commands
from conversations.files import choosing
from conversations.models import JournalEntry, TicketRecord
from conversations.tables import sync
from conversations.tickets import editing
from desk.models import Claim
from slots.platform.database import writing
from slots.platform.refusals import Refused
from slots.spec import JOINER, FieldSpec, FieldType
from slots.text import MAX_MESSAGE, clean
from slots.vocabulary import State
from understanding.changes import Change, Set


def _locked(record: TicketRecord) -> TicketRecord:
    found = TicketRecord.objects.select_for_update().filter(pk=record.pk).first()
    if found is None:
        raise Refused(_("This ticket has been deleted."))
    return found


def _editable(record: TicketRecord, user: User) -> TicketRecord:
    """The ticket, locked, unless a colleague has claimed it."""
    found = _locked(record)
    if held := Claim.objects.filter(ticket=found).exclude(user=user).select_related("user").first():
        raise Refused(_("%s has claimed this ticket.") % held.user.get_username())
    return found


def _origin(user: User) -> tickets.Origin:
    return tickets.Origin(Actor.STAFF, "desk", user.get_username())


def _apply(record: TicketRecord, user: User, change: Change) -> Outcome:
    """Call it inside a transaction, which a refusal rolls back."""
    outcome = tickets.apply(record.pk, [change], _origin(user))
    if outcome.rejected:
        raise Refused(" ".join(cause for _change, cause in outcome.rejected))
    return outcome


def _typed(text: str) -> str:
    if len(text) > MAX_MESSAGE:
        raise Refused(_("That is too long. The most is %d characters.") % MAX_MESSAGE)
    return clean(text)


def claim(record: TicketRecord, user: User, instead_of: str = "") -> None:
    """Gives the ticket to `user`, unless a colleague other than the one named `instead_of` has it."""
    with writing():
        if _locked(record).state != State.HANDOFF:
            raise Refused(_("This ticket is no longer waiting for a person."))
        held, _new = Claim.objects.get_or_create(ticket_id=record.pk, defaults={"user": user})
        if held.user_id == user.pk:
            return
        if held.user.get_username() != instead_of:
            raise Refused(_("%s has claimed this ticket.") % held.user.get_username())
        Claim.objects.filter(pk=held.pk).update(user=user, at=timezone.now())


def release(record: TicketRecord, user: User) -> None:
    with writing():
        Claim.objects.filter(ticket=record, user=user).delete()


@receiver(tickets.ticket_changed)
def _end_claim(record: TicketRecord, before: Ticket | None, after: Ticket, **_sent: Any) -> None:
    if before and before.state is State.HANDOFF and after.state is not State.HANDOFF:
        Claim.objects.filter(ticket=record).delete()


def take_from_bot(record: TicketRecord, user: User) -> None:
    with writing():
        _apply(_locked(record), user, commands.HandOver())
        claim(record, user)


def reply(
    record: TicketRecord, user: User, text: str, *, message_id: str | None = None, verbatim: bool = False
) -> None:
    """Replying claims the ticket, so that two people never answer one user. A repeated `message_id` does nothing."""
    if not _typed(text):
        raise Refused(_("Write a reply first."))
    with writing():
        locked = _editable(record, user)
        if message_id and locked.turns.filter(message_id=message_id).exists():
            return
        tickets.staff_reply(record, text, user.get_username(), message_id=message_id, verbatim=verbatim)
        claim(record, user)


def hand_back(record: TicketRecord, user: User) -> None:
    with writing():
        claim(record, user)
        _apply(record, user, commands.HandBack())


def close(record: TicketRecord, user: User, *, done: bool, reason: str = "") -> Outcome:
    """The desk's one way to finish or fail a ticket."""
    with writing():
        claim(record, user)
        return _apply(record, user, commands.Finish() if done else commands.Fail(_typed(reason)))


def retry(record: TicketRecord, user: User) -> None:
    with writing():
        if _locked(record).state == State.HANDOFF:
            claim(record, user)
        _apply(record, user, commands.Retry())


def edit(record: TicketRecord, user: User, field: FieldSpec, text: str, seen: str) -> None:
    with writing():
        if field.type is FieldType.FILE:
            choosing.choose(_editable(record, user), field, text.split(JOINER) if text else [], seen, _origin(user))
        else:
            editing.edit_as_seen(_editable(record, user), {field.key: (text, seen)}, "", "", _origin(user))


def advance(
    record: TicketRecord, user: User, stage: str, typed: Mapping[str, tuple[str, str | None]], seen: str
) -> None:
    """Sets staff fields and, if one is given, the stage, as one change. `seen` is the page's `fingerprint`."""
    with writing():
        editing.edit_as_seen(_editable(record, user), typed, stage, seen, _origin(user))


def admit(record: TicketRecord, user: User) -> None:
    """Takes a ticket off the waiting list, on a form that has no stage to move it to."""
    with writing():
        _apply(_editable(record, user), user, commands.SetStage(""))


def settle(record: TicketRecord, user: User, problem_id: int) -> None:
    """Of a doubtful edit in the table, takes the value that the saved copy had."""
    with writing():
        if cause := sync.settle(_editable(record, user).form_id, problem_id, user.get_username()):
            raise Refused(cause)


def restore(record: TicketRecord, user: User, entry: JournalEntry) -> None:
    """Brings back the value that `entry` replaced."""
    if not entry.field or entry.old is None:
        raise Refused(_("There is no earlier value here."))
    with writing():
        _apply(_editable(record, user), user, Set(entry.field, entry.old))
