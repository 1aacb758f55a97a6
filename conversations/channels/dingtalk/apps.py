from django.apps import AppConfig


class DingTalkConfig(AppConfig):
    name = "conversations.channels.dingtalk"

    def ready(self) -> None:
        from conversations.channels import interface
        from conversations.channels.dingtalk.bot import DingTalk

        interface.register(DingTalk())
