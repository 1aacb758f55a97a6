"""The link in a notice, with which its reader deals with that one ticket without an account."""

import datetime as dt

from django.core import signing
from django.urls import reverse
from django.utils.translation import gettext as _

from conversations.engine import EventKind
from conversations.models import TicketRecord
from conversations.outgoing.models import site_url
from conversations.outgoing.notices import readers
from conversations.outgoing.notices.readers import Reader
from slots.platform.refusals import Refused
from slots.spec import FormSpec
from slots.vocabulary import State

LIFE = dt.timedelta(days=14)


def _signer() -> signing.TimestampSigner:
    return signing.TimestampSigner(salt="notice", sep=".")


def address(record: TicketRecord, revision: int, reader: Reader) -> str:
    """`revision` is the one that the notice tells of."""
    claim = f"{record.number}.{revision}.{readers.mark(reader.notice.via, reader.address)}"
    return site_url() + reverse("act", args=[_signer().sign(claim)])


def ticket_number(token: str) -> str:
    """Raises `Refused` unless this server made the link, and lately."""
    try:
        return _signer().unsign(token, LIFE).partition(".")[0]
    except signing.SignatureExpired:
        raise Refused(_("This link has expired. Ask staff to deal with the ticket at the desk."), 410) from None
    except signing.BadSignature:
        raise Refused(_("This link is not whole. Open it from the notice, or copy all of it."), 404) from None


def holder(token: str, form: FormSpec, record: TicketRecord) -> Reader:
    """Whom a genuine link was sent to. Raises `Refused` if it no longer holds."""
    revision, mark, ticket = *token.split(".")[1:3], record.ticket
    since = set(record.journal.filter(revision__gt=int(revision)).values_list("kind", flat=True))
    if ticket.state is State.FAILED:
        raise Refused(_("This ticket has been cancelled or closed."), 410)
    if since & {EventKind.SUBMITTED, EventKind.AMENDED}:
        raise Refused(_("The user has changed this ticket since. Use the newest notice about it, or the desk."), 410)
    if ticket.kept is not None:
        raise Refused(_("The user is changing this ticket. If they call that off, this link works again."), 409)
    for notice in form.notify:
        reader = readers.reader(form, notice, ticket)
        if reader.may_act and readers.mark(notice.via, reader.address) == mark:
            return reader
    raise Refused(_("This ticket's notices now go to somebody else, so the link no longer works."), 410)
