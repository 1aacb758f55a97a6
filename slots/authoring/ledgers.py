"""First guesses at a form from a ledger: what to do with each column, and its field from its heading and values."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

from slots.authoring.suggest import field_from_name, question_for
from slots.denylist import Denylist
from slots.document import Document
from slots.spec import NUMERIC, TEMPORAL, FieldSpec, FieldType, FormSpec, Language
from slots.tabular import joined, squeezed
from slots.text import fold

SAMPLE = 300  # the latest values of a column
MOST_OPTIONS, _LONGEST_OPTION = 15, 20
_MOSTLY = 0.9  # a ledger of years has a few cells such as 待定 in any column
_NOTHING = {"-", "--", "—", "/", "n/a", "#n/a"}
_MONTH = r"(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*\.?"
_DAY = (
    r"(?:\d{4}[-/.年]\d{1,2}[-/.月]\d{1,2}[日号]?|\d{1,2}月\d{1,2}[日号]|\d{1,2}[-/.]\d{1,2}[-/.]\d{4}"
    rf"|(?:\d\d?-?{_MONTH}|{_MONTH}\d\d?)(?:[-,]?\d{{2,4}})?)"
)
_CLOCK = r"\d{1,2}:\d{2}(?::\d{2})?(?:[ap]m)?"
# The first that most values fit wins.
_SHAPES = [
    (FieldType.BOOLEAN, r"是|否|yes|no|y|n|true|false"),
    (FieldType.DATE, _DAY),
    (FieldType.DATETIME, rf"{_DAY}t?(?:{_CLOCK})?"),
    (FieldType.TIME, _CLOCK),
    (FieldType.PHONE, r"1[3-9]\d{9}|0\d{2,3}-\d{7,8}|\+[\d()-]{8,}"),
    (FieldType.EMAIL, r"[^@]+@[^@]+\.\w+"),
    (FieldType.INTEGER, r"-?(?:0|[1-9]\d{0,8})"),
    (FieldType.NUMBER, r"-?(?:0|[1-9][\d,]{0,11})(?:\.\d+)?"),
    (FieldType.MONEY, r"[¥$€£]?-?[\d,]+(?:\.\d+)?元?"),
]
_CODE = re.compile(r"[号码]$|\b(?:id|code|no\.?|ref|room)$|(?<!^)\bnumber$|房间|会议室|教室")
# Options are read out to anybody, so people never become options, and a few remarks that recur make no list.
_OPEN_ENDED = re.compile(
    r"(?:[人者员名]|备注|说明|事由|原因|描述|内容|意见|批示|客户|电话|签字|员工|[工学]号|师傅?|学生|主管|经理|司机)$"
    r"|\b(?:name|by|for|to|who|id|person|staff|student|client|guest|contact|notes?|remarks?|comments?|reason|description"
    r"|\w{2,}(?:[eo]r|ee|ant|ian))$"
)
# The next request is likely to name one that no old row has.
_ANYWHERE = re.compile(r"(?:地点|城市|目的地|出发地|去向|位置)$|\b(?:city|destination|origin|location|place)$")
_FOR_STAFF = re.compile(
    r"审批|审核|批示|批准|核准|处理|经办|受理|签字|签名|结果|状态|进度|完成(?:时间|日期|情况)|验收|承办|跟进|接单|维[修护][人员]"
    r"|\b(?:approv\w+|status|state|stage|outcome|result|signature|assigned|resol\w+|handled|checked|completed|closed|returned)\b"
    r"|(?:领导|主管|经理|部门)意见"
    r"|\b(?:manager|supervisor|office|staff|admin)(?:'s)? (?:comments?|notes?|remarks?|use)\b"
)
_REFERENCE = re.compile(r"(?:编号|单号|流水号)$|\b(?:ref|reference|no|number)\.?$")
_PART = re.compile(r"开始|结束|起始?|[截终]?止|[自至从到]|名称|编号|类[型别]|start|end|from|to|until|name|type|no\.?")
_KIND_OF_BOOK = re.compile(
    r"(?:台[账帐]|登记[表簿册]?|记录[表簿]?|明细表?|汇总表?|统计表?|一览表|申请表"
    r"|\b(?:log|ledger|register|tracker)|\s)+$",
    re.IGNORECASE,
)
_RECORDED = re.compile(
    r"(?:登记|申请|提交|填报|填表|录入|报修|报名|创建)(?:日期|时间)"
    r"|timestamp|(?:date)?(?:submitted|created|logged|entered|requested)(?:on|at|date)?"
)


@dataclass(frozen=True)
class Guess:
    field: Document
    for_staff: bool  # it looks like something that staff fill in afterwards
    recorded: bool  # it looks like the time at which the row was added


def language_of(headings: Sequence[str]) -> Language:
    return "zh" if re.search("[\u4e00-\u9fff]", "".join(headings)) else "en"


def name_of(heading: str, path: Sequence[str]) -> str:
    """Under 请假时间, 开始 alone would make a poor name for a field. 手机 under 联系方式 says enough."""
    if len(path) > 1 and _PART.fullmatch(squeezed(heading)):
        heading = re.sub("(时间|日期)(开始|结束|起始|[截终]止)$", r"\2\1", _closed_up(joined(path)))
    return _closed_up(heading)


def _closed_up(text: str) -> str:
    """姓 名 is spaced out only to fill its cell."""
    return re.sub(r"(?<=[\u4e00-\u9fff])\s+(?=[\u4e00-\u9fff])", "", text)


def task_in(title: str) -> str:
    """What a ledger of this title is about: 请假 for 2030年请假登记台账."""
    bare = re.sub(r"\d{4}(?:年度?)?|\d+月份?|[(（].*?[)）]", " ", title)
    return " ".join(_KIND_OF_BOOK.sub("", _closed_up(bare)).split()).strip("-_ ") or title


def denied_kind(heading: str, values: Sequence[str], denylist: Denylist, form: FormSpec | None = None) -> str:
    """The kind on the denylist that this column holds, by its heading or by most of its values. Else empty."""
    allowed = {allowance.kind for allowance in form.allow} if form else set()
    if asked := [kind for kind in denylist.asked_by(FieldSpec("", heading, FieldType.TEXT)) if kind not in allowed]:
        return asked[0]
    sample = [value for value in values if value][-20:]
    cuts = [(value, denylist.redact(value[:200], form)) for value in sample]
    # A column of reasons may often mention an illness. It is a column of illnesses only if its heading says so.
    kinds = Counter(kind for _, cut in cuts for kind in cut.kinds if kind != "illness")
    return next((kind for kind, count in kinds.most_common(1) if 2 * count > len(sample)), "")


def guess(
    heading: str, values: Sequence[str], language: Language, *, serial_dates: bool = False, offered: Sequence[str] = ()
) -> Guess:
    """`values` has one text for each row, and `offered` the choices of the column's drop-down.

    With `serial_dates`, a date is given as the number that stands for it.
    """
    recent = values[-SAMPLE:]
    given = [value for value in recent if value and fold(value) not in _NOTHING]
    field = field_from_name(heading, language)
    name = fold(field["label"])
    kind = _type(name, FieldType(field["type"]), given, serial_dates=serial_dates)
    if kind is FieldType.TEXT and "options" not in field and not _OPEN_ENDED.search(name):
        kind, options = (FieldType.TEXT, []) if _ANYWHERE.search(name) and not offered else _listed(given)
        if len(offered) > 1:
            kind = FieldType.CHOICE if kind is FieldType.TEXT else kind
            options = list({squeezed(each): each for each in (*offered, *options)}.values())
        field |= {"options": [{"value": option} for option in options]} if options else {}
    if field["type"] != FieldType.CHOICE:  # else its heading lists the options
        field |= {"type": kind.value, "question": question_for(field["label"], kind, language)}
    if field["type"] not in NUMERIC:
        field.pop("unit", None)
    if len(given) < _MOSTLY * len(recent) or re.search(r"备注|^(?:notes?|remarks?|comments?)$", name):
        field["required"] = False
    recorded = kind in (FieldType.DATE, FieldType.DATETIME) and _RECORDED.fullmatch(squeezed(name))
    return Guess(field, bool(_FOR_STAFF.search(name)) or _is_handed_out(name, given), bool(recorded))


def _is_handed_out(name: str, values: Sequence[str]) -> bool:
    """Numbers that count up, such as BX-014 and BX-015, are the office's. A user cannot know the next one."""
    numbers = [int(found[0]) for value in values if (found := re.search(r"\d{1,9}$", value))]
    steps = sum(later == earlier + 1 for earlier, later in pairwise(numbers))
    return bool(_REFERENCE.search(name)) and steps > 0 and steps >= 0.8 * (len(values) - 1)


