from django.apps import AppConfig


class BitableConfig(AppConfig):
    name = "conversations.tables.bitable"

    def ready(self) -> None:
        from conversations.channels.feishu.signals import event_received
        from conversations.tables.bitable import news

        event_received.connect(news.on_event)
