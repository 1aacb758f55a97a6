from django.core.validators import MaxValueValidator, MinValueValidator
from django.db import models
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from slots.models import Form

_DAYS = [MinValueValidator(1), MaxValueValidator(36500)]


class Retention(models.Model):
    form = models.OneToOneField(Form, models.CASCADE, primary_key=True, related_name="+")
    chat_days = models.PositiveIntegerField(
        _("Keep chat text for … days"),
        null=True,
        blank=True,
        validators=_DAYS,
        help_text=_("Counted from each message's arrival. The tickets' values stay. Empty keeps it for good."),
    )
    ticket_days = models.PositiveIntegerField(
        _("Keep tickets for … days"),
        null=True,
        blank=True,
        validators=_DAYS,
        help_text=_(
            "Counted from a ticket's last change. Its row, history and chat go with it. Empty keeps it for good."
        ),
    )

    def __str__(self) -> str:
        return f"retention of form {self.form_id}"


class Forgetting(models.Model):
    """That something was forgotten, when and by whom. Never what it was, nor whose."""

    class What(models.TextChoices):
        USER = "user", _("Everything about a user")
        FIELD = "field", _("One field of a user")
        CHAT = "chat", _("Old chat text")
        TICKETS = "tickets", _("Old tickets")

    class By(models.TextChoices):
        USER = "user", _("The user")
        STAFF = "staff", _("Staff")
        API = "api", _("A program")
        RETENTION = "retention", _("The retention period")

    at = models.DateTimeField(_("when"), default=timezone.now)
    form = models.ForeignKey(Form, models.SET_NULL, null=True, related_name="+", verbose_name=_("form"))
    what = models.CharField(_("what"), max_length=10, choices=What)
    by = models.CharField(_("asked by"), max_length=10, choices=By)
    name = models.CharField(_("account or token"), max_length=150, blank=True)
    tickets = models.PositiveIntegerField(_("tickets"), default=0)
    scrubbed = models.BooleanField(default=False, db_index=True)  # the database's files no longer hold the bytes

    class Meta:
        verbose_name = _("record of forgetting")
        verbose_name_plural = _("records of forgetting")

    def __str__(self) -> str:
        return f"{self.get_what_display()} {self.at:%Y-%m-%d}"


class Farewell(models.Model):
    """The blank turn that tells a user they were forgotten. It goes too, once they have had time to get it."""

    turn = models.OneToOneField("conversations.Turn", models.CASCADE, primary_key=True, related_name="+")
    at = models.DateTimeField(default=timezone.now)

    def __str__(self) -> str:
        return f"farewell {self.pk}"
