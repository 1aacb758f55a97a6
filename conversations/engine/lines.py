"""A user's changes to an items field, one line at a time.

The bot never asks for a field that has a value. So while one line waits for its number, all wait in `Answer.held`.
"""

import re
from dataclasses import dataclass, replace

from conversations.engine.costs import changed_parts, parts_of
from conversations.engine.draft import Draft
from conversations.engine.events import Actor, EventKind
from conversations.engine.settling import settle
from conversations.engine.ticket import Answer
from conversations.engine.wording import complaint, listing, phrase, shown
from slots.bounds import Fault, fault_of
from slots.lines import NONE_LEFT, UNSAID, adjusted, among, is_open, lines_in, open_line, total, written
from slots.spec import FieldSpec, FieldType, Language, amount_field, join_lines
from slots.vocabulary import Status
from understanding.changes import Add, Remove, Set, SetLines

LONGEST_QUOTED = 24


@dataclass
class _Lines:
    done: dict[str, str]
    waiting: dict[str, str]  # for a number, or for the user to say which option
    parts: dict[str, str]


def _fits(spec: FieldSpec, name: str) -> bool:
    return set(among(name) or [name]) <= {option.value for option in spec.options}


def _lines_of(spec: FieldSpec, answer: Answer) -> _Lines:
    found = {**lines_in(answer.value or ""), **lines_in(answer.held)}
    found = {name: number for name, number in found.items() if number != NONE_LEFT and _fits(spec, name)}
    waiting = {name: number for name, number in found.items() if is_open(name, number)}
    return _Lines({name: n for name, n in found.items() if name not in waiting}, waiting, lines_in(answer.parts))


def change_lines(draft: Draft, spec: FieldSpec, change: Set | Add | Remove, *, correcting: bool = False) -> None:
    old, named = draft.ticket.answer(spec.key), lines_in(change.value)
    if not named or not all(_fits(spec, name) for name in named):
        draft.reject(change, complaint(draft.form.language, spec, Fault.MALFORMED, draft.now))
        return
    lines = _lines_of(spec, old if isinstance(change, SetLines | Add | Remove) else Answer())
    for name, number in named.items():
        if isinstance(change, Remove) and name not in {**lines.done, **lines_in(old.held)}:
            draft.reject(
                change, draft.phrase("no_such_line", label=spec.label, option=name_of(draft.form.language, name))
            )
        elif not among(name):
            _change_line(draft, spec, lines, change, name, correcting)
        elif isinstance(change, Remove):
            lines.waiting.pop(name, None)
        else:  # what is added to a line that is not known yet cannot be reckoned, so its total will be asked for
            adds = isinstance(change, Add) and lines.done.keys() & among(name)
            lines.waiting[name] = UNSAID if adds or number == NONE_LEFT else number
    waiting = lines.waiting
    done = {option: number for option, number in lines.done.items() if number != "0" and option not in waiting}
    value, held = (None, join_lines(spec, done | waiting)) if waiting else (join_lines(spec, done) or None, "")
    if waiting and (new := {option: done[option] for option in named if option in done}):
        draft.say("noted", pairs=shown(draft.form.language, spec, join_lines(spec, new)))
    if (value, held) != (old.value, old.held):
        status = Status.FILLED if value else Status.ASKED
        draft.put(spec.key, Answer(status, value, draft.now.isoformat(), held, parts=written(lines.parts)))
    if value != old.value:
        kind = EventKind.SET if value else EventKind.CLEARED
        draft.record(kind, spec.key, old=old.value, new=value, words=change.words)


