"""What is stored about each form's table."""

import datetime as dt

from django.db import models
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from conversations.models import TicketRecord
from sheets.merge import Kept, Source
from slots.models import Form
from slots.platform import vault

EXCEL = "excel"
LONGEST_RETRY = dt.timedelta(minutes=1)
TIDY_PERIOD = dt.timedelta(hours=1)


def _waits_for(moment: dt.datetime | None, longest: dt.timedelta) -> bool:
    """A moment further off than we ever wait means that the clock was set back. It is not waited for."""
    return moment is not None and dt.timedelta() < moment - timezone.now() <= longest


class Table(models.Model):
    """Where a form's table is, and how far we have got with it."""

    form = models.OneToOneField(Form, models.CASCADE, primary_key=True, related_name="+")
    kind = models.CharField(max_length=20, default=EXCEL)  # its back end, in `places.KINDS`
    path = models.CharField(max_length=1000, blank=True)  # of the workbook; empty for the default place
    spreadsheet = models.CharField(max_length=200, blank=True)  # an online service's id for the document
    tab = models.CharField(max_length=100, blank=True)  # a worksheet's name, or the service's id for the tab
    archive_days = models.PositiveIntegerField(null=True)

    headings = models.JSONField(default=list)  # as written, newest first, each by column key
    twins = models.JSONField(default=dict)  # see `sheets.layout.Twins`
    form_version = models.PositiveIntegerField(default=0)  # that the columns follow
    seen = models.CharField(max_length=100, blank=True)  # the version whose edits have all been adopted
    coming = models.CharField(max_length=100, blank=True)  # the version that the writer is putting in place
    read_at = models.DateTimeField(null=True)  # when the last read of a polled table began
    scrubs = models.PositiveIntegerField(default=0)  # while above 0, forgotten text may still be in the table
    tidy_at = models.DateTimeField(default=timezone.now)  # when to archive and prune next
    trouble = models.CharField(max_length=20, blank=True)  # a `sheets.backend.Cause`
    trouble_since = models.DateTimeField(null=True)
    retry_at = models.DateTimeField(null=True)
    archive_trouble = models.CharField(max_length=20, blank=True)

    def __str__(self) -> str:
        return f"table of form {self.pk}"

    @property
    def resting(self) -> bool:
        """Whether it is too soon after some trouble to try again."""
        return _waits_for(self.retry_at, LONGEST_RETRY)

    @property
    def tidied(self) -> bool:
        return _waits_for(self.tidy_at, TIDY_PERIOD)

    def read_within(self, seconds: float) -> bool:
        period = dt.timedelta(seconds=seconds)
        return _waits_for(self.read_at and self.read_at + period, period)

    def unmoved(self) -> models.QuerySet["Table"]:
        """This table's record, unless an administrator has given it another place since it was loaded."""
        same = Table.objects.filter(pk=self.pk, kind=self.kind, path=self.path, spreadsheet=self.spreadsheet)
        return same.filter(tab=self.tab) if self.spreadsheet else same


class KeptRevision(models.Model):
    """A row as we wrote it under one stamp, and as we last saw it. See `sheets.merge.Kept`."""

    ticket = models.ForeignKey(TicketRecord, models.CASCADE, related_name="+", db_index=False)
    stamp = models.CharField(max_length=20)
    written = models.JSONField()
    seen = models.JSONField(null=True)
    sources = models.JSONField(null=True)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["ticket", "stamp"], name="one_kept_a_stamp")]
        indexes = [models.Index(fields=["ticket"], condition=models.Q(seen__isnull=False), name="kept_edited")]

    def __str__(self) -> str:
        return self.stamp

    @property
    def kept(self) -> Kept:
        seen = {key: tuple(texts) for key, texts in (self.seen or {}).items()}
        sources = {key: Source(author, tuple(others)) for key, (author, others) in (self.sources or {}).items()}
        return Kept(self.written, seen, sources, self.stamp)

    def keep(self, kept: Kept) -> None:
        if kept != self.kept:
            self.written, self.seen = dict(kept.written), dict(kept.seen) or None
            self.sources = dict(kept.sources) or None
            self.save(update_fields=["written", "seen", "sources"])


class Notice(models.Model):
    """Something about one row that staff should know."""

    class Kind(models.TextChoices):
        NOT_ADOPTED = "not_adopted"
        CONFLICT = "conflict"
        DOUBT = "doubt"
        DUPLICATE = "duplicate"
        BAD_REVISION = "bad_revision"

    ticket = models.ForeignKey(TicketRecord, models.CASCADE, related_name="+")
    kind = models.CharField(max_length=12, choices=Kind)
    stamp = models.CharField(max_length=20, blank=True)  # so that saving the same copy again says nothing new
    key = models.CharField(max_length=200, blank=True)  # the column
    text = models.TextField(blank=True)  # what the cell held, redacted
    detail = models.TextField(blank=True)  # why it was not adopted, or the other value
    at = models.DateTimeField(default=timezone.now)
    dismissed = models.BooleanField(default=False)

    def __str__(self) -> str:
        return f"{self.kind} {self.key}"


class Archived(models.Model):
    """A ticket whose row is in an archive workbook, and so is not missing from the table."""

    ticket = models.OneToOneField(TicketRecord, models.CASCADE, primary_key=True, related_name="archived")
    volume = models.PositiveIntegerField()

    def __str__(self) -> str:
        return f"volume {self.volume}"


class Tombstone(models.Model):
    """A forgotten ticket, or with `key` one forgotten field of it. It holds nothing of what was said."""

    form = models.ForeignKey(Form, models.CASCADE, related_name="+")
    number = models.CharField(max_length=20)
    key = models.CharField(max_length=200, blank=True)
    pending = models.BooleanField(default=True)  # the archives have not been cleaned of it yet

    class Meta:
        indexes = [models.Index(fields=["form"], condition=models.Q(pending=True), name="tombstone_pending")]

    def __str__(self) -> str:
        return self.number


class GoogleAccount(models.Model):
    """The one service account, and the next moments at which its quota allows a request."""

    key = vault.Kept(_("The key of Google's service account"))
    next_read = models.DateTimeField(default=timezone.now)
    next_write = models.DateTimeField(default=timezone.now)

    def __str__(self) -> str:
        return "Google account"
