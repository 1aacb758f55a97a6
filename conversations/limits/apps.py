from django.apps import AppConfig


class LimitsConfig(AppConfig):
    name = "conversations.limits"

    def ready(self) -> None:
        from conversations.limits import booking
        from conversations.tickets import ticket_changed

        ticket_changed.connect(booking.follow_ticket)
