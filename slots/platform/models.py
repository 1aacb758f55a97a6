from django.db import models


class Secret(models.Model):
    """One encrypted value. Only `slots.platform.vault` reads and writes it."""

    name = models.CharField(max_length=200, primary_key=True)
    sealed = models.TextField()
    form = models.ForeignKey("slots.Form", models.CASCADE, null=True, related_name="+")  # if it is part of a form
    expires_at = models.DateTimeField(null=True)  # of a token that a service lent us

    def __str__(self) -> str:
        return self.name


class FeishuCalls(models.Model):
    """How often one of Feishu's APIs was called in a month. Only `slots.platform.feishu` writes it."""

    month = models.DateField()  # its first day
    api = models.CharField(max_length=40)
    calls = models.PositiveIntegerField(default=0)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["month", "api"], name="one_count_an_api")]

    def __str__(self) -> str:
        return f"{self.api} in {self.month:%Y-%m}"
