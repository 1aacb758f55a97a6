"""Wording a reply from the ticket as it has become, so that it cannot claim what did not happen."""

import re
from collections.abc import Mapping, Sequence
from typing import Any

from conversations.engine.draft import Draft
from conversations.engine.events import EventKind
from conversations.engine.lines import line_question
from conversations.engine.ticket import CLOSED, OPEN, Ticket
from conversations.engine.wording import (
    MOST_OPTIONS_LISTED,
    PHRASES,
    is_date,
    listing,
    options_of,
    period_in,
    phrase,
    shown,
)
from slots.fieldtypes.attachments import ids_in
from slots.lines import among, open_line
from slots.spec import NUMERIC, WITH_OPTIONS, FieldSpec, FieldType, FormSpec
from slots.vocabulary import State
from understanding.changes import AskOptions, AskProgress, Change, Question, SmallTalk, Unclear, Undecided

LONGEST_ECHO = 40
MAIN_VALUES = 5


def compose(draft: Draft, closing: str = "") -> str | None:
    statements = draft.phrase("space").join(draft.notes)
    gap = "\n" if "\n" in closing else draft.phrase("space")
    return gap.join(filter(None, [statements, closing])) or None


def _echoes(value: str) -> bool:
    """A value is repeated back unless it is long or would put a second question in the reply."""
    return (len(value) <= LONGEST_ECHO or bool(ids_in(value))) and not set(value) & set("?？\n")


def _pair(form: FormSpec, key: str, value: str) -> str:
    spec = form.by_key[key]
    return phrase(form.language, "pair", label=spec.label, value=shown(form.language, spec, value))


def pairs(form: FormSpec, values: Mapping[str, str]) -> str:
    parts = [_pair(form, key, value) if _echoes(value) else form.by_key[key].label for key, value in values.items()]
    return phrase(form.language, "pairs").join(parts)


def in_brief(form: FormSpec, values: Mapping[str, str]) -> str:
    """Values as a person would list them. A label is added only where the value would say nothing alone."""
    parts = []
    for key, value in values.items():
        spec = form.by_key[key]
        phrases = [option.synonyms[0] for option in spec.options if option.value == value and option.synonyms]
        if spec.type is FieldType.BOOLEAN and phrases:
            parts.append(phrases[0])
        else:
            parts.append(value if spec.type is FieldType.CHOICE else _pair(form, key, value))
    return listing(form.language, parts).replace("?", "").replace("？", "")


def acknowledge(draft: Draft, before: Mapping[str, str], *, new_values: bool) -> None:
    """Says what the message changed. New values are left out where a read-back lists them anyway."""
    after, fresh, notes = draft.ticket.user_values(draft.form), {}, draft.notes
    draft.notes = []
    kinds = (EventKind.SET, EventKind.CLEARED, EventKind.UNDONE)
    for key, kind in {event.field: event.kind for event in draft.events if event.kind in kinds}.items():
        spec, value, undone = draft.form.by_key[key], after.get(key), kind is EventKind.UNDONE
        if value == before.get(key) or (answer := draft.ticket.answer(key)).clashed or open_line(answer.held):
            continue
        if value is None:
            draft.say("undone_to_empty" if undone else "cleared", label=spec.label)
        elif undone or key in before:
            name = ("undone" if undone else "changed") + ("" if _echoes(value) else "_quietly")
            draft.say(name, label=spec.label, value=shown(draft.form.language, spec, value))
        else:
            fresh[key] = value
    if fresh and new_values:
        draft.say("noted", pairs=pairs(draft.form, fresh))
    draft.notes += notes


