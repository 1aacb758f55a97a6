"""A turn's part in files: which ticket and field they go to, taking one out again, and saying what was not kept."""

import datetime as dt
from collections.abc import Sequence
from dataclasses import replace

from conversations.engine import Ticket, context_of
from conversations.engine.flow import AFTERTHOUGHT, GIVES_VALUE, opens_ticket
from conversations.engine.reply import opening_words
from conversations.engine.ticket import CLOSED, OPEN, applies
from conversations.turns import earlier
from conversations.turns.scene import Plan, Scene
from slots.fieldtypes.attachments import MOST_FILES, SENTENCES, counted, ids_in
from slots.spec import JOINER, FieldSpec, FieldType, FormSpec
from slots.text import fold
from slots.vocabulary import State
from understanding import file_talk
from understanding.changes import (
    CallOff,
    Cancel,
    Change,
    Clear,
    Context,
    Correcting,
    Decline,
    Invalid,
    Question,
    Restart,
    Set,
    SmallTalk,
    Start,
    Unclear,
    Undo,
    Unknown,
)
from understanding.file_talk import Which


def file_fields(form: FormSpec) -> list[FieldSpec]:
    return [field for field in form.fields if field.type is FieldType.FILE]


def _held(ticket: Ticket | None, field: FieldSpec) -> list[str]:
    """Its files, counting those that wait until the field applies."""
    return ids_in(ticket.answer(field.key).value or ticket.answer(field.key).held) if ticket else []


def _sentence(scene: Scene, name: str) -> str:
    return SENTENCES[scene.form.language][name].format(most=MOST_FILES)


def _guidance(scene: Scene, ticket: Ticket, text: str) -> str:
    """For words that stand where a file should, or that point at one in place of an answer."""
    form, fields = scene.form, file_fields(scene.form)
    asked = form.by_key.get(ticket.asking or "")
    if asked is None or not fields or ticket.state not in OPEN or ticket.offer or scene.pending:
        return ""
    if asked.type is not FieldType.FILE:
        if not file_talk.points(fields, text) or any(fold(each.value) in fold(text) for each in asked.options):
            return ""
        return _sentence(scene, "words_needed" if _last_filled(ticket, fields) else "none_arrived")
    if file_talk.asks_how(asked, text):
        read = scene.read(form, text, context_of(form, ticket, scene.now)).changes
        has_faq = any(isinstance(change, Question) and change.faq is not None for change in read)
        return "" if has_faq else _sentence(scene, "how")
    if file_talk.claims_sent(asked, text) or file_talk.points(fields, text):
        return (" " * (form.language == "en")).join(_sentence(scene, name) for name in ("none_arrived", "how"))
    return ""


def about_files(scene: Scene, text: str) -> Plan | None:
    """The plan for a message that has no file but speaks only of them, such as to have one taken out."""
    ticket = scene.tickets.in_hand
    if ticket is None or ticket.state in (State.HANDOFF, State.FAILED):
        return None
    fields = file_fields(scene.form)
    asked = next((field for field in fields if ticket.state in OPEN and field.key == ticket.asking), None)
    if asked and not ticket.offer and not scene.pending and file_talk.has_none(asked, text):
        return Plan(ticket, [(Unknown if asked.required else Decline)(asked.key, words=text)])
    if guidance := _guidance(scene, ticket, text):
        return Plan(ticket, says=guidance)
    filled = [field for field in fields if _held(ticket, field)]
    if filled and file_talk.regrets(filled, text):
        return Plan(ticket, says=scene.phrase("how_to_replace"))
    named = sorted((each for each in filled if file_talk.names(each, text)), key=lambda each: -len(each.label))
    field = next(iter(named), None) or _last_filled(ticket, filled)
    which = file_talk.removal_in(field, text, submitted=ticket.state not in OPEN) if field else None
    if field is None or which is None:
        return None
    held = _held(ticket, field)
    if which == Which() and len(held) > 1:
        return Plan(
            ticket, says=scene.phrase("which_file", label=field.label, files=counted(held, scene.form.language))
        )
    if (which.place or 0) > len(held):
        return Plan(ticket, says=scene.phrase("no_such_file", label=field.label, count=len(held)))
    left = JOINER.join(_replaced(held, which, []))
    change = Set(field.key, left, words=text) if left else Clear(field.key, words=text)
    return Plan(ticket, [Correcting(words=text), change])


