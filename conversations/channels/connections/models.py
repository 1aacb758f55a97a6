"""Stored connections, and what is kept of a message before it belongs to a form."""

from django.db import models
from django.db.models import Q
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from slots import catalog
from slots.catalog import LiveForm
from slots.models import Form
from slots.platform import vault


class Serves(models.TextChoices):
    LISTED = "listed", _("Every listed form, including those made later")
    CHOSEN = "chosen", _("Only the forms ticked below")


def served(wanted: Q) -> list[LiveForm]:
    forms = Form.objects.filter(pk__in=Form.objects.filter(wanted, practice=False).values("pk"))
    return [catalog.live(form) for form in forms.defer("definition")]


class Connection(models.Model):
    """A bot at a chat service, which Slotsheet dials."""

    kind = models.CharField(max_length=18)  # of its `Service`
    account = models.CharField(max_length=80)  # the service's id of the bot
    secret = vault.Kept(_("The secret of a chat app"))
    options = models.JSONField(default=dict)  # the answers to `Service.choices`
    serves = models.CharField(max_length=10, choices=Serves, default=Serves.LISTED)
    forms = models.ManyToManyField(Form, related_name="connections")
    enabled = models.BooleanField(default=True)
    revision = models.PositiveIntegerField(default=1)  # when it grows, the holder dials again at once
    # What the holder last saw. It counts only while `reported` is the revision, and somebody holds the lease.
    reported = models.PositiveIntegerField(default=0)
    is_open = models.BooleanField(default=False)
    trouble = models.JSONField(default=dict)  # why it is not open, by language
    lacks = models.JSONField(default=dict)  # why the last test failed though it was open, by language
    next_step = models.JSONField(default=dict)  # what the last test found still to do in a new set-up, by language
    since = models.DateTimeField(default=timezone.now)  # it last opened or closed
    heard_at = models.DateTimeField(null=True)  # of the last message

    class Meta:
        constraints = [models.UniqueConstraint(fields=["kind", "account"], name="one_connection_a_bot")]

    def __str__(self) -> str:
        return self.channel

    @property
    def channel(self) -> str:
        """`Conversation.channel` of its users."""
        return f"{self.kind}:{self.account}"

    @property
    def lease(self) -> str:
        return f"connection:{self.pk}"

    def served(self) -> list[LiveForm]:
        return served(Q(listed=True) if self.serves == Serves.LISTED else Q(connections=self))


def serving(*, slugs: list[str]) -> models.QuerySet[Connection]:
    """The connections that are switched on and serve any of these forms."""
    forms = Form.objects.filter(slug__in=slugs, practice=False)
    wanted = Q(serves=Serves.CHOSEN, forms__in=forms)
    if forms.filter(listed=True).exists():
        wanted |= Q(serves=Serves.LISTED)
    return Connection.objects.filter(wanted, enabled=True).distinct().order_by("pk")


class Receipt(models.Model):
    """That a message was taken. It names nobody, so forgetting leaves it, and a late repeat brings no words back."""

    digest = models.CharField(max_length=32, primary_key=True)
    at = models.DateTimeField(default=timezone.now, db_index=True)

    def __str__(self) -> str:
        return self.digest


class Menu(models.Model):
    """The forms that a user was asked to choose from, and their messages that wait for the choice."""

    channel = models.CharField(max_length=100)
    user = models.CharField(max_length=200)
    token = models.CharField(max_length=32)  # in its buttons
    offered = models.JSONField(default=list)  # the forms' ids, as numbered
    likely = models.JSONField(default=list)  # those that the messages gave a sign of
    held = models.JSONField(default=list)  # of `menus.Held`
    at = models.DateTimeField(default=timezone.now)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["channel", "user"], name="one_menu_a_user")]

    def __str__(self) -> str:
        return f"menu {self.pk}"
