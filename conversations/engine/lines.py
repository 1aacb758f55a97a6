"""A user's changes to an items field, one line at a time.

The bot never asks for a field that has a value. So while one line waits for its number, all wait in `Answer.held`.
"""

from dataclasses import replace
from decimal import Decimal

from conversations.engine.draft import Draft
from conversations.engine.events import Actor, EventKind
from conversations.engine.settling import settle
from conversations.engine.ticket import Answer
from conversations.engine.wording import complaint, phrase, shown
from slots.bounds import Fault, fault_of
from slots.lines import NONE_LEFT, UNSAID, lines_in, open_line, total
from slots.spec import FieldSpec, FieldType, Language, amount_field, join_lines
from slots.vocabulary import Status
from understanding.changes import Add, Remove, Set, SetLines


def change_lines(draft: Draft, spec: FieldSpec, change: Set | Add | Remove) -> None:
    old, named = draft.ticket.answer(spec.key), lines_in(change.value)
    known = {option.value for option in spec.options}
    if not named or not named.keys() <= known:
        draft.reject(change, complaint(draft.form.language, spec, Fault.MALFORMED, draft.now))
        return
    keeps = isinstance(change, SetLines | Add | Remove)
    done = {option: number for option, number in lines_in(old.value or "").items() if keeps and option in known}
    waiting: dict[str, str] = {}
    for option, number in lines_in(old.held if keeps else "").items():
        if option in known and number != NONE_LEFT:
            (waiting if number == UNSAID else done)[option] = number
    for option, number in named.items():
        wanted = _wanted(change, done.get(option, "0"), number)
        fault = None if wanted in (UNSAID, "0") else fault_of(amount_field(spec), wanted, draft.now)
        if isinstance(change, Remove) and option not in {**done, **waiting, **lines_in(old.held)}:
            draft.reject(change, draft.phrase("no_such_line", label=spec.label, option=option))
        elif fault or wanted.startswith("-"):
            line = replace(amount_field(spec), label=option)
            draft.reject(change, complaint(draft.form.language, line, fault or Fault.MALFORMED, draft.now))
            draft.record(EventKind.REJECTED, spec.key, new=join_lines(spec, {option: wanted}), words=change.words)
            waiting |= {} if option in done else {option: UNSAID}
        elif wanted == UNSAID:
            waiting[option] = UNSAID
        else:
            waiting.pop(option, None)
            done[option] = wanted
    done = {option: number for option, number in done.items() if number != "0" and option not in waiting}
    value, held = (None, join_lines(spec, done | waiting)) if waiting else (join_lines(spec, done) or None, "")
    if waiting and (new := {option: done[option] for option in named if option in done}):
        draft.say("noted", pairs=shown(draft.form.language, spec, join_lines(spec, new)))
    if (value, held) != (old.value, old.held):
        draft.put(spec.key, Answer(Status.FILLED if value else Status.ASKED, value, draft.now.isoformat(), held))
    if value != old.value:
        kind = EventKind.SET if value else EventKind.CLEARED
        draft.record(kind, spec.key, old=old.value, new=value, words=change.words)


def _wanted(change: Set | Add | Remove, old: str, number: str) -> str:
    """The line's number after the change. 0 takes the line away."""
    if isinstance(change, Remove):
        return "0" if number == UNSAID or Decimal(number) >= Decimal(old) else total([old, str(-Decimal(number))])
    return total([old, number]) if isinstance(change, Add) and number != UNSAID else number


def after_clash(spec: FieldSpec, value: str, option: str, *, any_left: bool) -> Answer:
    """The other lines wait outside the values, so that the user has only the one to settle."""
    held = lines_in(value) | {option: UNSAID if any_left else NONE_LEFT}
    alone = not any_left and len(held) == 1
    return Answer(Status.INVALID, held="" if alone else join_lines(spec, held), clashed=value)


def keep_finished_lines(draft: Draft) -> None:
    """Staff take over with all that is known: the lines that have their numbers become the value."""
    for spec in (each for each in draft.form.fields if each.type is FieldType.ITEMS):
        lines = lines_in(draft.ticket.answer(spec.key).held)
        if value := join_lines(spec, {option: n for option, n in lines.items() if n not in (UNSAID, NONE_LEFT)}):
            draft.put(spec.key, Answer(Status.FILLED, value, draft.now.isoformat()))
            draft.record(EventKind.SET, spec.key, actor=Actor.SYSTEM, new=value)
            settle(draft)


def line_question(language: Language, spec: FieldSpec, answer: Answer) -> str | None:
    if (option := open_line(answer.held)) is None:
        return None
    name = "ask_amount" if spec.amounts else "ask_quantity"
    name = "ask_instead" if lines_in(answer.held)[option] == NONE_LEFT else name
    return phrase(language, name, option=option.replace("?", "").replace("？", ""))
