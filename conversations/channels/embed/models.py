from django.db import models
from django.utils.translation import gettext_lazy as _

from slots.models import Form
from slots.platform import vault

MAX_ORIGIN = 90  # so that the channel's name fits its column


class Site(models.Model):
    """A website that may show one form's chat box."""

    form = models.ForeignKey(Form, models.CASCADE, related_name="embedding_sites", db_index=False)
    origin = models.CharField(max_length=MAX_ORIGIN)  # as a browser spells it: https://shop.example.com
    secret = vault.Kept(_("A chat box's signing secret"))  # with which the site signs user ids

    class Meta:
        constraints = [models.UniqueConstraint(fields=["form", "origin"], name="one_site_an_origin")]
        ordering = ["origin"]

    def __str__(self) -> str:
        return self.origin

    @property
    def channel(self) -> str:
        return f"embed:{self.origin}"
