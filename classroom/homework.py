"""Changing a student's work: their form, freezing and submitting it, and removing it."""

from contextlib import suppress
from dataclasses import replace

from django.db.models import QuerySet
from django.utils import timezone
from django.utils.translation import gettext as _

from classroom.frozen import Frozen, Said, form_of
from classroom.grading import Examiner
from classroom.models import Submission, Work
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


def _talk(conversation_id: int) -> list[Said]:
    turns = Turn.objects.filter(conversation=conversation_id, speaker=Turn.Speaker.USER, status=Turn.Status.DONE)
    turns = turns.exclude(text="")  # the farewell to a guest who was forgotten
    latest = turns.order_by("-id").values_list("text", "reply", "sent_at", "answer", "withheld")[:MOST_TURNS]
    return [
        Said(text=text, reply=reply, at=timezone.localtime(at).isoformat(), ticket=ticket, withheld=bool(withheld))
        for text, reply, at, ticket, withheld in list(latest)[::-1]
    ]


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
    kinds = {trial.user: trial.kind for trial in work.trials.all()}
    tried = conversations.filter(channel=CHANNEL, user__in=kinds).values_list("user", "id")
    visits = conversations.filter(channel=GUEST_CHANNEL).order_by("-id").values_list("id", "user")
    frozen["talks"] = {kinds[user]: talk for user, pk in tried if (talk := _talk(pk))}
    for pk, user in sorted(visits[:MOST_GUESTS]):
        if talk := _talk(pk):
            name = f"guest-{len(frozen['guests']) + 1}"
            frozen["talks"][name], frozen["guests"][name] = talk, user
    if first := frozen["talks"].get("guest-1"):
        versions = Form.objects.get(pk=form.id).versions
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
    """Freezes and grades the work. Raises `Refused`."""
    frozen = freeze(work)
    form = form_of(frozen)
    marks = form and Examiner(form, frozen).marks()
    with writing():
        if (cause := why_closed(work)) or not marks:
            raise Refused(cause)
        return work.submissions.create(frozen=frozen, marks=marks)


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