def _type(name: str, by_name: FieldType, values: Sequence[str], *, serial_dates: bool) -> FieldType:
    if not values:
        return by_name
    texts = [squeezed(value) for value in values]
    enough = min(_MOSTLY * len(texts), max(len(texts) - 1, 3))
    fits = (kind for kind, shape in _SHAPES if sum(bool(re.fullmatch(shape, t)) for t in texts) >= enough)
    kind = next(fits, FieldType.TEXT)
    if by_name is FieldType.PHONE and all(re.search(r"\d{7}", re.sub(r"\W", "", text)) for text in texts):
        return by_name
    if kind is FieldType.INTEGER and any(re.fullmatch(r"[\d,]+\.\d+|[\d.]+,\d\d?", text) for text in texts):
        kind = FieldType.NUMBER
    if kind not in NUMERIC:
        return kind
    if by_name in TEMPORAL:
        if not serial_dates:  # such as 3.5, typed for 5 March
            return FieldType.DATE
        whole = kind is FieldType.INTEGER
        return FieldType.TIME if texts[-1].startswith("0") else FieldType.DATE if whole else FieldType.DATETIME
    if by_name in NUMERIC:
        return kind if by_name is FieldType.INTEGER else by_name
    return FieldType.TEXT if _CODE.search(name) or any(re.match(r"0\d|\d{10}", text) for text in texts) else kind


def _listed(values: Sequence[str]) -> tuple[FieldType, list[str]]:
    """A few short values that recur are options, the commonest first."""
    parts = [[part.strip() for part in re.split("[、,，;；]", value) if part.strip()] for value in values]
    alone = {each[0] for each in parts if len(each) == 1}
    several = any(len(each) > 1 and not alone.isdisjoint(each) for each in parts)
    counts = Counter(part for each in parts for part in each) if several else Counter(values)
    spellings: dict[str, str] = {}
    for option, _ in counts.most_common():
        spellings.setdefault(squeezed(option), " ".join(option.split()))
    options = list(spellings.values())
    few = 2 <= len(options) <= min(MOST_OPTIONS, counts.total() / 2)
    if not few or max(map(len, options)) > _LONGEST_OPTION:
        return FieldType.TEXT, []
    return FieldType.MULTICHOICE if several else FieldType.CHOICE, options
