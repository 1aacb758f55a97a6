"""The sheets and columns of a form's workbook. Names are Chinese, then English, then other spellings we read."""

from collections.abc import Mapping

from slots.files.rows import plain_heading
from slots.spec import FieldType, Language

Names = tuple[str, ...]

SHEETS: dict[str, Names] = {
    "fields": ("字段", "Fields"),
    "settings": ("设置", "Settings"),
    "handoff": ("转人工", "Handoff"),
    "faqs": ("常见问题", "FAQs"),
    "allow": ("禁收例外", "Denylist exceptions"),
}
COLUMNS: dict[str, dict[str, Names]] = {
    "fields": {
        "label": ("字段", "Field", "字段名", "字段名称", "槽位", "槽位名称", "栏位", "Fields", "Field name", "Label"),
        "type": ("类型", "Type", "字段类型", "数据类型", "题型", "Field type"),
        "question": ("问题", "Question", "提问", "问法", "话术", "Questions", "Prompt"),
        "options": ("选项", "Options", "可选项", "可选值", "Option", "Choices"),
        "required": ("必填", "Required", "是否必填", "必填项", "Mandatory"),
        "synonyms": ("同义词", "Synonyms"),
        "aliases": ("别名", "Aliases"),
        "unit": ("单位", "Unit"),
        "min": ("最小值", "Minimum", "下限", "Min"),
        "max": ("最大值", "Maximum", "上限", "Max"),
        "ask_if": ("提问条件", "Ask only if", "条件", "Ask if", "Condition"),
        "derive": ("推导自", "Derived from"),
        "map": ("对应关系", "Mapping"),
        "expires_after_days": ("有效天数", "Expires after days"),
        "remember": ("记住偏好", "Remember"),
        "key": ("标识", "Key"),
    },
    "settings": {"setting": ("设置项", "Setting"), "value": ("内容", "Value")},
    "handoff": {"condition": ("条件", "Condition"), "keywords": ("关键词", "Keywords"), "reason": ("原因", "Reason")},
    "faqs": {"questions": ("问法", "Questions", "问题", "Question"), "answer": ("回答", "Answer", "答案")},
    "allow": {"kind": ("禁收项", "Denylist entry"), "reason": ("理由", "Reason", "原因")},
}
SETTINGS: dict[str, Names] = {
    "title": ("标题", "Title"),
    "slug": ("短名", "Short name", "Slug"),
    "language": ("语言", "Language"),
    "triggers": ("触发语", "Triggers"),
    "url": ("Webhook 地址", "Webhook address", "Webhook URL"),
    "corp_id": ("企业微信 CorpID", "WeCom CorpID"),
    "agent_id": ("企业微信 AgentId", "WeCom AgentId"),
}
TYPES: dict[str, Names] = {
    FieldType.TEXT: ("文本", "text", "文字", "填空", "单行文本", "多行文本", "字符串", "string"),
    FieldType.CHOICE: ("单选", "choice", "单选题", "选择", "下拉", "single choice", "select", "dropdown"),
    FieldType.MULTICHOICE: ("多选", "multichoice", "多选题", "复选", "multiple choice", "multiselect"),
    FieldType.BOOLEAN: ("是否", "boolean", "布尔", "判断", "yes/no", "bool"),
    FieldType.INTEGER: ("整数", "integer", "int", "whole number"),
    FieldType.NUMBER: ("数字", "number", "数值", "小数", "decimal"),
    FieldType.MONEY: ("金额", "money", "货币", "currency", "amount"),
    FieldType.DATE: ("日期", "date"),
    FieldType.TIME: ("时间", "time"),
    FieldType.DATETIME: ("日期时间", "datetime", "日期和时间", "date and time"),
    FieldType.PHONE: ("电话", "phone", "手机", "手机号", "电话号码", "phone number", "telephone"),
    FieldType.EMAIL: ("邮箱", "email", "电子邮件", "电子邮箱", "邮件"),
}
LANGUAGES: dict[str, Names] = {"zh": ("中文", "Chinese", "简体中文"), "en": ("英文", "English", "英语")}
JOINERS: dict[Language, str] = {"zh": "、", "en": ", "}


def written(names: Names, language: Language) -> str:
    return names[language == "en"]


def index(table: Mapping[str, Names]) -> dict[str, str]:
    """From each spelling, as `plain_heading` gives it, to its key."""
    return {plain_heading(name): key for key, names in table.items() for name in names}
