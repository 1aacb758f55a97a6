"""Phone numbers and e-mail addresses."""

import re
from collections.abc import Iterator

from slots.values.amounts import MEASURE
from slots.values.found import END, HAN, MOST_TRIES, Found
from slots.values.numerals import AS_DIGITS, HAN_DIGITS

_ADDRESS = re.compile(
    r"(?<![\w.%+'-])(\w[\w.%+'-]{0,63}+) ?@{1,2}+ ?((?:[\w.-]|。(?=com|cn|net|org)){0,190}+)", re.ASCII
)
_DOMAIN = re.compile(r"(?:[a-z\d][a-z\d-]{0,62}\.){1,8}[a-z]{2,24}")
_SEPARATOR = r"[ .\-–]"
_DIGITS = re.compile(
    rf"(?<![a-z\d.+])(?<![a-z]-)\(?\+?\(?\d(?:(?:{_SEPARATOR}|\) ?|\)-| ?\()?\d){{6,17}}{END}", re.ASCII
)
_SPOKEN = re.compile(rf"[{HAN_DIGITS}](?: ?[{HAN_DIGITS}]){{6,}}")
_GROUP_END = re.compile(r"\d(?!\d)")
_MOBILE = re.compile(r"(?:\+?(?:00)?86)?(1[3-9]\d{9})")
_NEARLY_MOBILE = re.compile(r"(?:\+86)?1[3-9]\d{7,10}|\+\d{7,17}")
_LANDLINE = re.compile(r"(?:\+860?|0)(10|2\d|[3-9]\d\d)([2-9]\d{6,7}|1\d{7})")
_SERVICE = re.compile(r"[48]00\d{7}")
_AMERICAN = re.compile(r"(?:1[ .-])?(?:\([2-9]\d\d\) ?|[2-9]\d\d[ .-])\d{3}[ .-]\d{4}")
_COUNTED = re.compile(rf" ?(?!号){MEASURE}")
_HAN = re.compile(f"[{HAN}]")
_NOT_DIALLED = re.compile(r"[^\d+]")
_DATED = re.compile(r"(?:\d\d?|\d{4})[.-]\d\d?[.-]\d\d?(?:\d\d)?(?: |$)|\d+\.\d+$|\d\d?(?: \d\d?)+$")


def find_emails(text: str) -> Iterator[Found]:
    if "@" not in text:
        return
    for match in _ADDRESS.finditer(text):
        local, domain = match[1], match[2].rstrip(".-").replace("。", ".")
        end = match.start(2) + len(domain)
        if _DOMAIN.fullmatch(domain) and ".." not in local and "@@" not in match[0]:
            yield Found(match.start(), end, "email", f"{local}@{domain}")
        elif (
            " " not in match[0] and not (domain[:1].isdigit() and len(domain) < 3) and not domain.endswith(("am", "pm"))
        ):
            yield Found(match.start(), end, "email", "", valid=False)


def find_phones(text: str) -> Iterator[Found]:
    digits, position = _SPOKEN.sub(lambda run: run[0].translate(AS_DIGITS), text), 0
    in_chinese = bool(_HAN.search(text))
    for _ in range(MOST_TRIES):
        if not (run := _DIGITS.search(digits, position)):
            break
        start = run.start() + (run[0][0] == "(" and ")" not in run[0])
        # A count may follow after a space, so each group of digits may be the last.
        ends = [group.end() for group in _GROUP_END.finditer(digits, start, run.end())]
        numbers = ((end, phone_number(digits[start:end], foreign=not in_chinese)) for end in reversed(ends))
        end, number = next(((end, number) for end, number in numbers if number), (run.end(), None))
        if number and not (number[0] != "1" and _COUNTED.match(text, end)):
            yield Found(start, end, "phone", number)
        elif _NEARLY_MOBILE.fullmatch(_NOT_DIALLED.sub("", run[0])) and not _DATED.match(run[0]):
            if not _COUNTED.match(text, end):
                yield Found(start, end, "phone", "", valid=False)
        else:
            end = ends[0]
        position = end


def phone_number(written: str, *, foreign: bool) -> str | None:
    """The canonical form of a whole phone number. `foreign` also takes other countries' numbers without a prefix."""
    dialled = _NOT_DIALLED.sub("", written)
    if not 8 <= len(dialled) <= 18:
        return None
    if _DATED.match(written):
        return None
    if mobile := _MOBILE.fullmatch(dialled):
        return mobile[1]
    if foreign and dialled[0] == "0" and _valid(dialled, "GB"):
        return dialled
    if landline := _LANDLINE.fullmatch(dialled):
        return f"0{landline[1]}-{landline[2]}"
    if dialled.startswith(("+", "00")):
        return _valid("+" + dialled.removeprefix("+").removeprefix("00"), None)
    if _SERVICE.fullmatch(dialled) or _AMERICAN.fullmatch(written):
        return dialled
    if foreign and written.isdigit() and _valid(dialled, "US"):
        return dialled
    return None


def _valid(dialled: str, region: str | None) -> str | None:
    """The international form of a number. With its country's prefix, the right length is evidence enough."""
    import phonenumbers  # its tables take a tenth of a second to load, and mainland numbers never need them

    try:
        number = phonenumbers.parse(dialled, region)
    except phonenumbers.NumberParseException:
        return None
    if region is None and number.country_code != 86:
        fits = phonenumbers.is_possible_number_with_reason(number) == phonenumbers.ValidationResult.IS_POSSIBLE
    else:
        fits = phonenumbers.is_valid_number(number)
    return phonenumbers.format_number(number, phonenumbers.PhoneNumberFormat.E164) if fits else None
