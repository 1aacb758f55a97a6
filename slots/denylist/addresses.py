"""Finds home addresses. A place counts when its structure is a dwelling's, or when a cue says someone lives there."""

from collections.abc import Iterator

from slots.denylist.matching import Finding, after_links, back_over, follows, rule

_NUMBER = r"(?:[a-z]?\d{1,5}+[a-z]?|[一二三四五六七八九十百零]{1,5}+|(?<![a-z])[a-h])"
_NAME = "(?:(?!{not_in_places}|{nearby})[一-鿿])"
_ESTATE = "(?:{estates}|{estate_endings})"
_ROAD = "(?:{roads}|{road_endings})"
_ROOM = r"""(?:[a-z]?\d{1,4}+(?:[-#]\d{1,4}+){1,3}+|[a-z]?\d{3,4}+|\d{1,2}[a-h](?![a-z])
    |[一二三四五六七八九]{1,2}[零〇][一二三四五六七八九])(?!\d|{measures})[室房]?"""
# The numbered end of a Chinese address: 86号7栋2单元1103, or 花园3-2-501.
_NUMBERED = rf"""
    (?<![\d月]) (?:\d{{1,4}}-)? {_NUMBER} \ ? {{address_units}}
    (?: [\ ,-]? (?:[东西南北甲乙丙附]|{_NAME}{{0,6}}?{_ESTATE})? {_NUMBER} \ ? {{address_units}} ){{0,7}}+
    (?: [\ -]? {_ROOM} )?
  | (?<=[区园苑村寓城府湾庭里舍路街]) \ ? (?!\d{{1,5}}\ ?[号弄栋幢]) {_ROOM}
"""
# The place names before the numbers, read backwards up to a character that no place name has, or to 我家 or 现居.
_NAMES_BACKWARDS = r"""(?: (?!家[我他她]|居[现定]|{not_in_places})[一-鿿·] | (?<=区小)\d{1,4}+
  | [\ ,](?=[省市区县镇乡村路街道园苑]) )*+"""
_ON_STREET = rf"{_ROAD}\ ?[甲乙丙]?(?:\d{{1,4}}-)?{_NUMBER}\ ?[号弄]"
_IN_ESTATE = rf"{_ESTATE}[东西南北]?区?\ ?(?:{_NUMBER}\ ?[号栋幢座单期区室组]|\d{{1,4}}[-\#]|\d{{3}})"
_TO_A_DOOR = r"单元 | [栋幢楼座号层].{0,2}\d{3} | \d[室户] | \d-\d{1,4}-\d | [组队社]\d{1,4}号 | 村.{1,3}组"
_FLAT = r"(?:{flats}\.?\ ?\#?|\#\ ?)(?:\d{1,5}[a-z]?|[a-z]\d{0,4})(?![a-z0-9])"
_POSTCODE = r"(?:\d{5}(?:-\d{4})?|[a-z]{1,2}\d[a-z\d]?\ ?\d[a-z]{2}|[a-z]\d[a-z]\ ?\d[a-z]\d)(?![a-z0-9])"
_WORD = r"(?!{not_in_names})(?:[a-z][a-z'.-]{0,20}+|\d{1,3}(?:st|nd|rd|th))"
_STREET = rf"""(?<![a-z0-9:$])
    (?P<flat> {_FLAT} / | {_FLAT} (?:,|\ at)?\ (?:(?:{_WORD},?\ ){{1,3}})? )?
    \d{{1,6}}+[a-z]?(?:[/-]\d{{1,4}})? (?!\ {{measures}}) ,?\  (?:{_WORD}\ ){{1,4}} {{streets}}
  | p\.?\ ?o\.?\ box\ \d{{1,6}}+
"""
_TOWN = rf"""
    (?:\ (?:[ns][ew]|north|south|east|west)(?![a-z]))? (?P<flat> \.?,?\ {_FLAT} )?
    (?: (?P<posted> \.?(?:,?\ (?:{_WORD}|in|me|or)){{0,5}}? ,?\ {_POSTCODE} )
      | (?: (?:\.?,|\ in)\ {_WORD}(?:\ {_WORD})?(?<!\.) (?=[,.;!\n]|$|\ and\ ) ){{1,2}} )?
"""


def find(text: str) -> Iterator[Finding]:
    yield from _chinese(text)
    yield from _english(text)
    yield from _named_after_cue(text)


def is_asked_in(texts: list[str]) -> bool:
    """Whether a field's folded label, aliases and question ask for a home address. A bare "Address" does."""
    elsewhere = rule(r"(?:{public_places}|{other_addresses})(?:'s|的)?\ ?(?:详细|具体|street\ )?(?:地址|address)")
    if any(rule("{address_asked}").search(elsewhere.sub(" ", text)) for text in texts):
        return True
    bare = any(rule(r"\W*+(?:地址|address)\W*+").fullmatch(text) for text in texts)
    return bare and not rule("{public_places}|{other_addresses}").search(" ".join(texts))


def _with_cue(text: str, at: int) -> tuple[int, bool] | None:
    """Where the cue before `at` starts, and whether it speaks of a home rather than of any address."""
    for _ in range(4):
        for cues in ("home_cues", "address_cues"):
            if (start := back_over(text, at, cues, once=True)) < at:
                if cues == "address_cues" and follows(text, start, "public_places", "other_addresses"):
                    return None
                return back_over(text, start, "owners", "possessive", "address_leads"), cues == "home_cues"
        if (link := back_over(text, at, "links", once=True)) == at:
            break
        at = link
    return None


