"""Changing a student's work: their form, freezing and submitting it, and removing it."""

import datetime as dt
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import replace

from django.db.models import QuerySet
from django.utils import timezone
from django.utils.translation import gettext as _

from classroom.frozen import Frozen, Prediction, Said, form_of
from classroom.grading import Examiner
from classroom.models import Submission, Trial, Work
from conversations.models import Conversation, TicketRecord, Turn
from conversations.tables import places
from conversations.tables.rows import rows_of
from sheets.cells import spell
from sheets.row import REVISION, columns_of
from slots import catalog
from slots.catalog import LiveForm
from slots.document import to_document
from slots.models import Form
from slots.platform.database import after_commit, writing
from slots.platform.refusals import Refused
from slots.spec import FormSpec

CHANNEL, GUEST_CHANNEL = "classroom", "classroom-guest"
MOST_GUESTS, MOST_TURNS, MOST_ROWS = 5, 100, 200  # that a frozen copy holds: the latest
MOST_SUBMISSIONS = 20


def live_form(work: Work) -> LiveForm | None:
    return catalog.by_id(work.form_id) if work.form_id else None


def save_form(work: Work, spec: FormSpec, author: str) -> None:
    """A practice form is on nobody's desk, and the student reaches it only from here."""
    with writing():
        work.form = form = catalog.save_form(replace(spec, slug=work.slug), author)
        Form.objects.filter(pk=form.pk).update(listed=False, practice=True)
        work.save(update_fields=["form"])


def _turns(conversations: QuerySet[Conversation]) -> QuerySet[Turn]:
    turns = Turn.objects.filter(conversation__in=conversations, speaker=Turn.Speaker.USER)
    return turns.exclude(text="").order_by("-id")  # without the farewell to a guest who was forgotten


def _talk(conversations: QuerySet[Conversation], changed_at: dt.datetime, trial: Trial | None = None) -> list[Said]:
    talk: list[Said] = []
    prediction = trial.prediction if trial else None
    for turn in list(_turns(conversations).filter(status=Turn.Status.DONE)[:MOST_TURNS])[::-1]:
        said = Said(
            text=turn.text,
            reply=turn.reply,
            at=timezone.localtime(turn.sent_at).isoformat(),
            ticket=turn.answer,
            withheld=bool(turn.withheld),
            missed=turn.missed,
            older=turn.received_at < changed_at,
        )
        if trial and prediction and turn.pk > trial.predicted_after:
            said["predicted"], prediction = prediction, None
        talk.append(said)
    return talk


def _conversation(trial: Trial) -> QuerySet[Conversation]:
    return Conversation.objects.filter(form=trial.work.form_id, channel=CHANNEL, user=trial.user)


def predict(trial: Trial, values: Mapping[str, str], state: str) -> None:
    """Notes what the student expects of their next message, in place of any earlier prediction."""
    with writing():
        last = _turns(_conversation(trial)).values_list("id", flat=True).first()
        trial.prediction, trial.predicted_after = Prediction(values=dict(values), state=state, why=""), last or 0
        trial.save(update_fields=["prediction", "predicted_after"])


def explain(trial: Trial, why: str) -> None:
    if trial.prediction:
        trial.prediction["why"] = why
        with writing():
            trial.save(update_fields=["prediction"])


def freeze(work: Work) -> Frozen:
    frozen = Frozen(
        form=None,
        columns=[],
        rows=[],
        talks={},
        guests={},
        edits_after_guest=0,
        diagram=work.diagram,
        stuck=work.stuck,
        fixed=work.fixed,
        essay=work.essay,
    )
    if (form := live_form(work)) is None:
        return frozen
    conversations = Conversation.objects.filter(form=form.id)
    versions = Form.objects.get(pk=form.id).versions
    changed_at = versions.values_list("saved_at", flat=True).latest("number")
    visits = conversations.filter(channel=GUEST_CHANNEL).order_by("-id").values_list("id", "user")
    for trial in work.trials.all():
        if talk := _talk(_conversation(trial), changed_at, trial):
            frozen["talks"][trial.kind] = talk
    for pk, user in sorted(visits[:MOST_GUESTS]):
        if talk := _talk(conversations.filter(pk=pk), changed_at):
            name = f"guest-{len(frozen['guests']) + 1}"
            frozen["talks"][name], frozen["guests"][name] = talk, user
    if first := frozen["talks"].get("guest-1"):
        frozen["edits_after_guest"] = versions.filter(saved_at__gt=first[0]["at"]).count()
    tickets = TicketRecord.objects.filter(form=form.id)
    latest = list(tickets.order_by("-id").values_list("id", flat=True)[:MOST_ROWS])
    frozen["form"] = to_document(form.spec)
    frozen["columns"] = [[key, column.heading] for key, column in columns_of(form.spec).items() if key != REVISION]
    frozen["rows"] = [
        {key: spell(cell) for key, cell in row.cells.items()}
        for _pk, row in rows_of(form, tickets.filter(pk__in=latest))
    ]
    return frozen


def why_closed(work: Work) -> str:
    """Why the work cannot be submitted now, if it cannot. A first submission is taken after the due date, as late."""
    count = work.submissions.count()
    if work.form_id is None:
        return _("Save a form first.")
    if count and work.assignment.overdue:
        return _("The due date has passed, so your last submission stands.")
    if count >= MOST_SUBMISSIONS:
        return _("You have submitted %d times, which is the most.") % count
    return ""


def submit(work: Work) -> Submission:
    """Freezes and grades the work, keeping what the teacher said of the last submission. Raises `Refused`."""
    frozen = freeze(work)
    form = form_of(frozen)
    marks = form and Examiner(form, frozen).marks()
    with writing():
        Work.objects.select_for_update().get(pk=work.pk)
        last = work.submissions.last()
        if last and last.frozen == frozen:  # a double click, or nothing new
            return last
        if (cause := why_closed(work)) or not marks:
            raise Refused(cause)
        kept = {"overrides": last.overrides, "comment": last.comment, "inherited": last.graded} if last else {}
        return work.submissions.create(frozen=frozen, marks=marks, **kept)


def grade(submission: Submission, overrides: dict[str, bool], comment: str) -> bool:
    """Stores the teacher's say. It passes to later submissions, up to one that has a say of its own.

    Returns whether it reached the latest, which is the one that counts.
    """
    with writing():
        Work.objects.select_for_update().get(pk=submission.work_id)
        for each in submission.work.submissions.filter(pk__gte=submission.pk).defer("frozen"):
            if each != submission and each.graded and not each.inherited:
                return False
            each.overrides, each.comment = overrides, comment
            each.inherited = each != submission and each.graded
            each.save(update_fields=["overrides", "comment", "inherited"])
    return True


def remove_forms(works: QuerySet[Work]) -> None:
    """Deletes the works' forms with their conversations and workbooks. Call it in the transaction that deletes them."""
    forms = Form.objects.filter(homework__in=works)
    paths = [places.default_path(slug) for slug in forms.values_list("slug", flat=True)]
    forms.delete()

    def unlink() -> None:
        for path in paths:
            with suppress(OSError):  # never written, or open in Excel
                path.unlink()

    after_commit(unlink)
