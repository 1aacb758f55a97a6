from django.conf import settings
from django.db import models

from conversations.models import TicketRecord
from sheets.ledger import Match
from slots.models import Form


class Ledger(models.Model):
    """The form's table began as staff's own. See `sheets.ledger.Match`."""

    form = models.OneToOneField(Form, models.CASCADE, primary_key=True, related_name="+")
    levels = models.PositiveSmallIntegerField(default=1)
    theirs = models.JSONField(default=dict)
    apart = models.JSONField(default=list)
    original = models.CharField(max_length=300, blank=True)  # the name of its copy from before our first write
    author = models.ForeignKey(settings.AUTH_USER_MODEL, models.SET_NULL, null=True, related_name="+")
    request = models.CharField(max_length=64, blank=True)  # that set it up, so that a second click does nothing

    def __str__(self) -> str:
        return f"ledger of form {self.pk}"

    @classmethod
    def match_of(cls, form_id: int) -> Match | None:
        found = cls.objects.filter(pk=form_id).values_list("levels", "theirs", "apart").first()
        return found and Match(*found)


class OwnColumns(models.Model):
    """What was last read of staff's own in a form's table."""

    form = models.OneToOneField(Form, models.CASCADE, primary_key=True, related_name="+")
    headings = models.JSONField(default=list)  # of their columns
    held = models.CharField(max_length=32, blank=True)  # a digest of the cells that their rows' places were made from
    unread = models.JSONField(default=list)  # numbers of their rows in which a cell that a limit needs makes no sense
    passed = models.PositiveIntegerField(default=0)  # the number of the row of totals, if new rows now go under it
    changes = models.PositiveIntegerField(default=0)  # grows whenever these or the form's `OwnRow`s change

    def __str__(self) -> str:
        return f"own columns of form {self.pk}"


class OwnRow(models.Model):
    """For the board: a row of staff's own or, with a `ticket`, their cells in its row. All of it is redacted."""

    form = models.ForeignKey(Form, models.CASCADE, related_name="+", db_index=False)
    ticket = models.OneToOneField(TicketRecord, models.CASCADE, null=True, related_name="+")
    line = models.PositiveIntegerField()  # its number in the sheet
    digest = models.CharField(max_length=32)  # of all that the row is made from
    values = models.JSONField()  # of our columns, by key
    cells = models.JSONField()  # of staff's columns, by heading
    search = models.TextField(blank=True)

    class Meta:
        indexes = [models.Index(fields=["form", "line"], name="own_row_by_line")]

    def __str__(self) -> str:
        return f"row {self.line}"


class WalkIn(models.Model):
    """The row that a ticket was made from, by which it is known again for as long as it still says New."""

    ticket = models.OneToOneField(TicketRecord, models.CASCADE, primary_key=True, related_name="+")
    line = models.PositiveIntegerField()
    author = models.CharField(max_length=32)  # a digest of who saved it
    cells = models.JSONField()  # a digest of each field's cell that is not empty, by key

    def __str__(self) -> str:
        return f"walk-in {self.pk}"