def answer_asides(draft: Draft, changes: list[Change]) -> None:
    """Answers what changes nothing: questions and, where the message held nothing else, small talk."""
    form, ticket = draft.form, draft.ticket
    for change in changes:
        match change:
            case Question(faq, close) if faq is not None and faq < len(form.faqs):
                draft.note(form.faqs[faq].answer)
                _offer_faqs(draft, "other_faqs", close)
            case Question(None, close) if faq_buttons(form, close):
                _offer_faqs(draft, "close_faqs", close)
            case AskOptions(key) if key in form.by_key and form.by_key[key].private:
                draft.say("options_private", label=form.by_key[key].label)
            case AskOptions(key) if key in form.by_key and form.by_key[key].type in WITH_OPTIONS:
                draft.say("options", label=form.by_key[key].label, options=options_of(form.language, form.by_key[key]))
            case Question() | AskOptions():
                draft.say("no_answer")
            case Undecided(key, among) if among and key in form.by_key:
                draft.say("close_options", label=form.by_key[key].label, options=listing(form.language, among))
            case Undecided(key) if key in form.by_key:
                draft.say("undecided", label=form.by_key[key].label)
            case AskProgress() if ticket.number and ticket.state is not State.COLLECTING:
                draft.say("progress", number=ticket.number, state=standing(form, ticket))
            case AskProgress():
                values = ticket.user_values(form)
                draft.say("so_far" if values else "nothing_so_far", pairs=pairs(form, values))
    for change in reversed(changes):
        if isinstance(change, SmallTalk | Unclear) and not draft.notes and not draft.events:
            draft.say(change.kind if isinstance(change, SmallTalk) else "unclear")


def _offer_faqs(draft: Draft, sentence: str, close: tuple[int, ...]) -> None:
    if quoted := [draft.phrase("quoted", text=re.sub("[?？]", "", each)) for each in faq_buttons(draft.form, close)]:
        draft.say(sentence, questions=listing(draft.form.language, quoted))


def faq_buttons(form: FormSpec, close: tuple[int, ...]) -> list[str]:
    return [form.faqs[number].questions[0] for number in close if number < len(form.faqs)]


def offers(form: FormSpec, changes: Sequence[Change]) -> list[str]:
    """The close FAQs or options that the reply names, as messages that choose one."""
    for change in changes:
        if isinstance(change, Question) and change.close:
            return faq_buttons(form, change.close)
        if isinstance(change, Undecided) and change.among:
            return list(change.among)
    return []


def withheld_note(form: FormSpec, names: tuple[str, ...]) -> str:
    return phrase(form.language, "withheld", names=listing(form.language, names))


def summary(form: FormSpec, ticket: Ticket) -> str:
    """A ticket in one line for its owner: its number, its main values, where it stands, and the shown staff fields."""
    values = {
        key: value if _echoes(value) else value[:LONGEST_ECHO] for key, value in ticket.valid_values(form).items()
    }
    own = [key for key in ticket.user_values(form) if form.by_key[key].type not in (FieldType.PHONE, FieldType.EMAIL)]
    main = {key: values[key] for key in own[:MAIN_VALUES]}
    of_staff = {key: value for key, value in values.items() if form.by_key[key].staff and form.by_key[key].shown}
    parts = [standing(form, ticket), pairs(form, of_staff) if ticket.in_force else ""]
    state = phrase(form.language, "pairs").join(filter(None, parts))
    name = "summary" if main else "summary_bare"
    return phrase(form.language, name, number=ticket.number, values=in_brief(form, main), standing=state).replace(
        "\n", " "
    )


def is_cancelled(ticket: Ticket) -> bool:
    reasons = (words[name] for words in PHRASES.values() for name in ("reason_cancelled", "reason_restarted"))
    return ticket.state is State.FAILED and ticket.reason in reasons


def standing(form: FormSpec, ticket: Ticket) -> str:
    """Where the ticket stands, in its owner's words: the stage, "submitted" or "cancelled"."""
    if ticket.state is State.DONE and ticket.stage:
        return ticket.stage
    if ticket.state is State.HANDOFF and ticket.stage:
        return phrase(form.language, "standing_staged_handoff", stage=ticket.stage)
    correcting = ticket.kept is not None and ticket.state in OPEN
    name = "cancelled" if is_cancelled(ticket) else "correcting" if correcting else ticket.state.value
    return phrase(form.language, f"standing_{name}")


