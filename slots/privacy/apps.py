from importlib import import_module

from django.apps import AppConfig
from django.db.models.signals import post_migrate
from django.utils.translation import gettext_lazy as _


class PrivacyConfig(AppConfig):
    name = "slots.privacy"
    verbose_name = _("Privacy")

    def ready(self) -> None:
        post_migrate.connect(import_module("slots.privacy.store").add_built_in_rows, sender=self)
