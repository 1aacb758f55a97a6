from django.db import models

from slots.models import Form


class HandoffNotice(models.Model):
    """Where each handoff of a form is announced. It is no part of the form, so no export or copy carries it."""

    form = models.OneToOneField(Form, models.CASCADE, primary_key=True, related_name="handoff_notice")
    url = models.TextField()
    secret = models.TextField(blank=True)

    def __str__(self) -> str:
        return f"handoff notice of form {self.pk}"
