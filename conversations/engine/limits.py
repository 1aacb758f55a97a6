"""Limits across tickets, in a user's turn: a clash, the way out of it, the waiting list, and what is left."""

import datetime as dt
from collections.abc import Mapping, Sequence

from conversations.engine.draft import Draft
from conversations.engine.events import Actor, EventKind
from conversations.engine.lines import after_clash
from conversations.engine.places import DAY, Claim, Held, Verdict, claims_in, granted, judge, left_of, stock_field
from conversations.engine.rules import inputs_of
from conversations.engine.settling import enforce, settle
from conversations.engine.ticket import Answer, Ticket
from conversations.engine.wording import listing, most_named, phrase, shown
from slots.bounds import fault_of
from slots.spec import LISTED, FieldSpec, FormSpec, Limit
from slots.vocabulary import Status

MOST_TRIED = 50  # options looked at for a way out
MOST_SPANS = 8


def keep_within_limits(draft: Draft, seen: Ticket) -> Verdict:
    """Takes back each value that clashes, and says why. The verdict is on what is then left of the ticket."""
    if not draft.form.limits:
        return Verdict()
    _try_again(draft, seen)
    own = granted(draft.form, draft.ticket)
    while (verdict := judge(draft.form, draft.ticket, own, draft.places)).clash:
        values = draft.ticket.valid_values(draft.form)
        draft.note(_clash_sentence(draft, verdict.clash, verdict.held))
        key = _giving_way(draft.form, verdict.clash, verdict.held, values)
        if key is None:
            break
        draft.note(_way_out(draft, verdict.clash.limit, draft.form.by_key[key], values))
        draft.record(EventKind.CLASHED, key, actor=Actor.SYSTEM, old=values[key])
        draft.put(key, _taken_back(draft.form, key, values[key], verdict.clash, verdict.held))
        settle(draft)
    return verdict


def _taken_back(form: FormSpec, key: str, value: str, claim: Claim, held: Sequence[Held]) -> Answer:
    if key != stock_field(form, claim.limit):
        return Answer(Status.INVALID, clashed=value)
    option = claim.same[claim.limit.same.index(key)]
    return after_clash(form.by_key[key], value, option, any_left=bool(left_of(claim, held)))


def _fields_of(form: FormSpec, limit: Limit) -> list[str]:
    named = filter(None, (*limit.same, limit.start, limit.end, limit.count))
    return [each for key in named for each in inputs_of(form, key)]


def _giving_way(form: FormSpec, claim: Claim, held: Sequence[Held], values: Mapping[str, str]) -> str | None:
    """None where no other answer would help, as when the whole form is full."""
    if not (claim.limit.same or claim.limit.start or left_of(claim, held)):
        return None
    return next((key for key in _fields_of(form, claim.limit) if key in values and form.by_key[key].asked), None)


def _try_again(draft: Draft, seen: Ticket) -> None:
    """A value that clashed comes back when another field of its limit changes."""
    before = draft.ticket
    for limit in draft.form.limits:
        keys = _fields_of(draft.form, limit)
        changed = any(before.answer(key).value not in (None, seen.answer(key).value) for key in keys)
        for key in keys if changed else ():
            value = draft.ticket.answer(key).clashed
            if value and fault_of(draft.form.by_key[key], value, draft.now) is None:
                draft.put(key, Answer(Status.FILLED, value, draft.now.isoformat()))
                draft.record(EventKind.SET, key, actor=Actor.SYSTEM, new=value)
    if draft.ticket is not before:
        enforce(draft, before)


def described(form: FormSpec, claim: Claim) -> str:
    """The values that a claim is for, such as a room and a day."""
    values = (
        shown(form.language, form.by_key[key], value) for key, value in zip(claim.limit.same, claim.same, strict=True)
    )
    return " ".join(values).replace("?", "").replace("？", "") or form.title


