"""Forms with rules and limits."""

from slots.document import from_document


def field(key, label, kind="text", options="", **rest):
    listed = {"options": [{"value": value} for value in options.split()]} if options else {}
    return {"key": key, "label": label, "type": kind, **listed, **rest}


COURT = {
    "slug": "court", "title": "球场预约", "triggers": ["订球场"],
    "fields": [
        field("day", "日期", "date", weekdays=[1, 2, 3, 4, 5]),
        field("start", "开始时间", "time", hours=["08:00", "20:00"]),
        field("end", "结束时间", "time"),
        field("court", "场地", "choice", "东场 西场"),
        field("hours", "时长", "number", compute={"op": "hours", "of": ["start", "end"]}, max=4),
    ],
    "rules": [{"field": "end", "op": ">", "other": "start"}],
    "limits": [{"type": "overlap", "same": ["court", "day"], "from": "start", "to": "end"}],
    "stages": [{"name": "已预约"}, {"name": "已退回", "frees": True}],
}  # fmt: skip
AWAY = {
    "slug": "away", "title": "外出", "triggers": ["外出"],
    "fields": [
        field("start", "开始日期", "date"), field("end", "结束日期", "date"),
        field("days", "天数", "number", compute={"op": "workdays", "of": ["start", "end"]}),
        field("boss", "审批人", derive={"from": "days", "map": {">5": "总监", "<=5": "经理", "<=3": "主管"}}),
    ],
    "rules": [{"field": "end", "op": ">=", "other": "start"}],
}  # fmt: skip
TOUR = {
    "slug": "tour", "title": "参观报名", "triggers": ["报名"], "closes": "2026-03-10 18:00",
    "fields": [field("route", "路线", "choice", "车间 展厅"), field("people", "人数", "integer", unit="人")],
    "limits": [{"type": "capacity", "same": ["route"], "max": {"车间": 3, "展厅": 5}, "count": "people"}],
}  # fmt: skip
QUEUE = TOUR | {
    "limits": [TOUR["limits"][0] | {"waitlist": True}],
    "stages": [{"name": "已报名"}, {"name": "已退出", "frees": True}],
}


def form(document, **changes):
    return from_document(document | changes)
