from django.core.validators import MaxValueValidator, MinValueValidator
from django.db import models
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from slots.models import Form

LONGEST_STEP = 200
MOST_STEPS = 50


class Policy(models.Model):
    """A form's rules for procedures, where they are not the usual ones."""

    form = models.OneToOneField(Form, models.CASCADE, primary_key=True, related_name="+")
    successes = models.PositiveSmallIntegerField(
        _("Propose a procedure after this many successes"),
        default=2,
        validators=[MinValueValidator(1), MaxValueValidator(100)],
    )
    high_risk = models.BooleanField(
        _("High-risk: staff can finish a ticket only by an approved procedure"), default=False
    )

    def __str__(self) -> str:
        return f"policy of form {self.pk}"


class Episode(models.Model):
    """Staff's part of a ticket. A ticket on which no step was ever recorded has no row here."""

    ticket = models.OneToOneField(
        "conversations.TicketRecord", models.CASCADE, primary_key=True, related_name="episode"
    )
    form = models.ForeignKey(Form, models.CASCADE, related_name="+", db_index=False)
    signature = models.CharField(max_length=32, blank=True)  # equal for the same steps in the same order
    followed = models.ForeignKey("Procedure", models.SET_NULL, null=True, related_name="uses")

    class Meta:
        indexes = [models.Index(fields=["form", "signature"], name="episode_by_steps")]

    def __str__(self) -> str:
        return f"episode {self.pk}"


class Step(models.Model):
    episode = models.ForeignKey(Episode, models.CASCADE, related_name="steps")
    text = models.TextField()
    key = models.CharField(max_length=32, db_index=True)  # see `wording.key_of`
    coined = models.BooleanField(default=False)  # first typed on this ticket, so it may quote this ticket's user
    author = models.CharField(max_length=150)
    at = models.DateTimeField(default=timezone.now)

    class Meta:
        ordering = ["pk"]

    def __str__(self) -> str:
        return f"step {self.pk}"


class Procedure(models.Model):
    """One version of a procedure, as an owner reviewed it. A proposal is not stored: see `procedures.proposals`."""

    class Status(models.TextChoices):
        APPROVED = "approved", _("Approved")
        REPLACED = "replaced", _("Replaced by a newer version")
        DEPRECATED = "deprecated", _("Deprecated")
        WITHDRAWN = "withdrawn", _("Withdrawn until it is approved again")
        DECLINED = "declined", _("Declined")

    form = models.ForeignKey(Form, models.CASCADE, related_name="+")
    number = models.PositiveIntegerField()  # shared by its versions
    version = models.PositiveIntegerField(default=1)
    status = models.CharField(max_length=10, choices=Status, default=Status.APPROVED)
    name = models.TextField()
    steps = models.JSONField()
    conditions = models.JSONField(default=dict)  # by field, the values of which a ticket must have one
    keywords = models.JSONField(default=list)  # of which a ticket's text must have one, if there are any
    note = models.TextField(blank=True)  # why it was deprecated
    proposal = models.CharField(max_length=32, blank=True)  # the signature that it answers
    support = models.ManyToManyField(Episode, related_name="supported")
    supported_by = models.PositiveIntegerField(default=0)  # how many episodes that was at the review
    author = models.CharField(max_length=150)
    at = models.DateTimeField(default=timezone.now)
    deprecated_by = models.CharField(max_length=150, blank=True)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["form", "number", "version"], name="one_procedure_a_version")]

    def __str__(self) -> str:
        return f"procedure {self.number} v{self.version}"