def question(form: FormSpec, ticket: Ticket, spec: FieldSpec, labels: Sequence[str] = ()) -> str:
    """`labels` stand in for the options, where a limit has something to say of them."""
    language, held = form.language, ticket.answer(spec.key).held
    if spec.key in ticket.offer:
        value = shown(language, spec, ticket.offer[spec.key]).replace("?", "").replace("？", "")
        return phrase(language, "ask_typo", label=spec.label, value=value)
    if spec.type is FieldType.ITEMS and (line := line_question(language, spec, ticket.answer(spec.key))):
        return line
    if period := period_in(held):
        return phrase(language, "ask_day_in", label=spec.label, first=period[0], last=period[1])
    if held and spec.type is FieldType.DATETIME:
        name = "ask_time_of" if is_date(held) else "ask_date_of"
        return phrase(language, name, label=spec.label, held=shown(language, spec, held))
    if spec.type is FieldType.FILE:
        asked = spec.question or phrase(language, "send_file", label=spec.label)
        return asked if spec.required else phrase(language, "with_skip", question=asked)
    name = "ask_number" if spec.type in NUMERIC else "ask_boolean" if spec.type is FieldType.BOOLEAN else "ask_field"
    if spec.type is FieldType.ITEMS:
        name = "ask_amounts" if spec.amounts else "ask_items"
    asked = spec.question or phrase(language, name, label=spec.label.rstrip("?？"))
    unnamed = any(option.value.casefold() not in asked.casefold() for option in spec.offered)
    if spec.type in WITH_OPTIONS and (unnamed or labels) and len(labels or spec.offered) <= MOST_OPTIONS_LISTED:
        name = "with_options" if spec.type is FieldType.CHOICE else "with_several"
        return phrase(
            language, name, question=asked, options=listing(language, [*labels]) or options_of(language, spec)
        )
    return asked


def read_back(form: FormSpec, values: Mapping[str, str], closing: str) -> str:
    lines = [f"· {_pair(form, key, value)}" for key, value in values.items()]
    return "\n".join([phrase(form.language, "read_back"), *lines, phrase(form.language, closing)])


def opening_words(form: FormSpec) -> str:
    """A message that asks for the task."""
    return form.triggers[0] if form.triggers else phrase(form.language, "start", title=form.title)


def welcome(form: FormSpec) -> str:
    sentences = [
        phrase(form.language, "welcome", title=form.title),
        phrase(form.language, "invite", trigger=opening_words(form)),
    ]
    return phrase(form.language, "space").join(sentences)


def buttons(form: FormSpec, ticket: Ticket | None, pending: Mapping[str, Any] | None = None) -> list[str]:
    """Whole messages that answer the last reply, for a channel that has buttons. `pending` is the conversation's."""
    if pending and pending.get("buttons"):
        return list(pending["buttons"])
    if ticket is None or ticket.state in CLOSED:
        return [opening_words(form)]
    spec, names = form.by_key.get(ticket.asking or ""), []
    options: list[str] = []
    if ticket.state in (State.HANDOFF, State.EXECUTING):
        pass
    elif ticket.paused_at:
        names = ["resume"]
    elif ticket.offer:
        names = ["yes", "no"]
    elif spec is None or spec not in ticket.missing(form):
        names = ["resume" if ticket.read_back is None else "confirm"]
    elif line := open_line(ticket.answer(spec.key).held):
        names, options = (["yes", "no"], []) if len(among(line)) == 1 else (["drop_line"], among(line))
    else:
        names = (["yes", "no"] if spec.type is FieldType.BOOLEAN else []) + ([] if spec.required else ["skip"])
        options = [option.value for option in spec.offered] if spec.type in WITH_OPTIONS else []
    if ticket.kept is not None and ticket.state in OPEN:
        names.append("call_off")
    return options + [phrase(form.language, f"button_{name}") for name in names]
