"""Whether a field asks for two things at once. The editor's advice and the classroom's marks both use this.

There are two ways to do it: two questions (几个人，哪天来？), or one question about two things (书名和作者). Both are
found by how the sentence is built. Only nouns with no word between them (姓名学号) need a list of nouns.

Patterns are for folded text, where Chinese commas and question marks have become ASCII ones.
"""

import re
from dataclasses import replace
from enum import IntEnum
from itertools import pairwise

from slots.spec import LISTED, FieldSpec, FieldType
from slots.text import fold


class Asks(IntEnum):
    ONE = 0
    UNSURE = 1  # a person should look
    TWO = 2


def asks(field: FieldSpec) -> Asks:
    """Judges the question, or the label where the bot has to ask by that."""
    if field.type is FieldType.ITEMS:  # "which, and how many of each?" is its one answer
        return Asks.ONE
    text = _plain(field)
    verdict = Asks.TWO if _count_questions(text, field) > 1 else max(_joins(each, field) for each in _requests(text))
    if verdict is Asks.ONE and field.question:  # one question may still fill a cell that is named for two things
        return min(asks(replace(field, question="")), Asks.UNSURE)
    return verdict


def asks_twice(field: FieldSpec) -> bool:
    return asks(field) is Asks.TWO


_ASIDE = re.compile(
    r'\([^()]*\)|"[^"]*"|《[^《》]*》|(?:比如|例如|譬如|如:|\be\.g\.|\bfor example|\bsuch as)[^?。]*\??'
)
_NOT_ASKING = re.compile(r"(?:什么|哪.?|几.|多少|谁)[都也]|几个问题|(?:不管|无论|不论|如果)[^,?。]*,")  # 什么都行
_ONE_ANSWER = re.compile(r"(?:哪一?年)?几月几[号日]|几点几分|几[点号]到几[点号]|几室几厅|几年级?几班")
_FIXED_PAIR = re.compile(
    r"\b(?:first (?:and|&) last|terms (?:and|&) conditions|bed (?:and|&) breakfast|health (?:and|&) safety|"
    r"black (?:and|&) white|research (?:and|&) development|\w ?[&/] ?\w|and/or|yes ?/ ?no)\b|是/否"
)


def without_asides(text: str) -> str:
    """The folded text, less its brackets, quotations and examples."""
    return _ASIDE.sub("", fold(text))


def _plain(field: FieldSpec) -> str:
    """The question without its asides and the field's own options, and with each pair that is one answer as one."""
    text = _NOT_ASKING.sub("", without_asides(field.question or field.label))
    for option in field.options if field.type in LISTED else ():
        if re.search(r"[和与及、&/?]|\band\b", option.value):
            text = text.replace(fold(option.value), "x")
    if field.type is FieldType.DATETIME:  # its day and its hour are one answer
        text = re.sub(r"(哪一?天|几月几[号日]|几号|周几|星期几)[的,、和与及? ]*(几点|什么时间|时间)", "何时", text)
        text = re.sub(r"日期[的,、和与及/ ]*时间", "时间", text)
        text = re.sub(r"\b(day|date),? ?(?:and|&|/) ?(?:at )?(?:what )?time", "time", text)
    if not field.question and not _opens(text):  # a label has no clauses, so its comma joins
        text = text.replace(",", "&")
    text = re.sub(r"起[止讫](?=时间|日期|地点)", "开始和结束", text)
    return _FIXED_PAIR.sub("x", _ONE_ANSWER.sub("何时", text))


# Two questions

_ZH_OPEN = re.compile(
    r"什么|啥|哪(?!怕)|(?<![好十这那前])几(?!乎)|多少|多[大久长高重远]|谁|怎[么样]|如何|为何|何[时处地]|贵姓"
)
_ZH_CLOSED = re.compile(r"吗|是否|能否|可否|有无|([\u4e00-\u9fff])[不没]\1")
_ZH_POLITE = re.compile(
    r"(?:方便|可以|能|可否|能否|麻烦|请)(?:不能|不方便)?[您你]?(?:告诉|告知|说|问|提供|留|填|给|描述|确认|输入|写|报)"
)
_WH = r"(?:what|which|when|where|who|whom|whose|why|how)\b"
_AUX = r"(?:do|does|did|is|are|was|were|will|would|can|could|should|shall|have|has|may)\b"
_EN_SECOND = re.compile(
    rf"(?:\band|;) (?:also |then |if so,? )?(?:(?:at|for|on|in|to|from|by|with) )?(?:{_WH}|whether\b)"
    rf"|(?:\band|;) (?:also )?{_AUX} (?:you|your|it|there|they|we|i|this|that|the|any\w*)\b"
)
_EN_RUN_ON = re.compile(rf"(?!when (?:you|we|it|the)\b){_WH}[^,]*, {_WH}")
_ZH_ALSO = re.compile(r"(?:并且?|再|另外|顺便|同时|也)请?[说写留填注提告附报给]|留个|留一?下")  # a further request
_ZH_HOW_MANY = re.compile(r"多少|几|多久")
_EITHER = re.compile(r"还是|或|\bor\b")


