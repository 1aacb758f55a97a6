from django.conf import settings
from django.db import models
from django.utils.translation import gettext_lazy as _

from slots.platform import vault


class MailSetting(models.Model):
    """The mail server, and the address that notices link to. There is at most one row."""

    class Security(models.TextChoices):
        SSL = "ssl", _("SSL (usually port 465)")
        STARTTLS = "starttls", _("STARTTLS (usually port 587)")
        NONE = "none", _("None (usually port 25)")

    host = models.CharField(_("mail server"), max_length=200, blank=True)
    security = models.CharField(_("encryption"), max_length=10, choices=Security, default=Security.SSL)
    port = models.PositiveIntegerField(_("port"), null=True, blank=True)
    sender = models.CharField(_("sender's address"), max_length=254, blank=True)
    user = models.CharField(_("login name"), max_length=254, blank=True)
    password = vault.Kept(_("The mail server's password"))
    site_url = models.CharField(_("this server's address"), max_length=300, blank=True)

    def __str__(self) -> str:
        return self.host

    @classmethod
    def stored(cls) -> "MailSetting":
        return cls.objects.filter(pk=1).first() or cls(pk=1)


def site_url() -> str:
    """Where links in notices and tables lead. Without a setting, that address works only on this computer."""
    return settings.SLOTSHEET_URL or MailSetting.stored().site_url or settings.SLOTSHEET_LOCAL_URL
