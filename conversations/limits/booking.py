"""Keeping the stored places in step with the tickets, and refusing a submission whose place has just gone."""

import hashlib
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from django.db.models import Min

from conversations import tickets
from conversations.engine import Actor, Event, EventKind, Ticket
from conversations.engine.commands import MoveUp
from conversations.engine.places import Claim, Held, claims_of, fits, granted, holdings, judge
from conversations.limits.models import Book, Place
from conversations.models import TicketRecord
from slots import catalog
from slots.catalog import LiveForm
from slots.platform import sql
from slots.platform.database import after_commit, writing
from slots.vocabulary import State

ORIGIN = tickets.Origin(Actor.SYSTEM, "limits")
# Written out, since a turn on a form with limits would spend most of its extra time on building them.
_HELD = f"""
SELECT name, start, "end", amount, waiting, COUNT(*) FROM {Place._meta.db_table}
WHERE name IN ({{names}}) AND "end" > %s AND start < %s
AND COALESCE(ticket_id, 0) <> COALESCE((SELECT id FROM {TicketRecord._meta.db_table} WHERE number = %s), -1)
GROUP BY name, "end", start, waiting, amount"""
_LOCK = f"UPDATE {Book._meta.db_table} SET tickets_for = tickets_for WHERE form_id = %s AND tickets_for = %s"
_MOST_PLACES = 10_000  # of one ticket, which has one for each limit and chosen option


def _digest(*parts: object) -> str:
    return hashlib.sha256(repr(parts).encode()).hexdigest()[:32]


def name_of(form_id: int, claim: Claim, conversation_id: int | None) -> str:
    return _digest(form_id, claim.name, conversation_id if claim.limit.per_user else None)


def _shape(form: LiveForm) -> str:
    """All of the form that decides which places a ticket or a row holds. A maximum does not."""
    spec = form.spec
    limits = [(Claim(limit, ()).name, limit.waitlist) for limit in spec.limits]
    used = {key for limit in spec.limits for key in (*limit.same, limit.start, limit.end, limit.count)}
    fields = [(str(each.type), [option.value for option in each.options]) for each in spec.fields if each.key in used]
    return _digest(limits, fields, [stage.name for stage in spec.stages if stage.frees])


def _locked(form: LiveForm) -> Book:
    """The form's book, locked for this transaction, with the tickets' places made for the form as it is now."""
    book, _ = Book.objects.select_for_update().get_or_create(form_id=form.id)
    if book.tickets_for != (shape := _shape(form)):
        _make_again(form)
        book.tickets_for = shape
        book.save(update_fields=["tickets_for"])
    return book


def bring_up_to_date(form: LiveForm) -> None:
    """After the form's limits have changed, this reads all its tickets once. Otherwise it costs one small query."""
    if sql.values(Book, ("tickets_for",), form_id=form.id) != [[_shape(form)]]:
        with writing():
            _locked(catalog.required(form.id))


def _make_again(form: LiveForm) -> None:
    old = Place.objects.filter(form=form.id, ticket__isnull=False)
    turn_of = dict(old.filter(waiting=True).values_list("ticket").annotate(Min("id")))
    old.delete()
    records = TicketRecord.objects.filter(form=form.id).exclude(state=State.FAILED).only("data", "conversation")
    places = [place for record in records.order_by("id").iterator() for place in _places(form, record, record.ticket)]
    Place.objects.bulk_create(sorted(places, key=lambda place: turn_of.get(place.ticket_id, 0)), batch_size=500)


def _place(form: LiveForm, claim: Claim, record: TicketRecord | None, *, waiting: bool = False) -> Place:
    name = name_of(form.id, claim, record.conversation_id if record else None)
    start, end = claim.span
    return Place(form_id=form.id, ticket=record, name=name, start=start, end=end, amount=claim.amount, waiting=waiting)


def _places(form: LiveForm, record: TicketRecord, ticket: Ticket | None) -> list[Place]:
    claims = holdings(form.spec, ticket) if ticket else []
    waits = ticket is not None and ticket.waiting
    return [_place(form, claim, record, waiting=waits and claim.limit.waitlist) for claim in claims]


def _facts(place: Place) -> tuple[object, ...]:
    return place.name, place.start, place.end, place.amount, place.waiting


