"""A number of people that is given in parts: "me and 3 others", 两大一小, 除了我还有5个."""

import re
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

from slots.text import fold
from slots.values.amounts import MEASURE
from slots.values.chinese import HEAD_COUNTS
from slots.values.dates_en import NO_NOUN
from slots.values.found import END, MOST_TRIES, START, Found
from slots.values.numerals import SMALL_EN, SMALL_ZH, read_numeral
from slots.words import WordFiles

_WORDS = WordFiles(Path(__file__).with_name("people.toml"))
_COUNT = (
    r"(?<![\d.:/第周期拜十百])(?<!\bat )(?P<count>\d{1,3}(?![\d:/月点]|\.\d)"
    rf"|(?>{SMALL_ZH})(?![百千万月点])|[俩仨]|{START}{SMALL_EN}{END})"
)
_HEADS = "(?: ?[个位名])"
_NOUN = "(?:(?P<kind>{kinds})|{anyone}|{others})"
_UNCOUNTED = "(?<![给帮替为让])(?P<speaker>{speaker})(?![们方']|再)"
_RELATIVE = "(?:{whose} ?)?(?:(?P<two>{two_people})(?:俩|[两二2]个?人)?|{one_person})(?!')"
# Chinese may name the kind before each number or after each: 男生8个女生7个, 8个男生7个女生.
_KIND_AFTER = (
    rf"(?:{{whose}} |另外|其他|我的)?{_COUNT}(?:{_HEADS}? ?(?:(?:other|more|of my|of our) )?{_NOUN}"
    rf"|(?: ?[个位名])(?=$|[^一-鿿]|{{joins}}|[一就吧去来参])"
    rf"|(?! ?{MEASURE}){NO_NOUN}|(?= ?(?:{{joins}}|{{besides_me}})))"
)
_KIND_BEFORE = rf"(?P<kind>{{kinds}})(?:有|来|是|:)? ?{_COUNT}(?: ?(?:个?人|[个位名])|(?! ?{MEASURE})|(?=[男女]))"
_LINK = r"(?P<pause>[ ,、]{0,2})(?:(?P<joined>{joins}) ?)?"
_BESIDES = r"{besides_me}[ ,]{0,2}(?:还有|另有|有|是|there (?:are|will be) )?"
_PEOPLE = "人"


@dataclass(frozen=True)
class _Part:
    start: int
    end: int
    count: int
    who: str  # the kind of people, "me", a relative, or "" for a number that does not say
    numbered: bool = False


def _rule(template: str) -> re.Pattern[str]:
    return _WORDS.rule(f"(?-x:{template})")


def head_count(text: str) -> Found | None:
    """The total, where the message counts people in parts and gives no total of its own."""
    folded = fold(text)
    if _WORDS.pattern("total").search(folded):
        return None
    sums = [_besides_me(folded), *(_chain(folded, counted) for counted in (_KIND_AFTER, _KIND_BEFORE))]
    if found := max(filter(None, sums), key=lambda each: each.end - each.start, default=None):
        return found
    if us := _rule("[我咱]们?([俩仨])(?! ?{joins})").search(folded):
        return Found(*us.span(), "number", str(HEAD_COUNTS[us[1]]), _PEOPLE)
    if (alone := _WORDS.pattern("alone").search(folded)) and not _rule("[ ,]{0,2}{joins}").match(folded, alone.end()):
        return Found(*alone.span(), "number", "1", _PEOPLE)
    return None


def _part(match: re.Match[str]) -> _Part:
    words = match.groupdict()
    if count := words.get("count"):
        numeral = read_numeral(count, 0)
        value = int(numeral.value) if numeral else HEAD_COUNTS[count]
        return _Part(*match.span(), value, words["kind"] or "", numbered=True)
    return _Part(*match.span(), 2 if words.get("two") else 1, "me" if words.get("speaker") else match[0])


def _parts(text: str, counted: str) -> list[_Part]:
    matches = (islice(_rule(each).finditer(text), MOST_TRIES) for each in (counted, _RELATIVE, _UNCOUNTED))
    parts: list[_Part] = []
    for part in sorted((_part(match) for each in matches for match in each), key=lambda each: (each.start, -each.end)):
        if not parts or part.start >= parts[-1].end:
            parts.append(part)
    return parts


def _chain(text: str, counted: str) -> Found | None:
    """The longest run of parts that add up."""
    chains: list[list[_Part]] = []
    for part in _parts(text, counted):
        if chains and _continues(text, chains[-1], part):
            chains[-1].append(part)
        else:
            chains.append([part])
    chain = max([_with_leader(text, chains[0]), *chains[1:]], key=len) if chains else []
    # "3 and 4" counts nobody, and "my wife and son" leaves open whether the speaker comes too.
    if len(chain) < 2 or not any(part.who == "me" or (part.who and part.numbered) for part in chain):
        return None
    return Found(chain[0].start, chain[-1].end, "number", str(sum(part.count for part in chain)), _PEOPLE)


def _continues(text: str, chain: list[_Part], part: _Part) -> bool:
    last = chain[-1]
    link = _rule(_LINK).fullmatch(text, last.end, part.start)
    if link is None or (part.who and part.who in [each.who for each in chain]):
        return False
    if part.who == "me":
        # The "I" of "2 adults and I need a high chair" begins a new sentence. That of "2 friends and I need" does not.
        goes_on = _rule("(?<=i) (?!and )[a-z]|[要想需会]").match(text, part.end)
        companions = not last.numbered or _WORDS.pattern("companions").fullmatch(last.who)
        return bool(link["joined"] and (companions or not goes_on))
    if link["joined"]:
        # A number that does not say what it counts may be a room's: "room 3 and 2 adults".
        counted = (last.who and part.who) or last.who == "me"
        return bool(counted or _WORDS.pattern("adds").fullmatch(link["joined"]))
    return bool(last.who and part.who) and (bool(link["pause"].strip()) or (last.numbered and part.numbered))


def _with_leader(text: str, chain: list[_Part]) -> list[_Part]:
    """Whoever brings the others comes too: 汪海带两个同事."""
    first = chain[0]
    brings = _rule("{brings} ?$").search(text, max(0, first.start - 12), first.start)
    if brings and first.numbered and _WORDS.pattern("companions").fullmatch(first.who):
        return [_Part(brings.start(), first.start, 1, "me"), *chain]
    return chain


def _besides_me(text: str) -> Found | None:
    for template in (_BESIDES + _KIND_AFTER, _KIND_AFTER + "[ ,(]{0,2}{besides_me}"):
        if match := _rule(template).search(text):
            return Found(*match.span(), "number", str(_part(match).count + 1), _PEOPLE)
    return None