def _sentences(text: str) -> list[str]:
    return [each.strip().removeprefix("and ") for each in re.findall(r"[^?。!]+\??", text)]


def _opens(sentence: str) -> bool:
    return bool(_ZH_OPEN.search(sentence) or re.match(rf"\W*{_WH}", sentence))


def _offers(sentence: str, field: FieldSpec) -> bool:
    """Whether it lists answers to the question before it: "Small or large?", 火锅、烧烤、炒菜？"""
    listed = re.search(r"[、/]|,.*,", sentence) and not _ZH_CLOSED.search(sentence)
    named = any(fold(option.value) in sentence for option in field.options)
    return bool(listed or named or _EITHER.search(sentence)) and not _opens(sentence)


def _count_questions(text: str, field: FieldSpec) -> int:
    asked, after_open = 0, False
    for sentence in _sentences(text):
        count = _questions_in(sentence)
        goes_on = bool(_EITHER.match(sentence)) or (after_open and _offers(sentence, field))
        asked += count - 1 if asked and count and goes_on else count
        after_open = _opens(sentence) or goes_on
    return asked


def _questions_in(sentence: str) -> int:
    count = 0
    for clause in re.split("[,;]", sentence):
        # "A or B" offers answers to the question before it, unless that wanted a number and these are none.
        apart = not count or (_ZH_HOW_MANY.search(sentence) and not re.search(r"[\d一二两三四五六七八九十半]", clause))
        if _ZH_CLOSED.search(clause):  # 有什么忌口吗 is one question, and 请问能告诉我吗 only leads up to one
            count += not (_ZH_POLITE.search(clause) and _ZH_OPEN.search(sentence.replace(clause, "")))
        else:
            requests = _ZH_ALSO.match(clause) or re.match("请(?!问)[说写留填提告描输]", clause)
            leads_up = not _ZH_ALSO.match(clause) and _ZH_OPEN.search(sentence)
            count += len(_ZH_OPEN.findall(clause)) or bool(("还是" in clause and apart) or (requests and not leads_up))
    if _opens(sentence) or sentence.endswith("?") or re.search(r"\b(?:tell|let|describe|say|explain)\b", sentence):
        count = max(count, 1) + len(_EN_SECOND.findall(sentence)) + bool(_EN_RUN_ON.match(sentence))
    return count


# One question about two things

# The lookarounds pass over words that only contain a conjunction: 总和, 参与, 及时, 跟进.
_AND = re.compile(
    r"以及|还有(?!什么|其他|别的|没有|哪|多|几)|并且?(?=[说写留填注提告附])|(?<![总饱柔温共暖缓调呼])和(?![平谐睦服])|(?<![参赠给])与(?![否会])|"
    r"(?<![涉普来以])及(?![时格早])|(?<![高脚])跟(?![进踪随])|、|[&+]|\b(?:and|plus|as well as|along with)\b"
)
_PERSON = r"[您你我他她]们?|本人|\b(?:you|me|us)"
# What follows these is a topic, a companion or a reason, and not the thing that is asked for.
_ABOUT = re.compile(
    r"(?<![核针绝面])对(?![方象接应])|关于|除了|包[括含]|为了|用于|算上|加上|"
    r"\b(?:about|between|including|includes?|for|with|of|to|in|on|at|from|by|so|if|that|because)\b"
)
_EN_REQUEST = re.compile(r"^.*?\b(?:tell|give|send|provide|enter|share|leave|let)\b(?: (?:me|us)\b)?(?: with| know)?")
_IN_ALL = re.compile(r"一共|总共|合计|加起来|之间|关系|\b(?:in total|altogether|combined|in all|total)\b")

