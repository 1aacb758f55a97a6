from importlib import import_module

from django.apps import AppConfig


class WeComConfig(AppConfig):
    name = "conversations.channels.wecom"

    def ready(self) -> None:
        from conversations.channels.wecom.connection import CONNECTION
        from slots.schema.form import declare

        declare(CONNECTION)
        for module in ("employees", "customers", "group"):  # each registers its receivers and its sender
            import_module(f"{self.name}.{module}")
