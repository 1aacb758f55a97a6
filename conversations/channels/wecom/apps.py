from django.apps import AppConfig


class WeComConfig(AppConfig):
    name = "conversations.channels.wecom"

    def ready(self) -> None:
        from conversations.channels import interface
        from conversations.channels.wecom import customers, employees
        from conversations.channels.wecom.bot.service import Bot
        from conversations.channels.wecom.connection import CONNECTION
        from slots.schema.form import declare

        declare(CONNECTION)
        interface.register(employees.Employees())
        interface.register(customers.Customers())
        interface.register(Bot())
