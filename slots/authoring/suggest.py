"""First guesses at a field from its name alone, for an author to correct. Deliberately plain: unsure means text."""

import re
from collections.abc import Collection

from anyascii import anyascii

from slots.authoring.cells import split_list, split_options
from slots.document import Document
from slots.spec import FieldType, Language
from slots.text import clean, fold

_CHINESE = re.compile("[\u3400-\u9fff]")

# The first match wins. A name's last word says what it is (电话费 is money), so most patterns are tied to the end.
_TYPES = [
    (FieldType.BOOLEAN, r"是否|有无|有没有|能否|可否|(.)不\1|吗$|^(?:is|are|do|does|has|have|can|will|needs?)\b"),
    (FieldType.BOOLEAN, r"\b(?:needed|required|allowed|included|wanted|confirmed|agreed?|consent)$"),
    (FieldType.FILE, r"(?:照片|图片|截图|附件|扫描件)$|\b(?:photo|picture|screenshot|attachment)s?$|^photos? of\b"),
    (FieldType.EMAIL, r"(?:邮箱|电子邮件|电邮)(?:地址)?$|e-?mail(?: address)?$"),
    (FieldType.PHONE, r"(?:电话|座机)(?:号码?)?$|手机(?:号码?)?$"),
    (
        FieldType.PHONE,
        r"\b(?:(?:tele|cell)?phone|mobile|tel)(?: number| no)?$",
    ),
    (FieldType.DATETIME, r"日期[和与及]?时间$|\bdate ?(?:and|&|/)? ?time$"),
    (FieldType.DATE, r"(?:日期|生日|截止日|到期日|哪天|年月日)$|\b(?:date|birthday|deadline)$|^date of\b"),
    (FieldType.DATE, r"(?:出生|入职|离职|毕业|入学|购买|入住|退房|离店)时间$"),
    (FieldType.TIME, r"(?:几点|时刻|钟点)$"),
    (FieldType.DATETIME, r"时间$|^when$"),
    (FieldType.TIME, r"\btime$|^time of\b"),
    (FieldType.MONEY, r"(?:金额|预算|价格|[单总售报估]价|费用?|额度|工资|薪资|[月年]薪|收入|[租押定订奖]金|成本)$"),
    (FieldType.MONEY, r"\b(?:amount|budget|price|cost|fee|salary|income|rent|deposit|fare)(?: per \w+)?$"),
    (FieldType.NUMBER, r"(?:重量|体重|身高|[长宽高温]度|面积|距离|里程|时长|分数|评分|成绩|比例|小时数)$"),
    (FieldType.NUMBER, r"\b(?:weight|height|length|width|distance|mileage|temperature|hours|score|rating)$"),
    (FieldType.INTEGER, r"(?:数量|[人天晚次份件台张间本套个页岁]数|年龄|年份|名额)$"),
    (FieldType.INTEGER, r"^(?:number|no\.?) of\b|^how many\b|\b(?:age|quantity|qty|(?:head)?count|year)$"),
    (FieldType.INTEGER, r"^(?:guests|people|attendees|participants|adults|children|nights|days|copies|party size)$"),
]
_UNITS = [
    (r"([人天晚次份件台张间本套个页岁])数$", r"\1"),
    (r"年龄$", "岁"),
    (r"体重$", "公斤"),
    (r"身高$", "厘米"),
    (r"面积$", "平方米"),
    (r"(?:^|number of )(guests|people|attendees|adults|children|nights|days|copies|hours)$", r"\1"),
]
_QUESTIONS: dict[Language, dict[FieldType | None, str]] = {
    "zh": {
        None: "请问{}是什么？",
        FieldType.CHOICE: "{}选哪一个？",
        FieldType.BOOLEAN: "请问{}？",
        FieldType.FILE: "请把{}发给我。",
        FieldType.DATE: "{}是哪一天？",
        FieldType.TIME: "{}是几点？",
        FieldType.DATETIME: "{}是哪天几点？",
        **dict.fromkeys((FieldType.INTEGER, FieldType.NUMBER, FieldType.MONEY, FieldType.PHONE), "请问{}是多少？"),
    },
    "en": {
        None: "What is the {}?",
        FieldType.CHOICE: "Which {} would you like?",
        FieldType.BOOLEAN: "{}?",
        FieldType.FILE: "Please send the {}.",
    },
}


