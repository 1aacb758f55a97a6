from django.core.validators import MaxValueValidator, MinValueValidator
from django.db import models
from django.utils.translation import gettext_lazy as _

from memory.habits import Habit, Thresholds
from slots.models import Form

_COUNT = [MinValueValidator(1), MaxValueValidator(100)]
_MAJORITY = [MinValueValidator(51), MaxValueValidator(100)]
_USUAL = Thresholds()


class Rules(models.Model):
    """A form's thresholds, where they are not the usual ones."""

    form = models.OneToOneField(Form, models.CASCADE, primary_key=True, related_name="+")
    window = models.PositiveSmallIntegerField(
        _("Look at the last … done tickets"), default=_USUAL.window, validators=_COUNT
    )
    tentative_tickets = models.PositiveSmallIntegerField(
        _("Tentative: from … tickets"), default=_USUAL.tentative_tickets, validators=_COUNT
    )
    tentative_percent = models.PositiveSmallIntegerField(
        _("Tentative: from … in a hundred alike"), default=_USUAL.tentative_percent, validators=_MAJORITY
    )
    lasting_tickets = models.PositiveSmallIntegerField(
        _("Lasting: from … tickets"), default=_USUAL.lasting_tickets, validators=_COUNT
    )
    lasting_percent = models.PositiveSmallIntegerField(
        _("Lasting: from … in a hundred alike"), default=_USUAL.lasting_percent, validators=_MAJORITY
    )
    sitting_minutes = models.PositiveSmallIntegerField(
        _("A sitting ends after … idle minutes"), default=_USUAL.sitting_minutes, validators=[MinValueValidator(1)]
    )
    streak = models.PositiveSmallIntegerField(
        _("Ask to update after … tickets with another value"), default=_USUAL.streak, validators=_COUNT
    )

    def __str__(self) -> str:
        return f"rules of form {self.form_id}"

    @property
    def thresholds(self) -> Thresholds:
        return Thresholds(**{name: getattr(self, name) for name in vars(_USUAL)})


class Profile(models.Model):
    """All that is remembered of one user on one form: one row, so that a turn needs one query.

    It holds no count of tickets. Those are statistics, read from the tickets, and no switch here touches them.
    """

    conversation = models.OneToOneField(
        "conversations.Conversation", models.CASCADE, primary_key=True, related_name="+"
    )
    on = models.BooleanField(default=True)
    muted = models.JSONField(default=list)  # keys of fields that the user switched off
    stored_habits = models.JSONField(default=dict)
    learned_at = models.DateTimeField(
        null=True
    )  # by the user's clock: where a tentative habit's sitting is traced from
    last_ticket = models.CharField(max_length=20, blank=True)

    def __str__(self) -> str:
        return f"profile {self.pk}"

    @property
    def habits(self) -> dict[str, Habit]:
        stored = self.stored_habits.items()
        return {key: Habit(**{**data, "asked_about": tuple(data["asked_about"])}) for key, data in stored}

    def keep(self, key: str, habit: Habit | None) -> None:
        if habit is None:
            self.stored_habits.pop(key, None)
        else:
            self.stored_habits[key] = vars(habit)
