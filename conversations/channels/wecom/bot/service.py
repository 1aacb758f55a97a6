"""The bot's connection, and what it sends. Everything goes over the one socket."""

import logging
import re
from contextlib import suppress

from django.conf import settings
from django.utils.text import format_lazy
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _

from conversations.channels import lengths, markdown
from conversations.channels.connections import holding, menus
from conversations.channels.connections.incoming import Json, NotFetched, TooLarge
from conversations.channels.connections.link import Link
from conversations.channels.connections.models import Connection
from conversations.channels.connections.service import Outgoing, Rate, Service, Trouble, Unreached
from conversations.channels.wecom import crypto
from conversations.channels.wecom.bot import reading
from conversations.channels.wecom.bot.session import DEADLINE, Session, Unanswered, parsed
from conversations.files.judging import MOST_BYTES
from conversations.models import Conversation
from conversations.outgoing import outbox
from slots.platform import outbound

logger = logging.getLogger(__name__)
PING = 30.0
MAX_BYTES = 12_000  # of WeCom's 20,480, which leaves room for the spaces that end lines
BUSY = (-1, 45009, 45033, 846607)
BAD_SECRET, BAD_ID = 853000, 93019
REFUSED_PAUSE = EVICTED_PAUSE = 60.0  # WeCom blocks a bot that subscribes too often
_ENCRYPTED_ID = re.compile(r"wo[\w-]{28,}", re.ASCII)
_REFUSALS = {
    BAD_SECRET: _("WeCom refused the keys. Copy the Bot ID and the Secret again from the bot's page, and save."),
    BAD_ID: _("WeCom knows no bot with this Bot ID. Copy it again from the bot's page, and save."),
    45009: _("WeCom has had too many tries to connect. Slotsheet tries again in a minute."),
}
_REFUSED = _("WeCom refused the connection (error {code}). Check the keys, and that the bot uses a long connection.")
_EVICTED = _(
    "Another program has connected with this Bot ID, and WeCom allows only one. "
    "Stop that program, or make a second bot for Slotsheet."
)


class Bot(Service):
    kind = "wecom-bot"
    most_buttons = 6
    rates = (Rate(30, 62), Rate(1000, 3610))  # a minute and an hour, with a margin
    writes_first = False
    title = _("WeCom smart bot (智能机器人)")
    account_label, secret_label = "Bot ID", "Secret"
    account_prefix = "aib"
    steps = (
        _("Use a super administrator's account if you can. Otherwise WeCom may hide who is writing from your roster."),
        _("In WeCom, open Workspace › Smart Bot (工作台 › 智能机器人), and create a bot in API mode (API 模式)."),
        _("Choose the long connection (使用长连接), and choose which colleagues can see the bot."),
        _("Copy the Bot ID and the Secret, and save the bot."),
    )
    caveat = _(
        "A message that is sent while Slotsheet is not connected may be lost: its sender gets no answer. "
        "The bot can write only to people who have written to it before."
    )

    def run(self, link: Link) -> None:
        with link.socket(settings.SLOTSHEET_WECOM_BOT_URL, pings=False) as socket:
            session = Session(socket)
            session.tell("aibot_subscribe", {"bot_id": link.connection.account, "secret": link.connection.secret})
            if code := parsed(socket.recv(DEADLINE)).get("errcode", -1):
                number = code if isinstance(code, int) else -1
                cause = _REFUSALS[number] if number in _REFUSALS else format_lazy(_REFUSED, code=number)
                raise Trouble(cause, REFUSED_PAUSE if number != -1 else 0)
            link.opened(session)
            try:
                for frame in link.frames(socket, lambda: session.tell("ping"), PING):
                    try:
                        self._hear(link, session, parsed(frame))
                    except (KeyError, TypeError, AttributeError) as error:
                        logger.warning("Passed over a frame from WeCom: %s", type(error).__name__)
            finally:
                session.end()

    def _hear(self, link: Link, session: Session, frame: Json) -> None:
        command, req_id, body = frame.get("cmd"), frame.get("headers", {}).get("req_id", ""), frame.get("body", {})
        event = body["event"]["eventtype"] if command == "aibot_event_callback" else ""
        if command == "aibot_msg_callback":
            link.take(reading.message(body, req_id))
        elif event == "template_card_event":
            link.take(reading.click(body))
        elif event == "enter_chat":
            self._greet(link, session, req_id)
        elif event == "disconnected_event":
            raise Trouble(_EVICTED, EVICTED_PAUSE)
        elif "errcode" in frame:
            session.answered(req_id, frame["errcode"])

    def _greet(self, link: Link, session: Session, req_id: str) -> None:
        """WeCom takes a welcome for five seconds only, so it does not go through the outbox."""
        connection = Connection.objects.filter(pk=link.connection.pk).first()
        if forms := connection and connection.served():
            body = {"msgtype": "text", "text": {"content": menus.greeting(forms)}}
            session.tell("aibot_respond_welcome_msg", body, req_id)

    def parts(self, text: str) -> list[str]:
        return lengths.split(markdown.inert(text), MAX_BYTES)

    def vouched_id(self, conversation: Conversation) -> str:
        return "" if _ENCRYPTED_ID.fullmatch(conversation.user) else conversation.user

    def require_way(self, connection: Connection) -> None:
        holding.session_of(connection)

    def post(self, connection: Connection, message: Outgoing) -> None:
        session, chat = holding.session_of(connection), message.group or message.user
        to = {"chatid": chat, "chat_type": 2 if message.group else 1}
        try:
            code = _write(session, message, to)
        except Unanswered:
            raise outbox.TryLater(gettext("WeCom did not confirm the message.")) from None
        if code in BUSY:
            raise outbox.TryLater(gettext("WeCom's limit on calls is reached for now."), 30)
        if code:
            cause = gettext("WeCom refused the message (error %s). The bot reaches only people who have written to it.")
            raise Unreached(cause % code)
        # The text names the options too, so buttons that do not arrive are no reason to send it again.
        if message.buttons and not self.book(connection, message):
            with suppress(Unanswered):
                session.ask("aibot_send_msg", to | {"msgtype": "template_card", "template_card": _card(message)})

    def fetch(self, connection: Connection, file: Json) -> bytes:
        try:
            answer = outbound.call("GET", file["url"], most_bytes=MOST_BYTES + 64)
            if answer.status != 200:
                raise NotFetched
            if len(answer.body) > MOST_BYTES + 32:  # with its padding
                raise TooLarge
            return crypto.decrypt(file["aeskey"], answer.body)
        except (outbound.NoAnswer, ValueError):
            raise NotFetched from None


def _write(session: Session, message: Outgoing, to: Json) -> int:
    """An answer goes under its message's id, where a repeat replaces it. That id lapses, and the rest is pushed."""
    content = markdown.with_line_breaks(message.text)
    if "req_id" in message.reply_to and (message.group or message.answers == message.reply_to["msgid"]):
        stream = {"msgtype": "stream", "stream": {"id": message.key, "finish": True, "content": content}}
        code = session.ask("aibot_respond_msg", stream, message.reply_to["req_id"])
        if code == 0 or code in BUSY:
            return code
    return session.ask("aibot_send_msg", to | {"msgtype": "markdown", "markdown": {"content": content}})


def _card(message: Outgoing) -> Json:
    return {
        "card_type": "button_interaction",
        "main_title": {"title": gettext("Press one, or type your answer")},
        "button_list": [{"text": button.label, "key": button.key, "style": 2} for button in message.buttons],
        "task_id": message.key,
    }
