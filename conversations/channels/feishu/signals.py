from django.dispatch import Signal

# Sent for each event that is not for the bot, with `account`, `kind` (its `event_type`) and `event` (its body).
# Feishu waits only 3 seconds for the acknowledgement that follows, and sends the event again if a receiver raises.
event_received = Signal()
