"""A leave request with stages, and its user."""

from conversations import tickets
from conversations.engine import Actor
from conversations.models import TicketRecord
from conversations.tickets import editing
from conversations.turns import inbox
from slots import catalog
from slots.document import from_document

LEAVE = {
    "slug": "leave",
    "title": "请假",
    "triggers": ["请假"],
    "fields": [
        {"key": "kind", "label": "假别", "type": "choice", "options": [{"value": "事假"}, {"value": "年假"}]},
        {"key": "why", "label": "事由", "type": "text"},
        {"key": "mail", "label": "邮箱", "type": "email"},
        {"key": "opinion", "label": "审批意见", "type": "text", "staff": True, "shown": True},
        {"key": "remark", "label": "内部备注", "type": "text", "staff": True},
        {"key": "until", "label": "销假日期", "type": "date", "staff": True},
        {
            "key": "boss",
            "label": "审批人",
            "type": "email",
            "staff": True,
            "derive": {"from": "kind", "map": {"事假": "hr@example.com", "年假": "boss@example.com"}},
        },
    ],
    "stages": [
        {"name": "待审批"},
        {"name": "已批准"},
        {"name": "已驳回", "tell": "未获批准：{opinion}", "frees": True},
    ],
}


def leave(*notices, **more):
    """Saves the form. Each notice is by mail, on submitting, unless it says otherwise."""
    notify = [{"on": ["submitted"], "via": "email", "to": "boss@example.com"} | notice for notice in notices]
    catalog.save_form(from_document(LEAVE | {"notify": notify} | more))
    return catalog.by_slug("leave").spec


def say(*texts, user="ann"):
    for text in texts:
        turn = inbox.accept(catalog.by_slug("leave"), "api", user, text)
    return TicketRecord.objects.filter(conversation=turn.conversation_id).last()


def submit(user="ann", why="回老家"):
    return say("我要请假", "年假", why, "ann@example.com", "确认", user=user)


def staff_set(record, stage=None, **texts):
    editing.edit(record, texts, stage, tickets.Origin(Actor.STAFF, "desk", "staff"))