def _replaced(held: list[str], which: Which, new: Sequence[str]) -> list[str]:
    """Where the words do not say which, it is the last."""
    if which.every or not held:
        return list(new)
    place = len(held) if which.place in (None, -1) else which.place or 0
    return [*held[: place - 1], *new, *held[place:]]


def _last_filled(ticket: Ticket | None, fields: Sequence[FieldSpec]) -> FieldSpec | None:
    filled = [field for field in fields if _held(ticket, field)]
    return max(filled, key=lambda field: ticket.answer(field.key).at if ticket else "", default=None)


def only_files(scene: Scene, text: str) -> Plan | None:
    """The plan for a message with files whose words, if any, speak only of those. `with_files` completes it."""
    return Plan(_ticket_for_files(scene)) if file_talk.is_caption(file_fields(scene.form), text) else None


def _ticket_for_files(scene: Scene) -> Ticket | None:
    ticket = scene.tickets.in_hand
    goes_on = ticket is not None and ticket.state in CLOSED and not (ticket.amending or _just_submitted(scene, ticket))
    waiting = scene.tickets.unfinished() if goes_on else None
    return earlier.taken_up(waiting) if waiting else ticket


def _just_submitted(scene: Scene, ticket: Ticket) -> bool:
    if ticket.state is State.DONE and ticket.submitted_at:
        return scene.now - dt.datetime.fromisoformat(ticket.submitted_at) < AFTERTHOUGHT
    return ticket.state is State.EXECUTING


def with_files(scene: Scene, plan: Plan, text: str, files: Sequence[str]) -> Plan:
    """The plan for the message's words, with its files set in a field if one can take them."""
    form, fields = scene.form, file_fields(scene.form)
    if fields and plan.changes is None and not (plan.awaits or plan.wishes):  # the words change no ticket
        plan = replace(plan, ticket=_ticket_for_files(scene))
    ticket, changes = plan.ticket, list(plan.changes or ())
    ends = plan.awaits or plan.wishes or any(isinstance(change, Cancel | CallOff) for change in changes)
    starts_over = Restart() in changes
    if not fields or ends or (ticket is not None and ticket.state is State.HANDOFF and not starts_over):
        return plan
    keys, says, instead = {field.key for field in fields}, plan.says, file_talk.replacement_in(fields, text)
    cleared = [change.field for change in changes if isinstance(change, Clear) and change.field in keys]
    changes = [change for change in changes if not _is_idle(change, keys, replacing=instead is not None)]
    changes = _less_caption(form, changes, text)
    if ticket is not None and ticket.state not in OPEN and not starts_over:
        report = [] if changes or file_talk.is_caption(fields, text) else _as_first_message(scene, text)
        report = _less_caption(form, report, text)
        if report and not ticket.amending:
            changes = [Start(words=text), *report]
        elif _amends(scene, ticket, changes, text):
            changes.append(Correcting(words=text))
        elif ticket.state is not State.EXECUTING:
            changes = [Start(words=text), *(change for change in changes if change != Correcting())]
    owner = None if opens_ticket(form, ticket, changes, scene.now) else ticket
    field = _field_for(form, owner, text, replacing=instead is not None)
    held = _held(owner, field)
    instead = Which(every=True) if field.key in cleared and not instead else instead
    staying = _replaced(held, instead, []) if instead else held
    files = _without_repeats(scene, files, staying)
    if not files and all(change == Correcting() for change in changes):  # a repeat reopens no submitted ticket
        return replace(plan, changes=None)
    if taken := files[: MOST_FILES - len(staying)]:
        ids = _replaced(held, instead, taken) if instead else [*held, *taken]
        changes.append(Set(field.key, JOINER.join(ids), words=text or counted(taken, form.language)))
    if len(taken) < len(files):
        says += scene.phrase("too_many_files", label=field.label, most=MOST_FILES)
    return replace(plan, changes=changes, says=says)


