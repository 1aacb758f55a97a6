"""What would make a valid form work better. Advice never stops a form from being saved."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from django.utils.translation import gettext as _

from slots.authoring.suggest import field_from_name
from slots.spec import LISTED, NO, YES, FieldSpec, FieldType, FormSpec
from slots.text import fold

MOST_REQUIRED = 6


@dataclass(frozen=True)
class Advice:
    """`field` is a field's key, or None for advice on the whole form."""

    code: str
    field: str | None
    message: str


def advise(form: FormSpec) -> list[Advice]:
    about_fields = [
        Advice(code, field.key, message % {"label": field.label, **words})
        for field in form.fields
        for code, message, words in _on_field(form, field)
    ]
    return about_fields + [Advice(code, None, message) for code, message in _on_form(form)]


# Patterns are for folded text, where Chinese commas and question marks have become ASCII ones.
_ASIDE = re.compile(r'\([^()]*\)|"[^"]*"|(?:比如|例如|譬如|\be\.g\.|\bfor example|\bsuch as)[^?。]*\??')
_NOT_ASKING = re.compile(r"(?:什么|哪.?|几.|多少|谁)[都也]|几个问题|(?:不管|无论|不论|如果)[^,?。]*,")  # 什么都行
_ZH_OPEN = re.compile(
    r"什么|啥|哪(?!怕)|(?<![好十这那前])几(?!乎)|多少|多[大久长高重远]|谁|怎[么样]|如何|为何|何[时处地]|贵姓"
)
_ZH_CLOSED = re.compile(r"吗|是否|能否|可否|有无|([\u4e00-\u9fff])[不没]\1")
_ZH_POLITE = re.compile(
    r"(?:方便|可以|能|可否|能否|麻烦|请)(?:不能|不方便)?您?(?:告诉|告知|说|问|提供|留|填|给|描述|确认)"
)
_WH = r"(?:what|which|when|where|who|whom|whose|why|how)\b"
_AUX = r"(?:do|does|did|is|are|was|were|will|would|can|could|should|shall|have|has|may)\b"
_EN_SECOND = re.compile(
    rf"(?:\band|;) (?:also |then )?(?:(?:at|for|on|in|to|from|by|with) )?{_WH}"
    rf"|(?:\band|;) (?:also )?{_AUX} (?:you|your|it|there|they|we|i|this|that|the)\b"
)
_EN_RUN_ON = re.compile(rf"(?!when (?:you|we|it|the)\b){_WH}[^,]*, {_WH}")
_EN_PAIR = re.compile(
    r"\b(?:your|the|what|which) ([a-z' -]+?)(?:,[a-z', -]*?)? (?:and|&) "
    r"(?:your |the )?([a-z' -]+?)(?:[?.,]|$| do | are )"
)
_ZH_PAIR = re.compile(r"([\u4e00-\u9fff]{2,})(?:和|与|以及|及|、|还有)([\u4e00-\u9fff]{2,})")
# Things that forms ask for. Two of them joined by "and" are two questions; "salt and pepper" is not.
_ZH_THINGS = (
    "姓名|名字|称呼|电话|手机|号码?|邮箱|地址|地点|日期|时间|人数|数量|预算|金额|年龄|性别|部门|班级|单位|职位|品牌|"
    "型号|年份|身高|体重|颜色|尺码|尺寸|原因|方式|类型|名称|[出目][发的]地"
)
_EN_THINGS = (
    "name|phone|number|e-?mail|address|date|day|time|place|location|age|gender|budget|amount|quantity|size|colou?r|"
    "height|weight|year|department|company|title|brand|make|model|reason|city|origin|destination"
)
_JUDGEMENT = re.compile(
    r"急不急|紧急(?!联|电话|出口)|急吗|加不加急|着急|优先级|严重(?:程度|性|吗|不)|重要(?:程度|性|吗|不)|风险(?:等级|级别)|"
    r"\b(?:urgen(?:t|cy)|priority(?! (?:boarding|mail|shipping|seat))|severity|how (?:severe|serious|important)|"
    r"risk level)\b"
)


def asks_twice(field: FieldSpec) -> bool:
    """Whether the field's question, or its label where the bot has to ask by that, wants two answers."""
    text = _NOT_ASKING.sub("", _ASIDE.sub("", fold(field.question or f"your {field.label}?")))
    for option in field.options if field.type in LISTED else ():
        if re.search(r"和|与|及|、|&|\band\b|\?", option.value):
            text = text.replace(fold(option.value), "x")
    if field.type is FieldType.DATETIME:  # its day and its hour are one answer
        text = re.sub(r"(哪一?天|几月几[号日]|几号|周几|星期几|日期)[的,、和与及? ]*(几点|什么时间|时间)", "何时", text)
        text = re.sub(r"\b(day|date),? (?:and|&) (?:at )?(?:what )?time", "time", text)
    text = re.sub(r"(?:哪一?年)?几月几[号日]|几点几分|几[点号]到几[点号]|几室几厅|几年级?几班", "何时", text)

    asked, after_open = 0, False
    for sentence in map(str.strip, re.findall(r"[^?。!]+\??", text)):
        count = _questions_in(sentence, field)
        # "Which size? Small or large?" and "Tea? Or coffee?" offer answers to the question before.
        offers = re.search(r"还是|或|\bor\b", sentence) or any(fold(each.value) in sentence for each in field.options)
        goes_on = re.match(r"还是|或|or\b", sentence) or (after_open and offers and not _opens(sentence))
        asked += count - 1 if asked and count and goes_on else count
        after_open = _opens(sentence) or bool(goes_on)
    return asked > 1


def _opens(sentence: str) -> bool:
    return bool(_ZH_OPEN.search(sentence) or re.match(rf"\W*(?:and )?{_WH}", sentence))


