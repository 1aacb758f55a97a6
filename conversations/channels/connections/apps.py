from django.apps import AppConfig


class ConnectionsConfig(AppConfig):
    name = "conversations.channels.connections"

    def ready(self) -> None:
        from conversations.channels.connections import menus
        from conversations.forgetting.erasing import words_erased

        words_erased.connect(menus.erase)
