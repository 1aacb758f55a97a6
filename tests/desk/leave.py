"""A form with stages and staff fields."""

LEAVE = {
    "slug": "leave",
    "title": "请假",
    "triggers": ["请假"],
    "fields": [
        {"key": "kind", "label": "假别", "type": "choice", "options": [{"value": "事假"}, {"value": "年假"}]},
        {"key": "days", "label": "天数", "type": "integer", "unit": "天"},
        {"key": "opinion", "label": "审批意见", "type": "text", "staff": True, "shown": True},
        {"key": "remark", "label": "内部备注", "type": "text", "staff": True},
    ],
    "stages": [
        {"name": "待审批"},
        {"name": "已批准"},
        {"name": "已驳回", "tell": "未获批准：{opinion}", "frees": True},
    ],
}
