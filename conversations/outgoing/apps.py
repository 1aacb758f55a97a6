from django.apps import AppConfig


class ActionsConfig(AppConfig):
    name = "conversations.outgoing"
    label = "actions"

    def ready(self) -> None:
        from conversations.outgoing import notices, webhooks

        notices.register()
        webhooks.register()
