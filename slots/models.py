from django.conf import settings
from django.db import models
from django.urls import reverse
from django.utils.translation import gettext_lazy as _


class Form(models.Model):
    """A stored form. `definition` is the whole truth; write it only through `slots.catalog.save_form`."""

    slug = models.SlugField(_("short name"), max_length=80, unique=True, allow_unicode=True)
    title = models.CharField(_("title"), max_length=200)
    definition = models.JSONField(editable=False)
    version = models.PositiveIntegerField(_("version"), default=1, editable=False)
    listed = models.BooleanField(
        _("listed"), default=True, help_text=_("Show this form on the home page and the shared chat page.")
    )
    practice = models.BooleanField(default=False, editable=False)  # a student's: on no desk, and not in the admin
    owner = models.ForeignKey(
        settings.AUTH_USER_MODEL, models.SET_NULL, null=True, blank=True, related_name="+", verbose_name=_("author")
    )
    staff = models.ManyToManyField(
        settings.AUTH_USER_MODEL, blank=True, related_name="watched_forms", verbose_name=_("staff")
    )
    saved_by_request = models.CharField(max_length=64, blank=True, editable=False)  # a digest, to know a double click
    updated_at = models.DateTimeField(_("updated"), auto_now=True)

    class Meta:
        verbose_name = _("form")
        verbose_name_plural = _("forms")
        ordering = ["id"]

    def __str__(self) -> str:
        return self.title

    def get_absolute_url(self) -> str:
        """The form's chat page."""
        return reverse("chat", kwargs={"slug": self.slug})


class FormVersion(models.Model):
    """A form as it was after one change, without its secrets."""

    form = models.ForeignKey(Form, models.CASCADE, related_name="versions")
    number = models.PositiveIntegerField()
    definition = models.JSONField()
    author = models.CharField(max_length=150, blank=True)
    saved_at = models.DateTimeField(auto_now_add=True)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["form", "number"], name="one_version_a_number")]

    def __str__(self) -> str:
        return f"{self.form_id} v{self.number}"
