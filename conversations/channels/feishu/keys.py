"""A stored connection's keys. Tables use them too, so this imports nothing of the bot."""

from conversations.channels.connections.models import Connection
from slots.platform import feishu

KIND = "feishu"


def app_of(connection: Connection) -> feishu.App:
    return feishu.App(connection.account, connection.secret, lark=connection.options.get("edition") == "lark")
