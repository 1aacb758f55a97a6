"""Answers 明天302有空吗 and "any spots left?" from the same figures as a booking. It opens and fills nothing."""

from collections.abc import Iterator, Mapping
from dataclasses import replace

from conversations.engine.limits import described, spans_taken, worded
from conversations.engine.places import ALWAYS, DAY, Claim, claims_in, left_of, minute_of, span_of, stock_field
from conversations.engine.ticket import OPEN
from conversations.engine.wording import MOST_OPTIONS_LISTED, listing
from conversations.turns.scene import Plan, Scene
from slots.bounds import well_formed
from slots.spec import WITH_OPTIONS, FieldType, Limit, join_lines, options_in
from slots.vocabulary import State
from understanding import ticket_talk
from understanding.changes import Context, Human, Keyword, Set


def request(scene: Scene, text: str) -> Plan | None:
    form, in_hand = scene.form, scene.tickets.in_hand
    limits = [limit for limit in form.limits if limit.type != "unique"]
    stocked = any(stock_field(form, limit) for limit in limits)
    subject = ticket_talk.vacancy_in(text, stock=stocked) if limits else None
    if subject is None or (in_hand is not None and in_hand.state is State.HANDOFF):
        return None
    changes = scene.read(form, subject, Context(scene.now)).changes if subject else ()
    if any(isinstance(change, Human | Keyword) for change in changes):
        return None
    named = {change.field: change.value for change in changes if isinstance(change, Set)}
    if stocked and subject and not named and ticket_talk.vacancy_in(text) is None:
        return None  # 年假还有多少 is about something else
    filling = in_hand.user_values(form) if in_hand is not None and in_hand.state in OPEN else {}
    lines = [line for limit in limits for line in _lines(scene, limit, filling, named)]
    return Plan(says="\n".join(lines))


def _lines(scene: Scene, limit: Limit, filling: Mapping[str, str], named: Mapping[str, str]) -> Iterator[str]:
    """One line for each option that the question leaves open. What it does not say comes from the ticket in hand."""
    form = scene.form
    listed = next((form.by_key[key] for key in limit.same if form.by_key[key].type in WITH_OPTIONS), None)
    given = {key: value for key, value in filling.items() if listed is None or key != listed.key} | dict(named)
    stock = listed if listed is not None and listed.type is FieldType.ITEMS else None
    if stock and stock.key in given:  # the question names things without their numbers
        given[stock.key] = join_lines(stock, dict.fromkeys(options_in(stock, given[stock.key]), "1"))
    values = {key: value for key, value in given.items() if well_formed(form.by_key[key], value)}
    cases = [values]
    if listed is not None and listed.key not in values:
        names = [option.value for option in listed.offered[:MOST_OPTIONS_LISTED]]
        cases = [values | {listed.key: join_lines(stock, {name: "1"}) if stock else name} for name in names] or cases
    if lacking := [form.by_key[key].label for key in limit.same if key not in cases[0]]:
        yield scene.phrase("free_needs", labels=listing(form.language, lacking))
        return
    timeless = replace(limit, start="", end="")
    span, exact = _span(scene, limit, given)
    claims = [
        Claim(limit, each.same, span, listed=each.listed) for case in cases for each in claims_in(form, timeless, case)
    ]
    for claim, held in zip(claims, scene.places.held(claims, ""), strict=True):
        what, left = described(form, claim), left_of(claim, held)
        if limit.type == "overlap" and held:
            yield scene.phrase(
                "clash_overlap" if exact else "free_besides", what=what, spans=spans_taken(form, limit, held)
            )
        elif limit.type == "overlap" or left is None:
            yield scene.phrase("free", what=what)
        else:
            name = "free_left" if left else "free_waitlist" if limit.waitlist else "clash_full"
            yield scene.phrase(name if name == "free_waitlist" else worded(form, limit, name), what=what, left=left)


def _span(scene: Scene, limit: Limit, given: Mapping[str, str]) -> tuple[tuple[int, int], bool]:
    """The time that is asked about, and whether the question gave both its ends."""
    if not limit.start:
        return ALWAYS, False
    start, end = (given.get(key, "").partition("/")[0] for key in (limit.start, limit.end))
    if all(well_formed(scene.form.by_key[key], value) for key, value in ((limit.start, start), (limit.end, end))):
        return span_of(start, end), True
    if scene.form.by_key[limit.start].type is FieldType.TIME:
        return ALWAYS, False
    day = next((value[:10] for value in (start, end) if "-" in value), "")
    first = minute_of(day or scene.now.date().isoformat())
    return (first, first + DAY if day else ALWAYS[1]), False
