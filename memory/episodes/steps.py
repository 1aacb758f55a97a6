"""Recording what staff did on a ticket. Callers hold the transaction and the ticket's lock."""

from collections import Counter
from collections.abc import Mapping

from django.utils.translation import gettext as _

from memory.episodes import procedures
from memory.episodes.models import LONGEST_STEP, MOST_STEPS, Episode, Procedure, Step
from memory.episodes.wording import key_of, signature_of
from slots.catalog import LiveForm
from slots.privacy import store
from slots.spec import FormSpec
from slots.text import CUT, clean

_RECENT = 500  # episodes, whose steps are offered to pick


class BadStep(ValueError):
    """Its text tells the member of staff why."""


def screened(form: FormSpec, text: str) -> str:
    """Staff's text as it may be kept: one line, past the denylist."""
    return store.current().redact(" ".join(clean(text).split()), form).text


def checked(form: FormSpec, text: str) -> str:
    if len(text) > LONGEST_STEP:
        raise BadStep(_("A step can have at most %d characters.") % LONGEST_STEP)
    step = screened(form, text)
    if not any(char.isalnum() for char in step):
        raise BadStep(_("That is on the denylist, and was not kept.") if CUT in step else _("Write a step first."))
    return step


def usual(form_id: int) -> list[str]:
    """The steps that staff have lately taken on this form, the commonest first."""
    latest = Episode.objects.filter(form=form_id).order_by("-pk").values("pk")[:_RECENT]
    recent = Step.objects.filter(episode__in=latest).values_list("text", flat=True)
    return [text for text, _count in Counter(recent).most_common()]


def add(
    form: LiveForm, ticket_id: int, values: Mapping[str, str], text: str, author: str, ticked: Procedure | None = None
) -> None:
    """Adds a step, in the spelling it already has on this form. `ticked` is the checklist on which it was ticked."""
    if ticked is None:
        text = checked(form.spec, text)
    episode, key = Episode.objects.get_or_create(pk=ticket_id, defaults={"form_id": form.id})[0], key_of(text)
    taken = list(episode.steps.values_list("key", flat=True))
    if key not in taken:
        if len(taken) >= 2 * MOST_STEPS:
            raise BadStep(_("A ticket can have at most %d steps.") % (2 * MOST_STEPS))
        known = Step.objects.filter(episode__form=form.id, key=key).values_list("text", flat=True).first()
        written = any(key in procedures.keys_of(each) for each in procedures.approved(form.id))
        episode.steps.create(text=known or text, key=key, coined=not (known or written), author=author)
    episode.followed = procedures.completed(form, ticket_id, values) or ticked or episode.followed
    sign(episode)


def remove(ticket_id: int, key: str) -> None:
    episode = Episode.objects.filter(pk=ticket_id).first()
    if episode is None:
        return
    episode.steps.filter(key=key).delete()
    if episode.followed and not episode.steps.filter(key__in=procedures.keys_of(episode.followed)).exists():
        episode.followed = None
    sign(episode)


def sign(episode: Episode) -> None:
    episode.signature = signature_of(episode.steps.values_list("text", flat=True))
    episode.save()
