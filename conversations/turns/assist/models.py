from django.core.validators import MaxValueValidator, MinValueValidator
from django.db import models
from django.utils.translation import gettext_lazy as _

from slots.models import Form
from slots.platform import vault
from understanding.model import Cause, Role, Settings
from understanding.model.exam import Score
from understanding.model.servers import DEADLINE

FAILURES = {
    Cause.TIMEOUT: _("No answer came within the time limit."),
    Cause.UNREACHABLE: _("The server could not be reached. Check the address, and that the server is running."),
    Cause.BAD_KEY: _("The server did not accept the API key."),
    Cause.NOT_FOUND: _("The server has no such model or address. The address usually ends in /v1."),
    Cause.RATE_LIMITED: _("The account is over its rate limit."),
    Cause.NO_CREDIT: _("The account is out of credit. Top it up with the provider."),
    Cause.LOADING: _("No answer came in time. Ollama may still be loading the model: try again in a minute."),
    Cause.SERVER_ERROR: _("The server reported an error of its own."),
    Cause.BAD_REQUEST: _("The server rejected the request. Check the address and the model's name."),
    Cause.REFUSED: _("The model declined to answer."),
    Cause.UNREADABLE: _("The answer was not the JSON that was asked for. Check the address, or try another model."),
}


class ModelSetting(models.Model):
    """The administrator's choice of model. There is at most one row."""

    enabled = models.BooleanField(_("use a language model"), default=False)
    server = models.CharField(_("provider"), max_length=20, blank=True)
    base_url = models.CharField(_("server address"), max_length=300, blank=True)
    model = models.CharField(_("model name"), max_length=200, blank=True)
    api_key = vault.Kept(_("The language model's API key"))
    # The API waits 30 s for a turn.
    deadline = models.PositiveSmallIntegerField(
        _("time limit in seconds"), default=int(DEADLINE), validators=[MinValueValidator(1), MaxValueValidator(25)]
    )
    role = models.CharField(
        _("how far it is trusted"),
        max_length=10,
        blank=True,
        choices=[
            ("", _("As its test shows")),
            (Role.LEAD.value, _("It leads")),
            (Role.ASSIST.value, _("It only fills gaps")),
        ],
    )

    class Meta:
        verbose_name = verbose_name_plural = _("model setting")

    def __str__(self) -> str:
        return self.model

    def as_settings(self) -> Settings:
        return Settings(self.base_url, self.model, self.api_key, self.server, self.deadline)


class Exam(models.Model):
    """A model's latest score. It belongs to the address and the name, so another model inherits no trust."""

    base_url = models.CharField(max_length=300)
    model = models.CharField(max_length=200)
    right = models.PositiveSmallIntegerField()
    total = models.PositiveSmallIntegerField()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["base_url", "model"], name="one_exam_a_model")]

    def __str__(self) -> str:
        return f"{self.model} {self.right}/{self.total}"

    @property
    def score(self) -> Score:
        return Score(self.right, self.total)


class DailyUsage(models.Model):
    """One form's use of the model on one day. It holds counts, and nobody's words."""

    form = models.ForeignKey(Form, models.CASCADE, related_name="+", verbose_name=_("form"))
    day = models.DateField(_("date"))
    calls = models.PositiveIntegerField(_("calls"), default=0)
    prompt_tokens = models.PositiveBigIntegerField(_("tokens sent"), default=0)
    completion_tokens = models.PositiveBigIntegerField(_("tokens received"), default=0)
    fallbacks = models.PositiveIntegerField(_("fallbacks to offline"), default=0)
    taken = models.PositiveIntegerField(_("proposals taken"), default=0)
    dropped = models.PositiveIntegerField(_("proposals dropped"), default=0)
    last_failure = models.CharField(max_length=20, blank=True)

    class Meta:
        verbose_name = verbose_name_plural = _("model usage")
        ordering = ["-day", "form_id"]
        constraints = [models.UniqueConstraint(fields=["form", "day"], name="one_usage_a_form_and_day")]

    def __str__(self) -> str:
        return f"{self.form_id} {self.day}"
