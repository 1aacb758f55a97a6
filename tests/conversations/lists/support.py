"""A roster and a stock list, and forms that use them."""

import datetime as dt
from dataclasses import replace

from conversations.engine import Actor
from conversations.tickets.editing import typed
from conversations.trials.rehearsal import Rehearsal
from slots.checks import checked
from slots.denylist import BUILT_IN
from slots.lists.directory import Directory

NOW = dt.datetime(2031, 3, 4, 10, tzinfo=dt.UTC)
ID_NUMBER = "11010519900307" + "1234"
ROSTER = [
    ["账号", "姓名", "部门", "主管邮箱", "身份证号"],
    ["e001", "林岑", "财务部", "cai@example.com", ID_NUMBER],
    ["e002", "周禾", "研发部", "yan@example.com", ""],
    ["e003", "周禾", "销售部", "xiao@example.com", ""],
    ["e004", "王小明", "行政部", "xing@example.com", ""],
    *(
        [f"x{n}", name, "生产部", "sheng@example.com", ""]
        for n, name in enumerate(a + b for a in "赵钱孙李吴郑冯褚" for b in "岚峥珂旻淳")
    ),
]
STOCK = [
    ["物品", "库存", "单价"],
    *([name, "9", "12.50"] for name in ["A4纸", "签字笔", "文件夹", "胶带", "剪刀", "电池"]),
    ["订书机", "1个", "30"],
]
NAME = {
    "key": "name",
    "label": "姓名",
    "type": "choice",
    "list": {"name": "花名册", "column": "姓名", "id_column": "账号"},
}
ANYBODY = NAME | {"list": {"name": "花名册", "column": "姓名"}}
DEPARTMENT = {"key": "dept", "label": "部门", "type": "text", "derive": {"from": "name", "column": "部门"}}
BOSS = {
    "key": "boss",
    "label": "主管邮箱",
    "type": "email",
    "staff": True,
    "derive": {"from": "name", "column": "主管邮箱"},
}
DAY = {"key": "day", "label": "日期", "type": "date"}
THING = {"key": "thing", "label": "物品", "type": "choice", "list": {"name": "库存", "column": "物品"}}
IN_STOCK = {"type": "capacity", "same": ["thing"], "max": {"column": "库存"}}


def document(*fields, **more):
    return {
        "slug": "borrow",
        "title": "借用",
        "triggers": ["借用"],
        "fields": list(fields or (NAME, DEPARTMENT, BOSS, DAY)),
    } | more


class Office:
    """A conversation on lists that are held in memory, and that a test may change."""

    def __init__(self, *fields, user="", lists=None, **more):
        self.lists = {"花名册": ROSTER, "库存": STOCK} | (lists or {})
        form = checked(document(*fields, **more), BUILT_IN)
        reaching = (replace(each, list=each.list and replace(each.list, look_up=self.look_up)) for each in form.fields)
        self.form, self._made = replace(form, fields=tuple(reaching)), {}
        self.rehearsal = Rehearsal(self.form, user=user)

    def look_up(self, source, joined, people):
        rows = self.lists[source.name]
        if rows is None:
            return None
        key = source.column, source.id_column, joined, people
        if self._made.get(key, [None])[0] is not rows:
            self._made[key] = rows, Directory({column[0]: column[1:] for column in zip(*rows, strict=True)}, *key)
        return self._made[key][1]

    def say(self, *texts):
        return [self.rehearsal.say(text, NOW) for text in texts][-1].reply

    @property
    def values(self):
        return self.rehearsal.ticket.values(self.form)

    @property
    def state(self):
        return self.rehearsal.ticket.state


def named_in(office, reply, names):
    return {name for name in names if name in " ".join([reply, *office.rehearsal.buttons])}


def staff_type(office, key, text):
    return office.rehearsal.apply([typed(office.form.by_key[key], text)], NOW, Actor.STAFF)
