from importlib import import_module

from django.apps import AppConfig


class DeskConfig(AppConfig):
    name = "desk"

    def ready(self) -> None:
        for listener in ("desk.work", "desk.tasks"):
            import_module(listener)
