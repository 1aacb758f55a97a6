"""What is stored about conversations. Change a ticket only through `conversations.tickets`."""

from django.conf import settings
from django.db import models
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from conversations.engine import Ticket
from slots.models import Form


class Conversation(models.Model):
    """One user and one form. The same user id on another channel is another user."""

    form = models.ForeignKey(Form, models.CASCADE, related_name="conversations", db_index=False)
    channel = models.CharField(max_length=100)
    user = models.CharField(max_length=200)
    ticket = models.ForeignKey("TicketRecord", models.SET_NULL, null=True, related_name="+")  # the one in hand
    # A question that is no part of a ticket, such as whether to forget or to cancel. Only the next message answers it.
    pending = models.JSONField(null=True)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["form", "channel", "user"], name="one_conversation_a_user")]
        indexes = [models.Index(fields=["user"], name="conversation_user")]

    def __str__(self) -> str:
        return f"conversation {self.pk}"


class TicketRecord(models.Model):
    """The database's copy of a row. `data` is the engine's whole ticket; the columns beside it are for queries."""

    number = models.CharField(max_length=20, unique=True)
    form = models.ForeignKey(Form, models.CASCADE, related_name="tickets", db_index=False)
    conversation = models.ForeignKey(Conversation, models.CASCADE, related_name="tickets")
    data = models.JSONField()
    state = models.CharField(max_length=12)
    search = models.TextField(blank=True)  # the folded number, user and values
    revision = models.PositiveIntegerField(default=1)  # grows with each change
    behind = models.BooleanField(default=True)  # the row does not show this revision yet
    created_at = models.DateTimeField(default=timezone.now)
    updated_at = models.DateTimeField(default=timezone.now)
    state_since = models.DateTimeField(default=timezone.now)
    stage = models.CharField(max_length=200, blank=True)
    submitted_at = models.DateTimeField(null=True)  # the first time
    finished_at = models.DateTimeField(null=True)  # see `engine.stages.is_finished`

    class Meta:
        indexes = [
            models.Index(fields=["form", "updated_at"], name="ticket_by_update"),
            models.Index(fields=["form", "state", "state_since"], name="ticket_by_state"),
            models.Index(fields=["form"], condition=models.Q(behind=True), name="ticket_behind"),
            models.Index(fields=["form", "stage"], name="ticket_by_stage"),
            models.Index(fields=["conversation", "state"], name="ticket_of_user"),
        ]

    def __str__(self) -> str:
        return self.number

    @property
    def ticket(self) -> Ticket:
        return Ticket.from_json(self.data)


class Turn(models.Model):
    """A user's message in the inbox and, once done, its reply. A staff reply or a notice is a turn with no text."""

    class Speaker(models.TextChoices):
        USER = "user"
        STAFF = "staff"
        BOT = "bot"

    class Status(models.TextChoices):
        PENDING = "pending"
        DONE = "done"
        SET_ASIDE = "set_aside"

    conversation = models.ForeignKey(Conversation, models.CASCADE, related_name="turns")
    ticket = models.ForeignKey(TicketRecord, models.SET_NULL, null=True, related_name="turns")
    speaker = models.CharField(max_length=5, choices=Speaker, default=Speaker.USER)
    author = models.CharField(max_length=150, blank=True)  # of a staff reply
    message_id = models.CharField(max_length=200)
    text = models.TextField(blank=True)  # redacted
    withheld = models.JSONField(default=list)  # see `conversations.turns.screening`
    sent_at = models.DateTimeField(default=timezone.now)
    received_at = models.DateTimeField(default=timezone.now)
    status = models.CharField(max_length=10, choices=Status, default=Status.PENDING)
    attempts = models.PositiveSmallIntegerField(default=0)
    reply = models.TextField(blank=True)
    answer = models.JSONField(null=True)  # the API's `ticket` after this turn, which a repeat gets again
    asked = models.CharField(max_length=200, blank=True)  # the field that was pending when the message came
    asking = models.CharField(max_length=200, blank=True)  # the field that the reply asks for
    missed = models.BooleanField(default=False)  # not understood, or a question without an FAQ

    class Meta:
        constraints = [models.UniqueConstraint(fields=["conversation", "message_id"], name="one_turn_a_message")]
        indexes = [
            models.Index(fields=["conversation", "id"], condition=models.Q(status="pending"), name="turn_pending"),
            models.Index(fields=["id"], condition=models.Q(status="set_aside"), name="turn_set_aside"),
            models.Index(fields=["id"], condition=models.Q(missed=True), name="turn_missed"),
        ]

    def __str__(self) -> str:
        return f"turn {self.pk}"


