"""A submitted ticket's stage, and what is kept of the ticket while its user corrects it."""

from conversations.engine.commands import SetStage
from conversations.engine.draft import Draft
from conversations.engine.events import EventKind
from conversations.engine.settling import settle
from conversations.engine.ticket import Ticket
from conversations.engine.wording import listing, shown
from slots.spec import PLACEHOLDER, WAITLISTED, FormSpec
from slots.text import fold
from slots.vocabulary import State


def submit(draft: Draft) -> None:
    """The ticket has become done. If it only comes back from staff as it was, it keeps its stage."""
    ticket = draft.ticket
    if ticket.in_force and ticket.kept is None:
        return
    draft.record(EventKind.AMENDED if ticket.submitted_at else EventKind.SUBMITTED)
    draft.update(in_force=True, kept=None, kept_stage="", submitted_at=ticket.submitted_at or draft.now.isoformat())
    if name := _waiting_stage(draft.form) if ticket.waiting else _first_stage(draft.form):
        _enter(draft, name, old=ticket.kept_stage)


def _first_stage(form: FormSpec) -> str:
    return next((stage.name for stage in form.stages if stage.name not in WAITLISTED.values()), "")


def _waiting_stage(form: FormSpec) -> str:
    return next((stage.name for stage in form.all_stages if stage.name in WAITLISTED.values()), "")


def move_up(draft: Draft) -> None:
    """A ticket that is being corrected or is with a webhook gets its place too, and shows it when it is done."""
    ticket, first = draft.ticket, _first_stage(draft.form)
    if not ticket.waiting:
        return
    draft.record(EventKind.MOVED_UP)
    draft.say("moved_up", number=ticket.number)
    draft.update(waiting=False, kept_stage=ticket.kept_stage and first)
    if ticket.stage:
        _enter(draft, first, old=ticket.stage)


def withdraw(draft: Draft) -> None:
    draft.update(in_force=False, waiting=False, stage="", kept=None, kept_stage="")


def suspend(draft: Draft) -> None:
    """A submitted ticket is open again. It has no stage until the user says yes or calls the correction off."""
    ticket = draft.ticket
    if ticket.in_force and ticket.kept is None:
        draft.update(kept=ticket.answers, kept_stage=ticket.stage, stage="")


def restore(draft: Draft) -> None:
    ticket = draft.ticket
    kept = Ticket(answers=ticket.kept or {})
    for key in dict.fromkeys([*ticket.answers, *kept.answers]):
        if (old := ticket.answer(key).value) != (new := kept.answer(key).value):
            draft.record(EventKind.UNDONE, key, old=old, new=new)
    draft.update(answers=kept.answers, stage=ticket.kept_stage, kept=None, kept_stage="", steps=())


def keep_staff_edits(draft: Draft, before: Ticket) -> None:
    """What staff change during a user's correction must outlast its being called off."""
    if (kept := draft.ticket.kept) is None:
        return
    edited = {key: answer for key, answer in draft.ticket.answers.items() if answer != before.answer(key)}
    submitted = Draft(draft.form, Ticket(state=State.DONE, answers={**kept, **edited}), draft.now, draft.actor)
    settle(submitted)
    draft.update(kept=submitted.ticket.answers)


def set_stage(draft: Draft, change: SetStage) -> None:
    ticket, names = draft.ticket, [stage.name for stage in draft.form.all_stages]
    wanted = next((name for name in (change.stage, *names) if name in names and fold(name) == fold(change.stage)), None)
    if (wanted or change.stage) == ticket.stage:
        return
    if not change.stage and ticket.waiting and ticket.stage and not _first_stage(draft.form):
        move_up(draft)  # with no stage to move it to, staff admit a ticket by emptying its stage
    elif wanted is None:
        cause = draft.phrase("unknown_stage" if names else "no_stages", stages=listing(draft.form.language, names))
        draft.rejected.append((change, cause))
    elif ticket.kept is not None:
        draft.rejected.append((change, draft.phrase("stage_while_correcting")))
    elif not ticket.in_force:
        draft.rejected.append((change, draft.phrase("stage_unsubmitted")))
    else:
        _enter(draft, wanted, old=ticket.stage)


def _enter(draft: Draft, name: str, *, old: str) -> None:
    draft.record(EventKind.STAGED, old=old or None, new=name or None)
    draft.update(stage=name, waiting=name in WAITLISTED.values() and any(limit.waitlist for limit in draft.form.limits))


def tell_stage(draft: Draft) -> None:
    """Tells the user of a stage that the ticket has entered. It is worded last, so it has the newest values."""
    form, ticket = draft.form, draft.ticket
    stage = form.stage(ticket.stage)
    if stage is None or not any(event.kind is EventKind.STAGED for event in draft.events):
        return
    named = any(ticket.number in note for note in draft.notes)
    if ticket.waiting and not stage.tell:
        draft.say("waitlisted" if named else "staged", number=ticket.number, stage=stage.name)
        return
    if not stage.tell:
        if draft.phrase("talk_over", number=ticket.number, stage=stage.name) not in draft.notes:
            draft.say("stage_is" if named else "staged", number=ticket.number, stage=stage.name)
        return
    values = {key: shown(form.language, form.by_key[key], value) for key, value in ticket.valid_values(form).items()}
    text = PLACEHOLDER.sub(lambda found: values.get(found[1], "" if found[1] in form.by_key else found[0]), stage.tell)
    draft.note(text if named else draft.phrase("about_ticket", number=ticket.number, text=text))


def is_locked(form: FormSpec, ticket: Ticket) -> bool:
    """Whether only a person can change or cancel the ticket: its stage says so, or another system has its values."""
    stage = form.stage(ticket.stage)
    return bool(ticket.runs) or (stage is not None and stage.locked)


def is_finished(form: FormSpec, ticket: Ticket) -> bool:
    """Whether no work is left: it failed, or is in a stage that frees, or in the last one that does not."""
    if ticket.state is State.FAILED:
        return True
    if not ticket.in_force or ticket.kept is not None or ticket.waiting:
        return False
    if not ticket.stage:
        return ticket.state is State.DONE
    unfinished = [stage.name for stage in form.stages if not stage.frees][:-1]
    return form.stage(ticket.stage) is not None and ticket.stage not in unfinished
