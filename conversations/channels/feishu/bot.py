"""Feishu as a chat service: its set-up steps, sending, files and the test."""

from collections.abc import Callable
from urllib.parse import quote

from django.utils.translation import gettext_lazy as _

from conversations.channels import lengths
from conversations.channels.connections.incoming import Json, NotFetched
from conversations.channels.connections.link import Link
from conversations.channels.connections.models import Connection
from conversations.channels.connections.service import NOBODY, Choice, NextStep, Outgoing, Rate, Service, Trouble
from conversations.channels.feishu import content, errors
from conversations.channels.feishu.keys import KIND, app_of
from conversations.files.judging import MOST_BYTES
from conversations.outgoing import outbox
from slots.platform import feishu
from slots.platform.feishu import FeishuError

_PUBLISH = _(
    "The keys are right, but the bot answers nobody until the app is published. Next, follow the steps under "
    "“Once it is connected”, and then press Test connection. "
    "If the app is published already, check that Bot is added under Add Features."
)


class Feishu(Service):
    kind = KIND
    title = _("Feishu or Lark")
    account_label, secret_label = "App ID", "App Secret"
    account_prefix = "cli_"
    consoles = ("https://open.feishu.cn/app", "https://open.larksuite.com/app")
    permissions = (errors.SEND_SCOPE, *errors.READ_SCOPES, errors.FILE_SCOPE, errors.MEMBER_SCOPE)
    most_buttons = content.MOST_BUTTONS
    rates = (Rate(5, 1.2),)  # a little more than a second, since messages bunch up on their way
    comes_late = True
    choices = {"edition": Choice(_("Edition"), [("feishu", _("Feishu (feishu.cn)")), ("lark", "Lark (larksuite.com)")])}
    steps = (
        _("Open open.feishu.cn/app (for Lark, open.larksuite.com/app), log in, and choose Create Custom App."),
        _("Under Add Features, add Bot."),
        _("Under Permissions & Scopes, search for each of the five permissions below, and add it."),
        _("Under Credentials & Basic Info, copy the App ID and the App Secret."),
    )
    later_steps = (
        _(
            "Under Events & Callbacks, Event Configuration, choose “Receive events through persistent connection” "
            "and save. Feishu allows that only while Slotsheet is connected. Add the event im.message.receive_v1."
        ),
        _("Under Callback Configuration, choose the persistent connection too, and add card.action.trigger."),
        _(
            "Under Version Management & Release, create a version, choose who may use it, and publish it. "
            "The bot works only once your Feishu administrator has approved it."
        ),
    )
    caveat = _(
        "Feishu tries a message again for about seven hours. One sent while this computer is off for longer is lost. "
        "Use the app for nothing else that connects to Feishu, or that would get some of the messages."
    )

    def parts(self, text: str) -> list[str]:
        return lengths.split(text, content.MOST_BYTES)

    def run(self, link: Link) -> None:
        from conversations.channels.feishu import listening  # it loads protobuf

        listening.listen(link, app_of(link.connection))

    def post(self, connection: Connection, message: Outgoing) -> None:
        app, body = app_of(connection), content.message(message.text, message.buttons) | {"uuid": message.key}
        try:
            if message.group:
                feishu.call(app, "POST", f"im/v1/messages/{quote(message.reply_to['message'], safe='')}/reply", body)
            else:
                _write_to(app, message.user, body)
        except FeishuError as error:
            cause = str(errors.cause(error, _scopes_for(message)))
            raise outbox.TryLater(cause, error.retry_after) if errors.passes(error) else outbox.GiveUp(cause) from None

    def fetch(self, connection: Connection, file: Json) -> bytes:
        try:
            return _download(app_of(connection), file)
        except FeishuError:
            raise NotFetched from None

    def check(self, connection: Connection) -> None:
        """Feishu checks a permission before it looks for the receiver, so calls about nobody show what is missing."""
        if not connection.served():  # the app is only for a table
            return
        app, hello = app_of(connection), content.message("test", ())
        trials = {
            errors.SEND_SCOPE: lambda: _write_to(app, f"ou_{NOBODY}", hello),
            errors.MEMBER_SCOPE: lambda: _write_to(app, NOBODY, hello),
            errors.FILE_SCOPE: lambda: _download(app, {"message": f"om_{NOBODY}", "type": "image", "key": NOBODY}),
        }
        try:
            feishu.call(app, "GET", "bot/v3/info")
            lacking = [scope for scope, trial in trials.items() if _is_forbidden(trial)]
        except FeishuError as error:
            if error.code in errors.NO_BOT and not connection.heard_at:  # publishing comes after connecting
                raise NextStep(_PUBLISH) from None
            raise Trouble(errors.cause(error)) from None
        if errors.SEND_SCOPE in lacking:  # which hides whether the members' ids are allowed
            lacking = [scope for scope in lacking if scope != errors.MEMBER_SCOPE]
        if lacking:  # together, since each new version waits for an administrator's approval
            raise Trouble(errors.lacking(", ".join(lacking)))


def _is_forbidden(trial: Callable[[], object]) -> bool:
    try:
        trial()
    except FeishuError as error:
        if error.code in (feishu.NO_ANSWER, feishu.QUOTA_SPENT, *errors.NO_BOT):
            raise
        return error.code == feishu.NO_SCOPE
    return False


def _is_open_id(user: str) -> bool:
    return user.startswith("ou_")


def _scopes_for(message: Outgoing) -> str:
    by_member_id = not (message.group or _is_open_id(message.user))
    return f"{errors.SEND_SCOPE} / {errors.MEMBER_SCOPE}" if by_member_id else errors.SEND_SCOPE


def _write_to(app: feishu.App, user: str, body: Json) -> None:
    query = {"receive_id_type": "open_id" if _is_open_id(user) else "user_id"}
    feishu.call(app, "POST", "im/v1/messages", body | {"receive_id": user}, query=query)


def _download(app: feishu.App, file: Json) -> bytes:
    path = f"im/v1/messages/{quote(file['message'], safe='')}/resources/{quote(file['key'], safe='')}"
    return feishu.download(app, path, query={"type": file["type"]}, most_bytes=MOST_BYTES)