class JournalEntry(models.Model):
    """One `conversations.engine.Event`, with who made it and when. Only forgetting and retention remove entries."""

    ticket = models.ForeignKey(TicketRecord, models.CASCADE, related_name="journal")
    revision = models.PositiveIntegerField()
    kind = models.CharField(max_length=12)
    field = models.CharField(max_length=200, blank=True)
    old = models.TextField(null=True)  # noqa: DJ001 (no value is not an empty one)
    new = models.TextField(null=True)  # noqa: DJ001
    words = models.TextField(blank=True)
    actor = models.CharField(max_length=6)
    source = models.CharField(max_length=10)  # chat, table, desk, action or form
    author = models.CharField(max_length=150, blank=True)  # the member of staff, where known
    at = models.DateTimeField(default=timezone.now)

    def __str__(self) -> str:
        return f"{self.kind} {self.field}"


class Token(models.Model):
    """An API token. Only its hash is kept."""

    name = models.CharField(_("name"), max_length=100)
    digest = models.CharField(max_length=64, unique=True, editable=False)
    hint = models.CharField(_("begins with"), max_length=12, editable=False)
    form = models.ForeignKey(
        Form,
        models.CASCADE,
        null=True,
        blank=True,
        verbose_name=_("only this form"),
        help_text=_("Leave empty for a token that reaches every form."),
    )
    staff = models.BooleanField(
        _("acts as staff"), default=False, help_text=_("Lets the program set the stage and values of any ticket.")
    )
    created_by = models.ForeignKey(settings.AUTH_USER_MODEL, models.SET_NULL, null=True, editable=False)
    created_at = models.DateTimeField(_("created"), auto_now_add=True)
    revoked_at = models.DateTimeField(_("revoked"), null=True, editable=False)

    class Meta:
        verbose_name = _("API token")
        verbose_name_plural = _("API tokens")

    def __str__(self) -> str:
        return self.name


class Delivery(models.Model):
    """The outbox: something to send to another system, tried until it is sent or given up."""

    class Status(models.TextChoices):
        WAITING = "waiting"
        SENT = "sent"
        FAILED = "failed"

    kind = models.CharField(max_length=40)  # names its sender in `conversations.outgoing.outbox`
    key = models.CharField(max_length=100, unique=True)  # the same on every try
    conversation = models.ForeignKey(Conversation, models.CASCADE, related_name="deliveries")
    ticket = models.ForeignKey(TicketRecord, models.CASCADE, null=True, related_name="deliveries")
    payload = models.JSONField()
    status = models.CharField(max_length=8, choices=Status, default=Status.WAITING)
    attempts = models.PositiveSmallIntegerField(default=0)
    due_at = models.DateTimeField(default=timezone.now)
    paused_at = models.DateTimeField(default=timezone.now)  # when `due_at` was set
    cause = models.TextField(blank=True)  # of the last failure
    created_at = models.DateTimeField(default=timezone.now)

    class Meta:
        indexes = [models.Index(fields=["status", "due_at"], name="delivery_due")]

    def __str__(self) -> str:
        return f"{self.kind} {self.key}"


class Lease(models.Model):
    """Who may do one named job, and until when. See `conversations.background.leases`."""

    name = models.CharField(max_length=100, primary_key=True)
    holder = models.CharField(max_length=100)
    since = models.DateTimeField(default=timezone.now)
    until = models.DateTimeField()

    def __str__(self) -> str:
        return self.name
