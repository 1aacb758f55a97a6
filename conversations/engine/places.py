"""The places that a ticket takes in its form's limits, and whether they are to be had.

What other tickets hold comes in through `Places`, so nothing here reads a database.
"""

import datetime as dt
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from decimal import Decimal
from itertools import product
from math import ceil
from typing import Protocol

from conversations.engine.ticket import Ticket
from slots.lines import lines_in, total
from slots.spec import FieldType, FormSpec, Limit, options_in
from slots.text import fold
from slots.vocabulary import State

DAY = 24 * 60  # spans are in minutes
ALWAYS = (0, 2**31 - 1)


@dataclass(frozen=True)
class Claim:
    limit: Limit
    same: tuple[str, ...]  # the values of the limit's `same`
    span: tuple[int, int] = ALWAYS  # its end is not part of it
    amount: int = 1
    listed: int | None = None  # how many places there are, where a list has that number

    @property
    def name(self) -> tuple[str, ...]:
        """Claims of one name compete, whatever their letter case, width or spaces."""
        limit = self.limit
        values = ("".join(fold(value).split()) for value in self.same)
        return limit.type, *limit.same, limit.start, limit.end, limit.count, str(limit.per_user), *values

    def covers(self, other: "Claim") -> bool:
        within = self.span[0] <= other.span[0] and other.span[1] <= self.span[1]
        return self.name == other.name and other.amount <= self.amount and within


@dataclass(frozen=True)
class Held:
    """Places of one size and span that other tickets, or staff's own rows, have or wait for."""

    span: tuple[int, int]
    amount: int
    waiting: bool = False
    times: int = 1


class Places(Protocol):
    def held(self, claims: Sequence[Claim], besides: str) -> list[list[Held]]:
        """For each claim, what has its name and meets its span. The ticket numbered `besides` is left out."""


@dataclass(frozen=True)
class AmongTickets:
    """The places of tickets that are at hand, as in a rehearsal."""

    form: FormSpec | None = None
    tickets: Sequence[Ticket] = ()

    def held(self, claims: Sequence[Claim], besides: str) -> list[list[Held]]:
        others = [each for each in self.tickets if each.number != besides]
        theirs = [(claim, each) for each in others if self.form for claim in holdings(self.form, each)]
        return [
            [
                Held(other.span, other.amount, ticket.waiting and other.limit.waitlist)
                for other, ticket in theirs
                if other.name == claim.name and other.span[0] < claim.span[1] and claim.span[0] < other.span[1]
            ]
            for claim in claims
        ]


NO_PLACES = AmongTickets()


def minute_of(value: str) -> int:
    """A canonical date, time or both, on one scale."""
    day = dt.date.fromisoformat(value[:10]).toordinal() * DAY if "-" in value else 0
    return day + (int(value[-5:-3]) * 60 + int(value[-2:]) if ":" in value else 0)


def span_of(start: str, end: str) -> tuple[int, int]:
    """A date counts both ends. A time of day before its start runs to midnight."""
    first, last = minute_of(start), minute_of(end) + (0 if ":" in end else DAY)
    return first, last if last > first else DAY if "-" not in end and last < first else first + 1


def claims_in(form: FormSpec, limit: Limit, values: Mapping[str, str]) -> list[Claim]:
    """What these values take of one limit: nothing until they are known, and one claim for each chosen option."""
    if any(key not in values for key in (*limit.same, *filter(None, (limit.start, limit.end)))):
        return []
    span = span_of(values[limit.start], values[limit.end]) if limit.start else ALWAYS
    chosen = product(*(options_in(form.by_key[key], values[key]) for key in limit.same))
    return [
        Claim(limit, same, span, _amount(form, limit, same, values), listed_number(form, limit, same))
        for same in chosen
    ]


def listed_number(form: FormSpec, limit: Limit, same: tuple[str, ...]) -> int | None:
    """None for an option whose cell has no number, and so no limit."""
    if limit.max is None or not limit.max.column or (directory := form.by_key[limit.same[0]].directory) is None:
        return None
    return directory.number(same[0], limit.max.column)


def stock_field(form: FormSpec, limit: Limit) -> str | None:
    """The key of the items field whose lines the limit counts one by one."""
    return next((key for key in limit.same if form.by_key[key].type is FieldType.ITEMS), None)


def _amount(form: FormSpec, limit: Limit, same: tuple[str, ...], values: Mapping[str, str]) -> int:
    number = values.get(limit.count, "1")
    if limit.type == "capacity" and (key := stock_field(form, limit)):
        number = lines_in(values[key])[same[limit.same.index(key)]]
    elif lines := lines_in(number):
        number = total(lines.values())
    return min(max(ceil(Decimal(number)), 0), ALWAYS[1])


def claims_of(form: FormSpec, values: Mapping[str, str]) -> list[Claim]:
    return [claim for limit in form.limits for claim in claims_in(form, limit, values)]


def holdings(form: FormSpec, ticket: Ticket) -> list[Claim]:
    """What the ticket has, or waits for. During a correction that is what it was submitted with."""
    acting = ticket.runs and ticket.result != State.FAILED and ticket.state is not State.FAILED
    stage = form.stage(ticket.stage or ticket.kept_stage)
    if not form.limits or not (ticket.in_force or acting) or (stage and stage.frees):
        return []
    return claims_of(form, (ticket if ticket.kept is None else Ticket(answers=ticket.kept)).valid_values(form))


def maximum_of(claim: Claim) -> int | None:
    """How many places there are, or None if the limit leaves this option out."""
    most = claim.limit.max
    if claim.limit.type != "capacity" or most is None:
        return 1
    if most.column:
        return claim.listed
    return most.every if most.every is not None else dict(most.by_option).get(claim.same[0])


def left_of(claim: Claim, held: Iterable[Held]) -> int | None:
    most = maximum_of(claim)
    return None if most is None else max(most - sum(each.amount * each.times for each in held if not each.waiting), 0)


def fits(claim: Claim, held: Iterable[Held]) -> bool:
    left = left_of(claim, held)
    return left is None or claim.amount <= left


@dataclass(frozen=True)
class Verdict:
    clash: Claim | None = None  # the first claim that can neither be had nor waited for
    held: Sequence[Held] = ()  # what it clashes with
    waits: Claim | None = None  # the first claim that must wait


def judge(form: FormSpec, ticket: Ticket, own: Sequence[Claim], places: Places) -> Verdict:
    """Whether the ticket could be submitted with its values as they are. `own` is what it has already."""
    claims = claims_of(form, ticket.valid_values(form))
    wanted = [claim for claim in claims if not any(each.covers(claim) for each in own)]
    waits = None
    for claim, held in zip(wanted, places.held(wanted, ticket.number) if wanted else (), strict=True):
        left = left_of(claim, held)
        if left is None:
            continue
        # A place that somebody in the queue could take is theirs, even before they have been moved up.
        queued = claim.limit.waitlist and any(each.waiting and each.amount <= left for each in held)
        grows = any(each.name == claim.name for each in own)  # asking for more must not cost the places that it has
        if claim.amount <= left and (grows or not queued):
            continue
        if grows or not claim.limit.waitlist or claim.amount > (maximum_of(claim) or 0):
            return Verdict(claim, held)
        waits = waits or claim
    return Verdict(waits=waits)


def granted(form: FormSpec, ticket: Ticket | None) -> list[Claim]:
    """The holdings that the ticket does not merely wait for."""
    if ticket is None:
        return []
    return [claim for claim in holdings(form, ticket) if not (ticket.waiting and claim.limit.waitlist)]