def spans_taken(form: FormSpec, limit: Limit, held: Sequence[Held]) -> str:
    """Times that touch are joined, so that the reply does not even tell how many bookings there are."""
    spans: list[list[int]] = []
    for start, end in sorted(each.span for each in held):
        if spans and start <= spans[-1][1]:
            spans[-1][1] = max(spans[-1][1], end)
        else:
            spans.append([start, end])
    whole_days = form.by_key[limit.end].type == "date"
    written = [_span_text(start, end - whole_days, whole_days) for start, end in spans[:MOST_SPANS]]
    return listing(form.language, written) + ("…" if len(spans) > MOST_SPANS else "")


def _span_text(start: int, end: int, whole_days: bool) -> str:
    days = [dt.date.fromordinal(minute // DAY).isoformat() if minute > DAY else "" for minute in (start, end)]
    if whole_days:
        return " – ".join(dict.fromkeys(days))
    first, last = (f"{minute % DAY // 60:02}:{minute % 60:02}" for minute in (start, end))
    return f"{days[0]} {first}–{last}".strip() if days[0] == days[1] else f"{days[0]} {first} – {days[1]} {last}"


def _clash_sentence(draft: Draft, claim: Claim, held: Sequence[Held]) -> str:
    form, limit, what = draft.form, claim.limit, described(draft.form, claim)
    if limit.type == "overlap":
        return draft.phrase("clash_overlap", what=what, spans=spans_taken(form, limit, held))
    if limit.type == "unique":
        return draft.phrase("clash_own" if limit.per_user else "clash_unique", what=what)
    left = left_of(claim, held)
    return draft.phrase(worded(form, limit, "clash_left" if left else "clash_full"), what=what, left=left)


def worded(form: FormSpec, limit: Limit, name: str) -> str:
    """The name of the sentence for this limit: things run out, where places fill up."""
    return f"{name}_in_stock" if stock_field(form, limit) else name


def _left_by_option(
    draft: Draft, limit: Limit, spec: FieldSpec, values: Mapping[str, str]
) -> dict[str, tuple[Claim, int | None]]:
    """What each option has left, given the other values. Empty while some of those are unknown."""
    options = [option.value for option in spec.options[:MOST_TRIED]] if spec.type in LISTED and not spec.private else []
    claims = {each: claim for each in options for claim in claims_in(draft.form, limit, {**values, spec.key: each})[:1]}
    held = draft.places.held(list(claims.values()), draft.ticket.number) if claims else []
    return {option: (claim, left_of(claim, its)) for (option, claim), its in zip(claims.items(), held, strict=True)}


def _way_out(draft: Draft, limit: Limit, spec: FieldSpec, values: Mapping[str, str]) -> str:
    if limit.type == "unique":
        return ""
    lefts = _left_by_option(draft, limit, spec, values)
    free = [option for option, (claim, left) in lefts.items() if left is None or claim.amount <= left]
    if free:
        return draft.phrase(f"instead_{limit.type}", options=listing(draft.form.language, free[: most_named(spec)]))
    return draft.phrase("instead_time") if limit.type == "overlap" else ""


def option_labels(draft: Draft, spec: FieldSpec) -> dict[str, str]:
    """The options worth offering, each as a button that shows what is left. Empty if no limit bears on them."""
    language, values = draft.form.language, draft.ticket.valid_values(draft.form)
    labels = {option.value: option.value for option in spec.options}
    limits = [limit for limit in draft.form.limits if spec.key in limit.same and limit.type != "unique"]
    known = [(limit, lefts) for limit in limits if (lefts := _left_by_option(draft, limit, spec, values))]
    for limit, lefts in known:
        for option, (claim, left) in lefts.items():
            if left is None or option not in labels:
                continue
            if claim.amount > left and not limit.waitlist:
                del labels[option]
            elif limit.type == "capacity":
                name = "option_left" if claim.amount <= left else "option_waitlist"
                labels[option] = phrase(language, name, option=option, left=left)
    return dict(list(labels.items())[: most_named(spec) if spec.list else None]) if known else {}


def note_waiting(draft: Draft, verdict: Verdict) -> None:
    if verdict.waits:
        draft.say("will_wait", what=described(draft.form, verdict.waits))
        if any(claim.limit.waitlist for claim in granted(draft.form, draft.ticket)):
            draft.say("gives_up_place")
