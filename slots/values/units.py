"""Whether the unit that was said is the one in which a field counts."""

import re

from slots.spec import FieldSpec, FieldType
from slots.text import fold
from slots.values import chinese, english
from slots.values.found import END, HAN, START, Found, any_of

_MEASURES = {name: names[0] for names in map(str.split, chinese.SAME_UNITS) for name in names}
# Each currency with its names. A name that several have, such as $, fits any of them.
_CURRENCIES = {
    "cny": "人民币 元 圆 块 元钱 块钱 毛 角 毛钱 角钱 分钱 ¥ rmb yuan renminbi kuai chinese",
    "usd": "美元 美金 美分 刀 us$ $ dollar buck cent ¢ us u.s. american united",
    "hkd": "港币 港元 香港 hk$ $ dollar buck cent hong",
    "twd": "台币 新台币 nt$ $ dollar taiwan",
    "sgd": "新币 新加坡 s$ $ dollar buck cent singapore",
    "cad": "加元 加拿大 c$ $ dollar buck cent canadian",
    "aud": "澳元 澳大利亚 a$ $ dollar buck cent australian",
    "nzd": "新西兰 $ dollar buck cent new",
    "eur": "欧元 欧分 € euro cent",
    "gbp": "英镑 便士 £ pound quid sterling penny pennie pence british",
    "jpy": "日元 ¥ yen japanese",
    "krw": "韩元 ₩ korean",
    "inr": "卢比 ₹ rupee indian",
    "chf": "法郎 瑞士 franc swiss",
}
_LOCAL = ("元", "圆", "块", "块钱", "元钱")  # also what people in Hong Kong and Taiwan call their own money
_NAMED = re.compile(
    rf"{any_of([*english.CURRENCY_SIGNS, *(name for name in chinese.CURRENCIES if len(name) > 1), '元'])}"
    rf"|{START}{any_of([*english.CURRENCIES, *english.CURRENCY_CODES])}{END}"
)
_OWNER = re.compile(any_of(chinese.CURRENCY_OWNERS))
_HAN = re.compile(f"[{HAN}]")


def measure_of(unit: str) -> str | None:
    """One name for all the names of a measure: 小时 for 钟头, "hours" and "h"."""
    return _MEASURES.get(unit.removeprefix("个").removesuffix("s"))


def fits_unit(field: FieldSpec, amount: Found) -> bool:
    """False where the bare number would mean something else: 2周 in a field of days, 5万美元 in a field of yuan."""
    if amount.unit in english.MONEY_SCALES and not field.unit:
        return False  # 2M
    if amount.kind == "money":
        wanted = _currency_of(field)
        local = {"hkd", "twd"} if amount.unit in _LOCAL else set()
        return not wanted or bool((_currencies(amount.unit) | local) & _currencies(wanted))
    said = measure_of(amount.unit)
    if field.type is FieldType.MONEY:
        return not said and amount.unit not in (*chinese.QUANTITIES, *chinese.COUNTERS, "%")
    return not (said and field.unit) or said == measure_of(fold(field.unit).strip())


def _currency_of(field: FieldSpec) -> str:
    """The currency that the field names. A sum with a Chinese label that names none is in yuan."""
    for wording in (field.unit, field.label) if field.type is FieldType.MONEY else (field.unit,):
        if named := _OWNER.search(fold(wording)) or _NAMED.search(fold(wording)):
            return named[0]
    return "元" if field.type is FieldType.MONEY and _HAN.search(field.label) else ""


def _currencies(name: str) -> set[str]:
    """The currencies that a name may mean. Of "Canadian dollars" and 新加坡元, the first word decides."""
    owner = _OWNER.match(name)
    word = owner[0] if owner else name.split()[0]
    word = word if word == "us" or word == "swiss" else word.removesuffix("s")
    return {code for code, names in _CURRENCIES.items() if word == code or word in names.split()} or {word}