def _speaks_of_home(text: str, start: int, end: int) -> bool:
    """Whether a home is mentioned close by, though not as a cue: "from my house, …", …是我家."""
    return bool(rule("{home_words}").search(text, max(0, start - 24), end + 18))


def _chinese(text: str) -> Iterator[Finding]:
    floor = 0
    for numbered in rule(_NUMBERED).finditer(text):
        before = text[max(floor, numbered.start() - 48) : numbered.start()][::-1]
        names = rule(_NAMES_BACKWARDS).match(before)
        start = numbered.start() - (names.end() if names else 0)
        floor = end = numbered.end()
        place = text[start:end]
        if len(place) < 5:
            continue
        cue = _with_cue(text, start)
        if cue and cue[1]:
            exact = rule(rf"{_TO_A_DOOR} | {_IN_ESTATE} | [一-鿿]{{2}}\ ?{_NUMBER}\ ?[号弄栋幢](?!线)")
            if exact.search(text, start, end + 1) and not _is_lodging(text, start, end):
                yield Finding(cue[0], start, end)
        elif _is_dwelling(place, cued=bool(cue) or _speaks_of_home(text, start, end)) and not _is_public(
            text, start, end
        ):
            start += 0 if cue else _first_name(place)
            yield Finding(cue[0] if cue else start, start, end)


def _is_dwelling(place: str, cued: bool) -> bool:
    on_street, in_estate = rule(_ON_STREET).search(place), rule(_IN_ESTATE).search(place)
    return bool(
        (rule(rf"{{roads}}{_NAME}{{2,8}}{_NUMBER}[栋幢]\ ?{_ROOM}").search(place))
        or ((on_street or in_estate) and (cued or rule(_TO_A_DOOR).search(place)))
        or (on_street and rule("[省市县].{1,12}[区县镇乡]").search(place))
        or rule(r"{estates}.{1,8}(?:[栋幢]|号楼) | (?:[栋幢]|号楼).{1,3}单元 | 单元\ ?\d{3,4}室").search(place)
    )


def _is_lodging(text: str, start: int, end: int) -> bool:
    return bool(rule("{lodgings}").search(text, start, end) or rule("的[一-鿿]{0,4}?{lodgings}").match(text, end))


def _is_public(text: str, start: int, end: int) -> bool:
    """Whether a shop, an office or the like is named just before, in or after the place. Only homes have a 单元."""
    return "单元" not in text[start:end] and bool(
        follows(text, start, "public_places")
        or follows(text, back_over(text, start, "address_cues", "links"), "public_places")
        or rule("{public_places}").search(text, max(start, end - 14), end)
        or rule(rf"\ ?(?:的|那家|这家)?{_NAME}{{0,6}}?{{public_places}}|[线口]").match(text, end)
    )


def _first_name(place: str) -> int:
    """Where the address begins in a run of characters that may open with something else."""
    first = rule(rf"""{{regions}} | [一-鿿]{{2}} (?:[省市县区]|\d{{0,4}}{_ESTATE}) | [一-鿿]{{1,3}}? {{roads}}
        | {_NUMBER} {{address_units}}""").search(place)
    return (rule("{regions}").search(place, 0, first.end() + 2) or first).start() if first else 0


def _english(text: str) -> Iterator[Finding]:
    for street in rule(_STREET).finditer(text):
        town = rule(_TOWN).match(text, street.end())
        start, cue = street.start(), _with_cue(text, street.start())
        if town is None or rule(r"\ {public_places}").match(text, street.end()):
            continue
        public = rule("{public_places}").search(text, max(0, start - 30), start)
        if cue and (cue[1] or not public):
            yield Finding(cue[0], start, town.end())
        elif (
            street["flat"]
            or town["flat"]
            or (not public and (town["posted"] or _speaks_of_home(text, start, town.end())))
        ):
            yield Finding(start, start, town.end())


def _named_after_cue(text: str) -> Iterator[Finding]:
    """After words such as 家住 or "I live on", a street or an estate is an address even without a number.

    So is any name that ends in a door's number, such as 5-1-1802.
    """
    named = rf"""
        (?!.{{0,24}}{{lodgings}}) {_NAME}{{2}} (?:{_NAME}|\d{{1,4}}+(?!-)){{0,22}}?
        \ ? (?<!\d) [a-z]?\d{{1,2}} - (?:\d{{1,2}}-\d{{3,4}}|\d{{4}}) (?![\d-]|{{measures}}|{{public_places}})
      | (?:(?!{{next_thought}}){_NAME}){{2,24}} (?:{{estates}}|{{roads}})
        (?![一-鿿]{{0,3}}?(?:{{nearby}}|{{public_places}}))
      | (?: (?:{_WORD}\ ){{1,3}} {{streets}} (?!\ {{public_places}}) | {_FLAT} | {_POSTCODE}
          | (?<!\ in\ ) \d{{1,5}}+[a-z]? (?!\ ?{{measures}}) ,? (?:\ {_WORD}){{1,4}} (?<!\.) ) {_TOWN}
    """
    for cue in rule("{home_cues}").finditer(text):
        at = after_links(text, cue.end())
        if not rule(_STREET).match(text, at) and (place := rule(named).match(text, at)):
            yield Finding(
                back_over(text, cue.start(), "owners", "possessive", "address_leads"), at, place.end(), cue=cue.start()
            )
