from importlib import import_module

from django.apps import AppConfig
from django.utils.module_loading import autodiscover_modules


class BotadminConfig(AppConfig):
    name = "botadmin"

    def ready(self) -> None:
        import_module("botadmin.celery")
        autodiscover_modules("tasks")