@dataclass(frozen=True)
class StoredPlaces:
    """The engine's `Places`, as one user sees them."""

    form: LiveForm
    conversation_id: int | None = None

    def held(self, claims: Sequence[Claim], besides: str) -> list[list[Held]]:
        bring_up_to_date(self.form)
        names = [name_of(self.form.id, claim, self.conversation_id) for claim in claims]
        first, last = min(claim.span[0] for claim in claims), max(claim.span[1] for claim in claims)
        found, statement = defaultdict(list), _HELD.format(names=", ".join(["%s"] * len(names)))
        for name, start, end, amount, waiting, count in sql.run(statement, *names, first, last, besides).fetchall():
            found[name].append(Held((start, end), amount, bool(waiting), count))
        return [
            [each for each in found[name] if each.span[0] < claim.span[1] and claim.span[0] < each.span[1]]
            for name, claim in zip(names, claims, strict=True)
        ]


def follow_ticket(
    form: LiveForm, record: TicketRecord, before: Ticket | None, after: Ticket, events: Sequence[Event], **_: Any
) -> None:
    """Runs in the transaction that stores the ticket. Raises StaleTicket if a user's yes rested on a place now gone."""
    if not form.spec.limits:
        return
    old, new = _places(form, record, before), _places(form, record, after)
    if list(map(_facts, old)) == list(map(_facts, new)):
        return
    if not sql.run(_LOCK, form.id, _shape(form)).rowcount:
        _locked(form)
    if any(e.kind is EventKind.MOVED and e.new == State.EXECUTING and e.actor is Actor.USER for e in events):
        verdict = judge(form.spec, after, granted(form.spec, before), StoredPlaces(form, record.conversation_id))
        if verdict.clash or (verdict.waits and not after.waiting):
            raise tickets.StaleTicket(record.number)
    stored = sql.select(Place, _MOST_PLACES, ticket_id=record.pk)
    for place in new:  # a ticket that goes on waiting for the same thing keeps its turn
        same = next((each for each in stored if (each.name, each.waiting) == (place.name, place.waiting)), None)
        if same:
            stored.remove(same)
            place.pk = same.pk
            place.save()
        else:
            sql.insert(place)
    if stored:
        Place.objects.filter(pk__in=[each.pk for each in stored]).delete()
    if any(limit.waitlist for limit in form.spec.limits) and old:
        after_commit(lambda: move_up(form))


def wants_rows(form: LiveForm) -> bool:
    """Whether staff's own rows have not been read for the limits as they are now."""
    return bool(form.spec.limits) and sql.values(Book, ("rows_for",), form_id=form.id) != [[_shape(form)]]


def follow_rows(form: LiveForm, rows: Iterable[Mapping[str, str]]) -> None:
    """Gives the places of staff's own rows to these rows, which are all that the table has."""
    claims = [claim for values in rows for claim in claims_of(form.spec, values) if not claim.limit.per_user]
    new = [_place(form, claim, None) for claim in claims]
    old = Place.objects.filter(form=form.id, ticket__isnull=True)
    if not wants_rows(form) and list(map(_facts, old.order_by("id"))) == list(map(_facts, new)):
        return
    with writing():
        book = _locked(form)
        old.delete()
        Place.objects.bulk_create(new, batch_size=500)
        book.rows_for = book.tickets_for
        book.save(update_fields=["rows_for"])


def move_up(form: LiveForm) -> None:
    """Gives free places to the earliest tickets that fit. Each is a transaction of its own, and safe to try twice."""
    while (ticket_id := _next_in_line(form)) is not None:
        with writing():
            # Every transaction locks its ticket before the book, or two could wait for each other.
            list(TicketRecord.objects.select_for_update().filter(pk=ticket_id).values_list("pk"))
            _locked(form)
            if _next_in_line(form) == ticket_id and not tickets.apply(ticket_id, [MoveUp()], ORIGIN).events:
                return


def _next_in_line(form: LiveForm) -> int | None:
    bring_up_to_date(form)
    waiting = Place.objects.filter(form=form.id, waiting=True).order_by("id")
    needs: dict[int, list[tuple[str, int]]] = defaultdict(list)
    for ticket_id, name, amount in waiting.values_list("ticket", "name", "amount"):
        needs[ticket_id].append((name, amount))
    # Tickets that need the same fare the same, so only the earliest of them is looked at.
    earliest = {tuple(need): ticket_id for ticket_id, need in reversed(needs.items())}.values()
    for ticket_id in (each for each in needs if each in earliest):
        record = sql.first(TicketRecord, id=ticket_id)
        claims = [claim for claim in holdings(form.spec, record.ticket) if claim.limit.waitlist] if record else []
        if record and claims:
            held = StoredPlaces(form, record.conversation_id).held(claims, record.number)
            if all(map(fits, claims, held)):
                return ticket_id
    return None
