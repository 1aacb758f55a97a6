"""DingTalk as a chat service: its set-up steps, the connection, sending, files and the test."""

import logging
from functools import partial
from typing import TYPE_CHECKING

from django.utils import timezone
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _

from conversations.channels import lengths
from conversations.channels.connections.incoming import Json, NotFetched
from conversations.channels.connections.link import Link
from conversations.channels.connections.models import Connection
from conversations.channels.connections.service import NOBODY, Outgoing, Rate, Service, Trouble, Unreached
from conversations.channels.dingtalk import api, errors, frames, messages
from conversations.channels.dingtalk.errors import DingTalkError
from conversations.files.judging import MOST_BYTES
from conversations.outgoing import outbox

if TYPE_CHECKING:
    from websockets.sync.client import ClientConnection

logger = logging.getLogger(__name__)
WEBHOOK_MARGIN = 60  # seconds, since our clock is not DingTalk's
QUOTA_PAUSE = 600  # seconds for which the connection rests, and Health says why, when messages come without words


def _app_of(connection: Connection) -> api.App:
    return api.App(connection.account, connection.secret)


class DingTalk(Service):
    kind = "dingtalk"
    title = _("DingTalk")
    account_label, secret_label = "Client ID", "Client Secret"
    account_prefix = "ding"
    consoles = ("https://open-dev.dingtalk.com",)
    permissions = ("qyapi_robot_sendmsg",)
    most_buttons = messages.MOST_BUTTONS
    types_clicks = True
    rates = (Rate(20, 63, only_groups=True),)  # one more blocks the robot for ten minutes
    comes_late = True  # its documentation says that nothing comes again, but its users report that some do
    steps = (
        _(
            "Open open-dev.dingtalk.com and log in as an administrator, or as a member with the developer's "
            "permission. Under Application Development, choose Create Application."
        ),
        _(
            "Under Add Capabilities, add Robot. Switch it on, choose Stream mode for receiving messages, "
            "and publish it."
        ),
        _("Under Permissions, check that qyapi_robot_sendmsg is granted."),
        _("Under Version Management and Release, create a version, choose who may see it, and publish it."),
        _("Under Credentials and Basic Information, copy the Client ID and the Client Secret."),
    )
    caveat = _(
        "What people write while this computer is off or offline is lost, and they get no answer. "
        "Use the app for nothing else in Stream mode, or that would get some of the messages."
    )

    def parts(self, text: str) -> list[str]:
        return lengths.split(text, messages.MOST_BYTES)

    def run(self, link: Link) -> None:
        try:
            address = api.socket_address(_app_of(link.connection))
        except DingTalkError as error:
            raise Trouble(error.cause) from None
        with link.socket(address) as socket:
            link.opened()
            for text in link.frames(socket):
                if not _hear(link, socket, text):
                    socket.close_timeout = 0  # DingTalk has gone silent, and messages are lost until we are back
                    return

    def post(self, connection: Connection, message: Outgoing) -> None:
        try:
            if _answered(message):
                return
            if message.group:
                raise outbox.GiveUp(gettext("DingTalk no longer takes an answer to that message in the group."))
            if not messages.is_member_id(message.user):
                raise Unreached(str(errors.NOT_A_MEMBER))
            api.write_to(_app_of(connection), message.user, message.text)
        except DingTalkError as error:
            raise (outbox.TryLater if error.passing else outbox.GiveUp)(str(error.cause)) from None

    def fetch(self, connection: Connection, file: Json) -> bytes:
        try:
            return api.download(_app_of(connection), file["code"], MOST_BYTES)
        except DingTalkError:
            raise NotFetched from None

    def check(self, connection: Connection) -> None:
        """DingTalk checks the robot and its permission before the receiver, so a message to nobody shows both."""
        try:
            api.write_to(_app_of(connection), NOBODY, "test")
        except DingTalkError as error:
            if error.code != errors.NO_SUCH_MEMBER:
                raise Trouble(error.cause) from None


def _hear(link: Link, socket: "ClientConnection", text: str | bytes) -> bool:
    """False once DingTalk asks for a new connection."""
    try:
        frame = frames.read(text)
        if frame.topic == frames.MESSAGES and (code := frame.data.get("errorCode")):
            raise Trouble(DingTalkError(str(code)).cause, QUOTA_PAUSE)
        message = messages.read(frame.data) if frame.topic == frames.MESSAGES else None
    except (ValueError, LookupError, TypeError, AttributeError):
        logger.warning("Passed over a frame of connection %s, which is not as documented", link.connection.pk)
        return True
    if frame.topic == frames.DISCONNECT:
        return False
    acknowledge = partial(socket.send, frames.acknowledgement(frame))
    if message:
        link.take(message, acknowledge)
    else:
        acknowledge()
    return True


def _answered(message: Outgoing) -> bool:
    """Sends to the address that came with the last message, while DingTalk takes it. Only that way has buttons."""
    if message.reply_to.get("until", 0) < timezone.now().timestamp() + WEBHOOK_MARGIN:
        return False
    try:
        api.answer_at(message.reply_to["webhook"], messages.written(message.text, message.buttons, message.key))
    except DingTalkError as error:
        if error.passing:
            raise
        return False
    return True
