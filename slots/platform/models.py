from django.db import models


class Secret(models.Model):
    """One encrypted value. Only `slots.platform.vault` reads and writes it."""

    name = models.CharField(max_length=200, primary_key=True)
    sealed = models.TextField()
    form = models.ForeignKey("slots.Form", models.CASCADE, null=True, related_name="+")  # if it is part of a form
    expires_at = models.DateTimeField(null=True)  # of a token that a service lent us

    def __str__(self) -> str:
        return self.name
