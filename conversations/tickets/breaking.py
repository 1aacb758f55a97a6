"""Which submitted tickets already break a limit that the form is about to get."""

from collections import defaultdict
from collections.abc import Iterable, Iterator

from conversations.engine import Ticket
from conversations.engine.places import Claim, granted, maximum_of
from slots.spec import FormSpec, Limit

Holder = tuple[Claim, str]  # with its ticket's number


def _overlapping(holders: list[Holder]) -> Iterator[str]:
    """In the order of their starts, each is compared with the one before it that ends last."""
    (longest, its_number), *rest = sorted(holders, key=lambda holder: holder[0].span)
    for claim, number in rest:
        if claim.span[0] < longest.span[1]:
            yield from (its_number, number)
        if claim.span[1] > longest.span[1]:
            longest, its_number = claim, number


def _beyond(holders: list[Holder]) -> Iterator[str]:
    """Those that came when the places were gone. Of duplicates the first is named too, so that they can be compared."""
    first = holders[0][0]
    most, taken = maximum_of(first), 0
    for claim, number in holders:
        taken += claim.amount
        if most is not None and (taken > most or (first.limit.type == "unique" and len(holders) > 1)):
            yield number


def breakers(form: FormSpec, tickets: Iterable[tuple[int, Ticket]]) -> dict[Limit, list[str]]:
    """The numbers of the tickets that break each limit. `tickets` come oldest first, each with its user's id."""
    rivals: dict[object, list[Holder]] = defaultdict(list)
    for user, ticket in tickets:
        for claim in granted(form, ticket):
            rivals[claim.name, claim.limit.per_user and user].append((claim, ticket.number))
    found: dict[Limit, dict[str, None]] = defaultdict(dict)
    for holders in rivals.values():
        limit = holders[0][0].limit
        found[limit] |= dict.fromkeys((_overlapping if limit.type == "overlap" else _beyond)(holders))
    return {limit: list(numbers) for limit, numbers in found.items() if numbers}
