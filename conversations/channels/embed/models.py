from django.db import models

from slots.models import Form

MAX_ORIGIN = 90  # so that the channel's name fits its column


class Site(models.Model):
    """A website that may show one form's chat box."""

    form = models.ForeignKey(Form, models.CASCADE, related_name="embedding_sites", db_index=False)
    origin = models.CharField(max_length=MAX_ORIGIN)  # as a browser spells it: https://shop.example.com
    secret = models.CharField(max_length=100, blank=True)  # with which the site signs user ids

    class Meta:
        constraints = [models.UniqueConstraint(fields=["form", "origin"], name="one_site_an_origin")]
        ordering = ["origin"]

    def __str__(self) -> str:
        return self.origin

    @property
    def channel(self) -> str:
        return f"embed:{self.origin}"
