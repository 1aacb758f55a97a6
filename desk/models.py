"""What the desk stores. All that quotes a user hangs from their conversation, and goes when it does."""

from django.conf import settings
from django.db import models
from django.utils import timezone

from conversations.models import Conversation, TicketRecord, Turn
from slots.models import Form


class Claim(models.Model):
    """Who is working on a handed-over ticket. It ends when the ticket leaves that state."""

    ticket = models.OneToOneField(TicketRecord, models.CASCADE, primary_key=True, related_name="claim")
    user = models.ForeignKey(settings.AUTH_USER_MODEL, models.CASCADE, related_name="+")
    at = models.DateTimeField(default=timezone.now)

    def __str__(self) -> str:
        return f"claim on {self.pk}"


class Lesson(models.Model):
    """Words that were taught to a form from a miss. It is kept so that the teaching can be undone."""

    class Kind(models.TextChoices):
        SYNONYM = "synonym"
        TRIGGER = "trigger"
        FAQ = "faq"

    turn = models.ForeignKey(Turn, models.CASCADE, related_name="lessons")
    kind = models.CharField(max_length=10, choices=Kind)
    words = models.TextField()
    field = models.CharField(max_length=200, blank=True)  # of a synonym
    meaning = models.TextField(blank=True)  # the option, or the FAQ's answer
    made_case = models.BooleanField(default=False)  # the turn was no test case before
    author = models.CharField(max_length=150)
    at = models.DateTimeField(default=timezone.now)

    def __str__(self) -> str:
        return f"lesson {self.pk}"


class Dismissal(models.Model):
    """A miss that somebody has dealt with."""

    turn = models.OneToOneField(Turn, models.CASCADE, primary_key=True, related_name="dismissal")
    lesson = models.ForeignKey(Lesson, models.SET_NULL, null=True, related_name="dismissals")

    def __str__(self) -> str:
        return f"dismissal of {self.pk}"


class Case(models.Model):
    """A conversation up to one turn, and what the bot should make of it."""

    conversation = models.ForeignKey(Conversation, models.CASCADE, related_name="cases")
    turn = models.OneToOneField(Turn, models.CASCADE, related_name="case")  # the last
    steps = models.JSONField()  # see `desk.cases.steps_until`
    expected = models.JSONField(default=dict)  # values by field
    answered = models.BooleanField(default=False)  # an FAQ must answer the last message
    version = models.PositiveIntegerField(default=0)  # of the form, when `passed` was found
    passed = models.BooleanField(default=False)
    author = models.CharField(max_length=150)

    def __str__(self) -> str:
        return f"case {self.pk}"


class CaseRun(models.Model):
    """How many of a form's cases passed, after a change to the form or to its cases."""

    form = models.ForeignKey(Form, models.CASCADE, related_name="case_runs")
    version = models.PositiveIntegerField()
    passed = models.PositiveIntegerField()
    total = models.PositiveIntegerField()
    at = models.DateTimeField(default=timezone.now)

    def __str__(self) -> str:
        return f"{self.passed}/{self.total}"

    @property
    def percent(self) -> int:
        return 100 * self.passed // self.total
