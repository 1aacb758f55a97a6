"""A guest who asks to be forgotten also leaves the frozen copies. The student keeps the marks."""

from django.db.models import QuerySet
from django.dispatch import receiver

from classroom.frozen import Frozen
from classroom.homework import GUEST_CHANNEL
from classroom.models import Submission
from conversations.forgetting.erasing import words_erased
from conversations.models import Conversation
from sheets.row import USER


@receiver(words_erased)
def forget_guests(conversations: QuerySet[Conversation], **_: object) -> None:
    """Forgetting one field takes all of the guest's copy too, since each turn of it holds the whole ticket."""
    for form_id, user in conversations.filter(channel=GUEST_CHANNEL).values_list("form", "user"):
        for submission in Submission.objects.filter(work__form=form_id).select_for_update(of=["self"]):
            _drop(submission.frozen, user)
            submission.save(update_fields=["frozen"])


def _drop(frozen: Frozen, user: str) -> None:
    frozen["rows"] = [row for row in frozen["rows"] if row[USER] != user]
    for name in [name for name, guest in frozen["guests"].items() if guest == user]:
        del frozen["guests"][name]
        frozen["talks"][name] = []  # it still shows that somebody tried the form
