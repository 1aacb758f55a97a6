"""Replies and notices to employees, through the self-built app."""

import datetime as dt
import re

from django.utils import timezone
from django.utils.translation import gettext as _

from conversations.background import rates
from conversations.channels.wecom import api, errors, messages, serving
from conversations.channels.wecom.errors import WeComError
from conversations.models import Conversation, Delivery
from conversations.outgoing import outbox
from slots.spec import FormSpec, WeCom

MOST_A_MINUTE = 30  # WeCom drops further ones, and still answers "ok"
LONGEST_DUPLICATE_CHECK = 4 * 3600


class Employees(messages.WeComChannel):
    kind = messages.EMPLOYEES

    def send(self, form: FormSpec, delivery: Delivery) -> None:
        with messages.reported():
            app = self.app_for(delivery.conversation)
            _write(app, delivery.conversation.user, delivery.payload["text"], outbox.tried_since(delivery))

    def vouched_id(self, conversation: Conversation) -> str:
        return conversation.user

    def has_members(self, form: FormSpec) -> bool:
        return _app_of(form) is not None

    def tell_member(self, form: FormSpec, member: str, text: str, tried_since: dt.datetime | None) -> None:
        if re.search(r"^@|[|\s]", member):  # to WeCom, `@all` is everybody and `a|b` is two people
            raise outbox.GiveUp(_("That is not one member's account in WeCom."))
        with messages.reported():
            _write(_app_of(form) or WeCom(), member, text, tried_since)


def _app_of(form: FormSpec) -> WeCom | None:
    return form.wecom or next((host.spec.wecom for host in serving.hosts_of(form.slug)), None)


def _write(app: WeCom, member: str, text: str, tried_since: dt.datetime | None) -> None:
    if not app.agent_id:
        raise WeComError(errors.INCOMPLETE)
    if wait := rates.book(f"wecom {app.corp_id} {app.agent_id} {member.lower()}", MOST_A_MINUTE, 60):
        raise outbox.Paced(_("WeCom takes only 30 messages a minute for one person."), wait)
    body = {"touser": member, "agentid": int(app.agent_id), **api.text_message(text)}
    if tried_since:  # a first try is never checked: a question is often rightly asked twice
        seconds = min(int((timezone.now() - tried_since).total_seconds()) + 1, LONGEST_DUPLICATE_CHECK)
        body |= {"enable_duplicate_check": 1, "duplicate_check_interval": max(seconds, 1)}
    answer = api.call(app, "message/send", body)
    if answer.get("invaliduser") or answer.get("unlicenseduser"):
        raise WeComError(errors.NOT_VISIBLE)
