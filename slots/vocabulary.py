"""The product's fixed words in a form's own language: states, statuses and the table's headings."""

from enum import StrEnum

from slots.spec import NO, YES, Language

Names = tuple[str, ...]  # Chinese, then English, then other spellings that are read too


class State(StrEnum):
    COLLECTING = "collecting"
    CONFIRMING = "confirming"
    EXECUTING = "executing"
    DONE = "done"
    FAILED = "failed"
    HANDOFF = "handoff"


class Status(StrEnum):
    UNASKED = "unasked"
    ASKED = "asked"
    FILLED = "filled"
    INVALID = "invalid"
    UNKNOWN = "unknown"
    REFUSED = "refused"
    EXPIRED = "expired"


class Heading(StrEnum):
    TICKET = "ticket"
    USER = "user"
    STATE = "state"
    MISSING = "missing"
    HANDOFF_REASON = "handoff_reason"
    UPDATED = "updated"
    REVISION = "revision"


STATE_NAMES: dict[Language, dict[State, str]] = {
    "zh": dict(zip(State, ("收集信息", "待确认", "执行中", "完成", "失败", "转人工"), strict=True)),
    "en": {state: state.title() for state in State},
}
STATUS_NAMES: dict[Language, dict[Status, str]] = {
    "zh": dict(zip(Status, ("未问", "已问", "已填", "无效", "不知道", "拒答", "已过期"), strict=True)),
    "en": {status: status.value for status in Status},
}
HEADINGS: dict[Language, dict[Heading, str]] = {
    "zh": dict(zip(Heading, ("工单号", "用户", "状态", "缺失", "转人工原因", "更新时间", "版本"), strict=True)),
    "en": {heading: heading.replace("_", " ").capitalize() for heading in Heading},
}
# No field may have one of these as its label. Later columns give way to a field of their name.
RESERVED_HEADINGS = tuple(map(Heading, ("ticket", "user", "state", "missing", "handoff_reason", "updated", "revision")))
BOOLEAN_NAMES: dict[Language, dict[str, str]] = {"zh": {YES: "是", NO: "否"}, "en": {YES: "Yes", NO: "No"}}
JOINERS: dict[Language, str] = {"zh": "、", "en": ", "}  # between the items of a list
LOCALES: dict[Language, str] = {"zh": "zh-hans", "en": "en"}  # Django's names, for pages in a form's language


def named(names: Names, language: Language) -> str:
    return names[language == "en"]
