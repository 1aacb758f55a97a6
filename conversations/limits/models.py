from django.db import models

from conversations.models import TicketRecord
from slots.models import Form


class Book(models.Model):
    """A form's places as a whole. Whoever changes any of them locks this row first."""

    form = models.OneToOneField(Form, models.CASCADE, primary_key=True, related_name="+")
    tickets_for = models.CharField(max_length=32, blank=True)  # the limits that the tickets' places were made for
    rows_for = models.CharField(max_length=32, blank=True)  # the same, for staff's own rows

    def __str__(self) -> str:
        return f"places of form {self.pk}"


class Place(models.Model):
    """One `engine.places.Claim` that is held or waited for. Its id gives the order of the waiting list."""

    form = models.ForeignKey(Form, models.CASCADE, related_name="+", db_index=False)
    ticket = models.ForeignKey(TicketRecord, models.CASCADE, null=True, related_name="places")  # else staff's own row
    name = models.CharField(max_length=32)  # a digest, so that no value is kept here
    start = models.IntegerField()
    end = models.IntegerField()
    amount = models.IntegerField()
    waiting = models.BooleanField(default=False)

    class Meta:
        indexes = [
            models.Index(fields=["name", "end", "start", "waiting", "amount", "ticket"], name="place_by_name"),
            models.Index(fields=["form", "waiting"], name="place_by_form"),
        ]

    def __str__(self) -> str:
        return f"place {self.pk}"
