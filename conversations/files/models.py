from django.db import models
from django.utils import timezone

from conversations.models import Conversation, TicketRecord, Turn


class SentFile(models.Model):
    """A file in storage. It lasts while its message or its ticket does.

    The row outlives both, so that the bytes are still found and erased after a crash.
    """

    name = models.CharField(max_length=30, unique=True)  # its id, in values and in addresses
    size = models.PositiveIntegerField()
    digest = models.CharField(max_length=64, blank=True)  # of the content, to know a file that comes again
    conversation = models.ForeignKey(Conversation, models.SET_NULL, null=True, related_name="files")
    turn = models.ForeignKey(Turn, models.SET_NULL, null=True, related_name="files")
    ticket = models.ForeignKey(TicketRecord, models.SET_NULL, null=True, related_name="files")
    field = models.CharField(max_length=200, blank=True)  # the key of the ticket's field that took it
    arriving = models.BooleanField(default=True)  # its message is not stored yet
    created_at = models.DateTimeField(default=timezone.now)

    class Meta:
        ordering = ["id"]
        indexes = [models.Index(fields=["id"], condition=models.Q(turn=None, ticket=None), name="file_unused")]

    def __str__(self) -> str:
        return self.name