def _change_line(
    draft: Draft, spec: FieldSpec, lines: _Lines, change: Set | Add | Remove, option: str, correcting: bool
) -> None:
    old, number = lines.done.get(option, "0"), lines_in(change.value)[option]
    sign = -1 if isinstance(change, Remove) else 1 if isinstance(change, Add) else 0
    if sign >= 0 and (unsettled := next((name for name in lines.waiting if option in among(name)), None)):
        held = lines.waiting.pop(unsettled)
        number = held if number == UNSAID else number
    parts = changed_parts(spec, option, old, lines.parts, change, correcting=correcting)
    wanted = adjusted(old, number, sign) if parts is None else total(parts.values())
    fault = None if wanted in (UNSAID, "0") else fault_of(amount_field(spec), wanted, draft.now)
    if fault or wanted.startswith("-"):
        line = replace(amount_field(spec), label=option)
        draft.reject(change, complaint(draft.form.language, line, fault or Fault.MALFORMED, draft.now))
        draft.record(EventKind.REJECTED, spec.key, new=join_lines(spec, {option: wanted}), words=change.words)
        lines.waiting |= {} if option in lines.done else {option: UNSAID}
    elif wanted == UNSAID:
        lines.waiting[option] = UNSAID
    else:
        lines.waiting.pop(option, None)
        lines.done[option] = wanted
        former = parts_of(spec, option, lines.parts)
        lines.parts = {name: each for name, each in lines.parts.items() if name not in former} | (parts or {})
        if parts and len(parts) > 1 and old != "0":
            draft.say("added_up", option=option, parts=" + ".join(f"{name} {each}" for name, each in parts.items()))


def name_of(language: Language, name: str) -> str:
    return _plain(listing(language, among(name) or [name]))


def _plain(text: str) -> str:
    """For a reply, which has one question at most."""
    return re.sub(r"[?？\s]+", " ", text).strip()


def not_on_offer(language: Language, words: str) -> str:
    """Names what was refused, since the message's other lines may have been taken."""
    return phrase(language, "not_taken", words=_plain(words)) if 0 < len(words) <= LONGEST_QUOTED else ""


def after_clash(spec: FieldSpec, value: str, option: str, *, any_left: bool) -> Answer:
    """The other lines wait outside the values, so that the user has only the one to settle."""
    held = lines_in(value) | {option: UNSAID if any_left else NONE_LEFT}
    alone = not any_left and len(held) == 1
    return Answer(Status.INVALID, held="" if alone else join_lines(spec, held), clashed=value)


def keep_finished_lines(draft: Draft) -> list[str]:
    """Staff take over with all that is known: the lines that have numbers become the value. Names the open ones.

    A line whose new number is awaited keeps the one that it had, unless that is what a limit refused.
    """
    unsettled = []
    for spec in (each for each in draft.form.fields if each.type is FieldType.ITEMS):
        answer = draft.ticket.answer(spec.key)
        lines = lines_in(answer.held)
        unsettled += [name_of(draft.form.language, option) for option, n in lines.items() if is_open(option, n)]
        if not answer.clashed:
            lines |= {option: _number_before(draft, spec, option) for option, n in lines.items() if n == UNSAID}
        if value := join_lines(spec, {option: n for option, n in lines.items() if not is_open(option, n)}):
            draft.put(spec.key, Answer(Status.FILLED, value, draft.now.isoformat()))
            draft.record(EventKind.SET, spec.key, actor=Actor.SYSTEM, new=value)
            settle(draft)
    return unsettled


def _number_before(draft: Draft, spec: FieldSpec, option: str) -> str:
    """What a line had before the bot began to ask for its number. UNSAID if the ticket did not have the line."""
    earlier = (_lines_of(spec, step[spec.key]) for step in reversed(draft.ticket.steps) if spec.key in step)
    return next((each.done.get(option, UNSAID) for each in earlier if option not in each.waiting), UNSAID)


def line_question(language: Language, spec: FieldSpec, answer: Answer) -> str | None:
    if (option := open_line(answer.held)) is None:
        return None
    if options := among(option):
        return phrase(
            language, "ask_which_thing" if options[1:] else "ask_this_thing", options=name_of(language, option)
        )
    name = "ask_amount" if spec.amounts else "ask_quantity"
    name = "ask_instead" if lines_in(answer.held)[option] == NONE_LEFT else name
    return phrase(language, name, option=name_of(language, option))
