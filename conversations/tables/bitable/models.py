from django.db import models
from django.utils import timezone

BITABLE = "bitable"  # in `places.KINDS`
USUAL_BUDGET = 100_000


class Followed(models.Model):
    """One table of a Bitable, which a form or a list uses."""

    base = models.CharField(max_length=60)
    table = models.CharField(max_length=60)
    account = models.CharField(max_length=80, blank=True)  # the App ID of the connection that reaches it
    shared = models.JSONField(default=dict)  # see `sheets.bitable.shared.Shared`
    polled_at = models.DateTimeField(default=timezone.now)  # when it last had its turn of the slow poll
    read_at = models.DateTimeField(default=timezone.now)  # when all of it was last read, or tried
    cost = models.PositiveIntegerField(default=0)  # of that read, in calls
    heard_at = models.DateTimeField(null=True)  # of the last event

    class Meta:
        constraints = [models.UniqueConstraint(fields=["base", "table"], name="one_followed_a_table")]

    def __str__(self) -> str:
        return self.table


class Budget(models.Model):
    """The one record of how many calls to Feishu a month may have."""

    calls = models.PositiveIntegerField(default=USUAL_BUDGET)
    next_poll = models.DateTimeField(default=timezone.now)

    def __str__(self) -> str:
        return str(self.calls)