def _without_repeats(scene: Scene, files: Sequence[str], held: Sequence[str]) -> list[str]:
    """The files whose content is neither among `held` nor earlier in the message."""
    firsts: dict[str, str] = {}
    for name in (*held, *files):
        firsts.setdefault(scene.digests.get(name, name), name)
    return [name for name in firsts.values() if name not in held]


def _less_caption(form: FormSpec, changes: list[Change], text: str) -> list[Change]:
    """Words that say what a file is keep any value that they name, but are no answer themselves, right or wrong."""
    fields = file_fields(form)
    if not file_talk.presents(fields, text):
        return changes
    free = {field.key for field in form.fields if field.type is FieldType.TEXT}
    return [
        change
        for change in changes
        if not isinstance(change, Invalid)
        and not (isinstance(change, Set) and change.field in free and file_talk.mentions(fields, change.value))
    ]


def _is_idle(change: Change, keys: set[str], *, replacing: bool) -> bool:
    """Words such as "here it is" or "sorry, wrong one" only go with the file, and are no failed answer and no undo."""
    idle = isinstance(change, Unclear | SmallTalk) or change == Question()
    return idle or getattr(change, "field", None) in keys or (replacing and isinstance(change, Undo))


def _as_first_message(scene: Scene, text: str) -> list[Change]:
    """Words that alone would be a remark on a submitted ticket are, with a photo, a new report if they give a value."""
    if file_talk.adds_to_earlier(text):
        return []
    return [change for change in scene.read(scene.form, text, Context(scene.now)).changes if isinstance(change, Set)]


def _amends(scene: Scene, ticket: Ticket, changes: Sequence[Change], text: str) -> bool:
    """Whether files are for this submitted ticket. With a new report, or long after, they begin a new one."""
    if ticket.state is State.FAILED:
        return False
    if ticket.amending or Correcting() in changes:
        return True
    if any(isinstance(change, (Start, *GIVES_VALUE)) for change in changes):
        return not opens_ticket(scene.form, ticket, list(changes), scene.now)
    named = file_talk.adds_to_earlier(text) or file_talk.replacement_in(file_fields(scene.form), text) is not None
    return named or _just_submitted(scene, ticket)


def _field_for(form: FormSpec, ticket: Ticket | None, text: str, *, replacing: bool) -> FieldSpec:
    """The field that is named, else the one asked for, else the one that is being filled, else the first."""
    fields, values = file_fields(form), ticket.valid_values(form) if ticket else {}
    possible = [each for each in fields if applies(form, each, values)] or fields
    named = sorted((each for each in fields if file_talk.names(each, text)), key=lambda each: -len(each.label))
    asked = [each for each in possible if ticket and each.key == ticket.asking]
    last = [each for each in [_last_filled(ticket, possible)] if each]
    return next(iter([*named, *(last if replacing else ()), *asked, *last, *possible]))


def kept_of(form: FormSpec, ticket: Ticket | None, files: Sequence[str]) -> dict[str, str]:
    """The files that stay, each with its field's key. Those that go to staff, in a handoff, have none."""
    in_fields = {name: field.key for field in file_fields(form) for name in _held(ticket, field) if name in files}
    return (dict.fromkeys(files, "") if ticket and ticket.state is State.HANDOFF else {}) | in_fields


def note(scene: Scene, plan: Plan, after: Ticket | None, files: Sequence[str]) -> str:
    """What the user must know about their files, beyond what the engine says."""
    form, before = scene.form, plan.ticket
    kept = kept_of(form, after, files)
    held = [name for field in file_fields(form) for name in _held(after, field)]
    if lost := [name for name in files if name not in kept]:
        if not any(_without_repeats(scene, [name], held) for name in lost):
            return _sentence(scene, "repeated")
        sentence = "files_not_kept" if file_fields(form) else "takes_no_files"
        return scene.phrase(sentence, files=counted(lost, form.language))
    if before is None or after is None or before.number != after.number:
        return ""
    if before.state is State.DONE and after.state in OPEN:
        return scene.phrase("files_amend", number=after.number, trigger=opening_words(form))
    replaced = any(
        set(_held(before, each)) - set(_held(after, each)) for each in map(form.by_key.get, kept.values()) if each
    )
    return scene.phrase("file_replaced") if replaced else ""
