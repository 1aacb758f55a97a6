"""A turn on a form with lists: the reader gets the few options that matter, and may miss which namesake is meant."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial

from conversations.engine import Ticket
from conversations.engine.listed import clues_in, meant_instead
from conversations.engine.ticket import BLANK, OPEN
from conversations.turns.scene import Scene
from slots.lists.narrowing import for_message, own_row
from slots.spec import FieldType, FormSpec
from slots.text import fold
from understanding.changes import Change, Clear, Correcting, Invalid, No, Question, Set, Suggest, Unclear, Undecided


def narrowed(scene: Scene, text: str) -> Scene:
    if not scene.form.list_fields:
        return scene
    in_hand = scene.tickets.in_hand or Ticket()
    values = {
        key: "、".join(filter(None, (each.value, each.held, each.clashed))) for key, each in in_hand.answers.items()
    }
    form = for_message(scene.form, text, values, scene.user)
    return replace(scene, form=form, decide=partial(scene.decide, user=scene.user) if scene.user else scene.decide)


def with_clues(form: FormSpec, ticket: Ticket | None, changes: Sequence[Change], text: str) -> tuple[Change, ...]:
    """Where the message tells namesakes apart (销售部的), the name is set with the whole message as its words."""
    for spec in (each for each in form.list_fields if each.type is FieldType.CHOICE and each.asked):
        answer = ticket.answer(spec.key) if ticket and (ticket.state in OPEN or Correcting() in changes) else BLANK
        given = [each for each in changes if isinstance(each, Set)]
        # Beside another answer or a question, a department is likelier theirs than a correction of the name.
        alone = not given and not any(isinstance(each, Question) for each in changes)
        name = next((each.value for each in given if each.field == spec.key), answer.shared or (alone and answer.value))
        if name and clues_in(form, spec, name, text, answer.clues if name == answer.shared else {}):
            replaced = (Unclear(), No(), Undecided(spec.key), Set(spec.key, name))
            rest = (each for each in changes if each not in replaced and (given or not isinstance(each, Invalid)))
            changes = [*rest, Set(spec.key, name, words=text)]
        elif name and Set(spec.key, name) in given and (other := meant_instead(form, spec, name, text)):
            changes = [Suggest(spec.key, other, words=text) if e == Set(spec.key, name) else e for e in changes]
    return tuple(changes)


def with_claims(scene: Scene, changes: Sequence[Change], text: str) -> tuple[Change, ...]:
    """A known user's reader has only their own name. Another that no field took is for the engine to refuse."""
    taken = " ".join(getattr(each, "value", "") for each in changes)
    for spec in scene.form.list_fields if not any(isinstance(each, Question) for each in changes) else ():
        own, directory = own_row(spec, scene.user), spec.directory
        if own and directory and any(name != own[0] and name not in taken for name in directory.named_in(text)):
            # The name was no bad answer to whatever was being asked.
            rest = (each for each in changes if each != Unclear() and (taken.strip() or not isinstance(each, Invalid)))
            changes = [*rest, Invalid(spec.key, words=text)]
    return tuple(changes)


def with_disputes(form: FormSpec, changes: Sequence[Change], text: str) -> tuple[Change, ...]:
    """主管不对: the reader does not know the fields that a list fills, so the engine is to say why it stays."""
    if not form.list_fields or not {Correcting(), No()} & set(changes) or any(hasattr(e, "field") for e in changes):
        return tuple(changes)
    filled = (each for each in form.fields if each.derive and each.derive.column and not each.staff)
    named = [Clear(each.key, words=text) for each in filled if fold(each.label) in fold(text)]
    return (*(each for each in changes if each != Unclear() or not named), *named)
