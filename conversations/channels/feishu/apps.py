from django.apps import AppConfig


class FeishuConfig(AppConfig):
    name = "conversations.channels.feishu"

    def ready(self) -> None:
        from conversations.channels import interface
        from conversations.channels.feishu.bot import Feishu

        interface.register(Feishu())