# Nouns that name one cell, by kind. Two of one kind are two names for the same thing: 学号/工号, 电话号码.
_KINDS = {
    "remark": r"意见|建议|反馈|备注|\b(?:comments?|suggestions?|feedback|notes|remarks)\b",
    "name": r"姓名|名字|名称|\bname\b",
    "id": r"[学工]号|\b(?:id|student number)\b",
    "contact": r"电话|手机号|手机$|微信|qq|邮箱|联系方式|\b(?:phone|mobile|e-?mail|wechat)\b",
    "group": r"班级|年级|学院|院系|专业|部门|单位|\b(?:class|department|company)\b",
    "when": r"日期|时间|\b(?:date|time)\b",
    "where": r"地点|地址|\b(?:place|location|address)\b",
    "count": r"人数|数量|\bquantity\b",
    "price": r"金额|预算|价格|单价|\b(?:price|budget)\b",
    "age": r"年龄|\bage\b",
    "sex": r"性别|\bgender\b",
    "height": r"身高|\bheight\b",
    "weight": r"体重|\bweight\b",
    "colour": r"颜色|\bcolou?r\b",
    "size": r"尺码|尺寸|\bsize\b",
    "brand": r"品牌|\b(?:brand|make)\b",
    "model": r"型号|\bmodel\b",
}
_NOUN = re.compile("|".join(f"(?P<{kind}>{pattern})" for kind, pattern in _KINDS.items()))
_OWNERS = ("group", "contact", "brand")  # these have things of their own: 部门电话, 邮箱地址, 品牌地址
_OF_A_PERSON = re.compile("姓名|[学工]号|年龄|性别")


def _requests(text: str) -> list[str]:
    """The sentences that ask. After a question, a sentence without one only offers answers or explains."""
    sentences = _sentences(text)
    asking = [each for each in sentences if _opens(each) or _ZH_POLITE.search(each) or _EN_REQUEST.match(each)]
    return asking or [each for each in sentences if each.endswith("?")] or sentences or [""]


def _joins(sentence: str, field: FieldSpec) -> Asks:
    lead = sentence.partition(":")[0]
    if _opens(lead) or re.search(r"选|\b(?:choose|pick|select)\b", lead):  # answers follow the colon
        sentence = lead
    clauses = [clause.strip(" ?.") for clause in re.split("[,;:]", sentence)]
    asking = [clause for clause in clauses if _opens(clause) or _ZH_POLITE.search(clause)]
    if sentence.isascii() or not asking:  # an English list has commas in it
        asking = [sentence.strip(" ?.")]
    verdict = max(max(_conjoined(clause), _side_by_side(clause)) for clause in asking)
    if field.type in LISTED and any(fold(option.value) in sentence for option in field.options):
        return Asks.ONE
    # Its type lets such a field hold one answer only, so the pair may well be the name of one thing.
    return min(verdict, Asks.UNSURE) if field.type in (*LISTED, FieldType.BOOLEAN) else verdict


def _conjoined(clause: str) -> Asks:
    """Judges "A and B"."""
    if clause.isascii():
        clause = _EN_REQUEST.sub("", clause)
    verdict = Asks.ONE
    for joint in _AND.finditer(clause):
        left, right = clause[: joint.start()].strip(" ,"), clause[joint.end() :].strip()
        if not (left and right) or _ZH_OPEN.match(right) or re.search(f"(?:{_PERSON}|[想要是]|请问)$", left):
            continue  # "with": 和谁一起, 您和家人, 与学生的关系
        if joint[0] == "、" and (_EITHER.search(right) or re.search("哪|中|等", right)):
            continue  # answers to choose from
        if _IN_ALL.search(clause):
            continue
        kinds = _kind(left), _kind(right)
        if kinds == ("remark", "remark"):
            continue  # one box of free text under two names
        if all(kinds) and kinds[0] != kinds[1]:
            return Asks.TWO
        topic = _ABOUT.search(left) and not re.match(r"(?:your|the|its) ", right)
        yes_or_no = (_ZH_CLOSED.search(clause) and not _ZH_POLITE.search(clause)) or re.match(_AUX, clause)
        verdict = max(verdict, Asks.UNSURE if topic or yes_or_no else Asks.TWO)
    return verdict


def _kind(text: str) -> str | None:
    return next((noun.lastgroup for noun in _NOUN.finditer(text)), None)


def _side_by_side(clause: str) -> Asks:
    """Judges "A/B", "A, B" and "AB". A stroke also means "or", and one noun may describe the next."""
    for first, second in pairwise(_NOUN.finditer(clause)):
        between = clause[first.end() : second.start()].strip()
        if first.lastgroup == second.lastgroup or _EITHER.search(clause):
            continue
        if re.fullmatch(r"\w{0,8} ?[/,] ?\w{0,8}", between):
            return Asks.TWO
        owned = first.lastgroup in _OWNERS and second.lastgroup != "model" and not _OF_A_PERSON.match(second[0])
        described = second[0] == "名称" or "remark" in (first.lastgroup, second.lastgroup)  # 地点名称, 反馈时间
        if between in ("", "联系") and not clause.isascii() and not (owned or described):
            return Asks.TWO
    sides = [_kind(side) for side in clause.split("/")]
    return Asks.UNSURE if len(sides) > 1 and not (sides[0] and len(set(sides)) == 1) else Asks.ONE