def _questions_in(sentence: str, field: FieldSpec) -> int:
    count = 0
    for clause in re.split("[,;]", sentence):
        opened, closed = len(_ZH_OPEN.findall(clause)), bool(_ZH_CLOSED.search(clause))
        if closed:  # 有什么忌口吗 is one question, and 请问能告诉我吗 only leads up to one
            count += not (_ZH_POLITE.search(clause) and _ZH_OPEN.search(sentence.replace(clause, "")))
        else:
            count += opened or ("还是" in clause and not count)
    if _opens(sentence) or sentence.endswith("?") or re.search(r"\b(?:tell|let) (?:me|us)\b", sentence):
        count = max(count, 1) + len(_EN_SECOND.findall(sentence)) + bool(_EN_RUN_ON.match(sentence))
    if field.type not in LISTED and _names_two_things(sentence):
        return max(count, 2)
    return count


def _names_two_things(sentence: str) -> bool:
    for pair in _ZH_PAIR.finditer(sentence):
        if re.search(f"(?:{_ZH_THINGS})$", pair[1]) and re.match(f".{{0,4}}(?:{_ZH_THINGS})", pair[2]):
            return True
    return any(
        all(re.search(rf"\b(?:{_EN_THINGS})\b", side) for side in pair.groups()) for pair in _EN_PAIR.finditer(sentence)
    )


def _on_field(form: FormSpec, field: FieldSpec) -> Iterator[tuple[str, str, dict[str, str]]]:
    if field.derive:
        source, mapped = form.by_key[field.derive.source], dict(field.derive.pairs)
        values = {FieldType.BOOLEAN: [YES, NO], FieldType.CHOICE: [option.value for option in source.options]}
        if left := [value for value in values.get(source.type, []) if value not in mapped]:
            message = _("“%(label)s” stays empty when “%(source)s” is %(values)s. Add that to its mapping.")
            yield "incomplete_mapping", message, {"source": source.label, "values": ", ".join(left)}
        return
    if asks_twice(field):
        message = _("“%(label)s” asks two things at once, and people answer only one. Split it into two fields.")
        yield "two_questions", message, {}
    for phrase, owners in _shared_phrases(field).items():
        message = _("In “%(label)s”, “%(phrase)s” could mean any of these: %(options)s. Keep it on one option.")
        yield "shared_synonym", message, {"phrase": phrase, "options": ", ".join(owners)}
    if field.type not in (FieldType.PHONE, FieldType.EMAIL) and _JUDGEMENT.search(
        fold(f"{field.label}|{field.question}")
    ):
        message = _(
            "“%(label)s” asks people to rate their own case, and nearly all will rate it high. "
            "Ask for a fact, such as who is affected, and derive this field from it."
        )
        yield "should_be_derived", message, {}
    if field.type is FieldType.TEXT and field_from_name(field.label, form.language)["type"] in _CHECKED:
        message = _("“%(label)s” is a text field, so any answer is taken. With a fitting type, answers are checked.")
        yield "loose_type", message, {}
    joined = [each.value for each in field.options if field.type in LISTED and _is_a_list(each.value, field)]
    if joined:
        message = _("In “%(label)s”, “%(option)s” is one option. If you mean several, give each a line of its own.")
        yield "joined_options", message, {"option": joined[0]}
    elif field.type is FieldType.CHOICE and len(field.options) == 1:
        yield "one_option", _("“%(label)s” has only one option. Add more, or make it a yes/no field."), {}
    names = {fold(name) for other in form.fields if other is not field for name in (other.label, *other.aliases)}
    for alias in field.aliases:
        if fold(alias) in names:
            message = _("“%(label)s” shares the name “%(alias)s” with another field. Keep it on one of them.")
            yield "shared_alias", message, {"alias": alias}


_CHECKED = (FieldType.PHONE, FieldType.EMAIL, FieldType.DATE, FieldType.MONEY, FieldType.INTEGER)


def _is_a_list(value: str, field: FieldSpec) -> bool:
    """Whether an option reads like several. Where all are built alike ("Yes, please", "No, thanks"), none does."""
    parted = re.compile(r"\D[,、;|]\s*\S")
    each = [bool(parted.search(_ASIDE.sub("", fold(option.value)))) for option in field.options]
    return bool(parted.search(_ASIDE.sub("", fold(value)))) and (len(each) == 1 or not all(each))


def _shared_phrases(field: FieldSpec) -> dict[str, list[str]]:
    owners: dict[str, list[str]] = {}
    for option in field.options:
        for phrase in dict.fromkeys(map(fold, (option.value, *option.synonyms))):
            owners.setdefault(phrase, []).append(option.value)
    return {phrase: values for phrase, values in owners.items() if len(values) > 1}


def _on_form(form: FormSpec) -> Iterator[tuple[str, str]]:
    required = sum(field.required and not field.derive and not field.ask_if for field in form.fields)
    if required > MOST_REQUIRED:
        message = _(
            "Everyone must answer %(count)d questions, and more than %(most)d try people's patience. "
            "Make some optional, conditional or derived."
        )
        yield "too_many_required", message % {"count": required, "most": MOST_REQUIRED}
    if not form.handoff:
        message = _(
            "No rule leads to a person, so staff step in only when the user asks for them or is stuck. "
            "Add a handoff rule for cases that the bot should not settle."
        )
        yield "no_way_to_a_person", message
    if form.action.type == "webhook" and not form.action.secret:
        yield "no_secret", _("The webhook has no secret, so its receiver cannot tell who is calling. Set one.")
    if form.wecom and not (form.wecom.secret and form.wecom.token and form.wecom.aes_key):
        yield "no_secret", _("WeCom is not connected until its Secret, Token and EncodingAESKey are all set.")
