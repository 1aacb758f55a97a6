"""How a form's places are used, for staff: bookings by day, places against capacity, and limits that are exceeded."""

import datetime as dt
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import islice, pairwise, product

from django.db.models import Max, Q, Sum

from conversations.engine.places import ALWAYS, DAY, Claim, fits, granted, holdings, listed_number, maximum_of
from conversations.limits.booking import StoredPlaces, bring_up_to_date, name_of
from conversations.limits.models import Place
from conversations.models import TicketRecord
from slots.catalog import LiveForm
from slots.spec import WITH_OPTIONS, FieldType, FormSpec, Limit

MOST_SHOWN = 500  # of bookings in a week, and of lines against capacity


@dataclass(frozen=True)
class Booking:
    what: tuple[str, ...]  # the limit's values but for the day, such as a room
    start: int  # in minutes, as in `engine.places`, with the day
    end: int
    record: TicketRecord | None  # None for a row of staff's own


@dataclass(frozen=True)
class Filling:
    claim: Claim
    taken: int
    waiting: int
    most: int | None


def _day_key(form: FormSpec, limit: Limit) -> str | None:
    """The field that holds the day, where the limit's own two ends are only times."""
    dates = (key for key in limit.same if form.by_key[key].type is FieldType.DATE)
    return next(dates, None) if limit.start and form.by_key[limit.start].type is FieldType.TIME else None


def has_calendar(form: FormSpec, limit: Limit) -> bool:
    if limit.type != "overlap":
        return False
    return form.by_key[limit.start].type is not FieldType.TIME or _day_key(form, limit) is not None


def _listed_claims(form: FormSpec, limit: Limit, days: Sequence[dt.date] = ()) -> list[Claim]:
    """A claim for every combination that the form itself can name: its options, on these days."""
    dates = [day.isoformat() for day in days]
    specs = [form.by_key[key] for key in limit.same]
    values = [
        list(islice(spec.directory or (option.value for option in spec.options), MOST_SHOWN))
        if spec.type in WITH_OPTIONS
        else dates * (spec.type is FieldType.DATE)
        for spec in specs
    ]
    return [
        Claim(limit, same, listed=listed_number(form, limit, same)) for same in islice(product(*values), MOST_SHOWN)
    ]


def _booking(form: FormSpec, claim: Claim, span: tuple[int, int], record: TicketRecord | None) -> Booking:
    values = dict(zip(claim.limit.same, claim.same, strict=True))
    day = values.pop(_day_key(form, claim.limit) or "", None)
    midnight = dt.date.fromisoformat(day).toordinal() * DAY if day else 0
    return Booking(tuple(values.values()), midnight + span[0], midnight + span[1], record)


def bookings(form: LiveForm, limit: Limit, days: Sequence[dt.date]) -> dict[tuple[str, ...], list[Booking]]:
    """What is booked on these days, by room or the like. An option with no booking is there too."""
    bring_up_to_date(form)
    spec, first, last = form.spec, days[0].toordinal() * DAY, (days[-1].toordinal() + 1) * DAY
    if _day_key(spec, limit):
        near = Q(*(Q(search__contains=day.isoformat()) for day in days), _connector=Q.OR)
    else:
        near = Q(pk__in=Place.objects.filter(form=form.id, end__gt=first, start__lt=last).values("ticket"))
    records = TicketRecord.objects.filter(near, form=form.id).select_related("conversation")[:MOST_SHOWN]
    found = [
        _booking(spec, claim, claim.span, record)
        for record in records
        for claim in holdings(spec, record.ticket)
        if claim.limit == limit
    ]
    listed = {name_of(form.id, claim, None): claim for claim in _listed_claims(spec, limit, days)}
    rows = Place.objects.filter(form=form.id, ticket=None, name__in=listed).values_list("name", "start", "end")
    found += [_booking(spec, listed[name], (start, end), None) for name, start, end in rows]
    by_what: dict[tuple[str, ...], list[Booking]] = {
        _booking(spec, each, (0, 0), None).what: [] for each in listed.values()
    }
    for booking in sorted(found, key=lambda each: each.start):
        if booking.start < last and booking.end > first:
            by_what.setdefault(booking.what, []).append(booking)
    return by_what


def _is_past(form: FormSpec, claim: Claim, today: dt.date) -> bool:
    dates = [
        value
        for key, value in zip(claim.limit.same, claim.same, strict=True)
        if form.by_key[key].type is FieldType.DATE
    ]
    dated = claim.span[0] > DAY
    return any(value < today.isoformat() for value in dates) or (dated and claim.span[1] <= today.toordinal() * DAY)


def fillings(form: LiveForm, limit: Limit, today: dt.date) -> list[Filling]:
    """Places against capacity, but for days that have gone by."""
    bring_up_to_date(form)
    sums = (
        Place.objects.filter(form=form.id)
        .values_list("name")
        .annotate(
            taken=Sum("amount", filter=Q(waiting=False), default=0),
            waiting_for=Sum("amount", filter=Q(waiting=True), default=0),
            latest=Max("ticket"),
        )
    )
    figures = {name: rest for name, *rest in sums}
    newest = sorted((ticket for *_, ticket in figures.values() if ticket), reverse=True)[:MOST_SHOWN]
    of_tickets = [
        claim for each in TicketRecord.objects.filter(pk__in=newest) for claim in holdings(form.spec, each.ticket)
    ]
    named = sorted((claim for claim in of_tickets if claim.limit == limit), key=lambda claim: claim.same)
    claims = {name_of(form.id, claim, None): claim for claim in (*_listed_claims(form.spec, limit), *named)}
    return [
        Filling(claim, taken, waiting, maximum_of(claim))
        for name, claim in claims.items()
        for taken, waiting, _ in [figures.get(name, [0, 0, None])]
        if not _is_past(form.spec, claim, today)
    ]


def exceeded_by(form: LiveForm, record: TicketRecord) -> Claim | None:
    """A place that the ticket has although its limit does not allow it, as staff may decide."""
    ticket = record.ticket
    if ticket.kept is not None or not (claims := granted(form.spec, ticket)):
        return None
    held = StoredPlaces(form, record.conversation_id).held(claims, record.number)
    return next((claim for claim, others in zip(claims, held, strict=True) if not fits(claim, others)), None)


def exceeding(form: LiveForm, today: dt.date, most: int = 5) -> list[tuple[TicketRecord, Claim]]:
    """The newest tickets that share a place, or are past a capacity, today or later."""
    bring_up_to_date(form)
    found = []
    for record in TicketRecord.objects.filter(pk__in=sorted(_suspects(form), reverse=True)[:200]).order_by("-id"):
        if (claim := exceeded_by(form, record)) and not _is_past(form.spec, claim, today):
            found.append((record, claim))
        if len(found) == most:
            break
    return found


def _suspects(form: LiveForm) -> Iterator[int]:
    """The newest ticket of each set of places that overlap, without reading any ticket."""
    places = Place.objects.filter(form=form.id, waiting=False)
    counted = places.filter(end=ALWAYS[1]).values("name").annotate(total=Sum("amount"), latest=Max("ticket"))
    yield from (each["latest"] for each in counted.filter(total__gt=1) if each["latest"])
    spans = defaultdict(list)
    for name, start, end, ticket in places.exclude(end=ALWAYS[1]).values_list("name", "start", "end", "ticket"):
        spans[name].append((start, end, ticket or 0))
    for same in spans.values():
        for earlier, later in pairwise(sorted(same)):
            if later[0] < earlier[1]:
                yield max(earlier[2], later[2])