def new_key(label: str, taken: Collection[str]) -> str:
    """A readable ASCII key that is not in `taken`: `start_time` for "Start time", `xing_ming` for 姓名."""
    spaced = _CHINESE.sub(r" \g<0> ", label[:200])
    stem = "_".join(re.findall("[a-z0-9]+", anyascii(spaced).lower()))[:40].rstrip("_")
    stem = stem if stem[:1].isalpha() else f"field_{stem}".rstrip("_")
    key, number = stem, 1
    while key in taken:
        number += 1
        key = f"{stem}_{number}"
    return key


def field_from_name(name: str, language: Language) -> Document:
    """A field's document. A note after the name may give options, a unit or "optional": 尺码（S/M/L）, Weight (kg)."""
    label = " ".join(clean(name).split()).strip("*：: ")
    noted = re.fullmatch(r"([^(（:：]+?) ?(?:[(（](.+)[)）]|[:：](.+))", label)
    note = (noted[2] or noted[3]).strip() if noted else ""
    options, optional = split_options(note), fold(note) in ("选填", "可选", "非必填", "optional")
    kind = _type(noted[1] if noted else label)
    field: Document = {}
    if optional:
        field["required"] = False
    elif {fold(option) for option in options} in ({"是", "否"}, {"yes", "no"}, {"y", "n"}):
        kind = FieldType.BOOLEAN
    elif len(options) > 1:
        kind, field["options"] = FieldType.CHOICE, [{"value": value} for value in dict.fromkeys(options)]
    elif kind in (FieldType.INTEGER, FieldType.NUMBER, FieldType.MONEY) and 0 < len(note) <= 8:
        field["unit"] = note
    elif fold(note) not in ("必填", "required"):
        noted = None  # the note is part of the name
    label = noted[1] if noted else label
    if kind in (FieldType.INTEGER, FieldType.NUMBER):
        units = (found.expand(unit) for pattern, unit in _UNITS if (found := re.search(pattern, fold(label))))
        if unit := field.get("unit") or next(units, ""):
            field["unit"] = unit
    question = question_for(label, kind, language)
    return {"key": new_key(label, ()), "label": label, "type": kind.value, "question": question, **field}


def fields_from_list(text: str, language: Language) -> list[Document]:
    """Fields for pasted names: one a line, a row copied from a sheet, or between commas. Numbering is dropped."""
    names = split_list(clean(text).replace("\t", "\n"))
    if len(names) == 1 and _CHINESE.search(text) and not re.search("[(（:：]", text):
        names = split_options(names[0])
    fields: dict[str, Document] = {}
    keys: set[str] = set()
    for name in names:
        field = field_from_name(re.sub(r"^(?:[-•·*]|[(（]?\d{1,3}[.、．)）](?!\d))\s*", "", name), language)
        if field["label"] and fold(field["label"]) not in fields:
            field["key"] = new_key(field["label"], keys)
            fields[fold(field["label"])] = field
            keys.add(field["key"])
    return list(fields.values())


def _type(label: str) -> FieldType:
    name = fold(label).rstrip("?. ")
    return next((kind for kind, pattern in _TYPES if re.search(pattern, name)), FieldType.TEXT)


def question_for(label: str, kind: FieldType, language: Language) -> str:
    if label.endswith(("?", "？")):
        return label
    if language == "en" and kind is not FieldType.BOOLEAN:
        label = label[:1].lower() + label[1:] if label[1:2].islower() else label
        if label.startswith("how many"):
            return f"{label[0].upper()}{label[1:]}?"
        if label in ("notes", "remarks", "comments"):
            return f"Any {label}?"
        if kind is FieldType.DATE and not re.search(r"date|day|deadline|when", label):
            label += " date"
        if kind is FieldType.INTEGER and (counted := re.fullmatch(r"(?:number of |no\.? of |(?=\w+s$))(.+)", label)):
            return f"How many {counted[1]}?"
    if language == "zh" and kind is FieldType.TEXT and label.endswith("人"):
        return f"请问{label}是谁？"
    questions = _QUESTIONS[language]
    return questions.get(kind, questions[None]).format(label)
