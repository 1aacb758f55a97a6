"""Finds ID numbers by shape or by cue. Never by checksum: a mistyped number is just as private."""

from collections.abc import Iterator

from slots.denylist.matching import Finding, after_links, back_over, follows, rule
from slots.denylist.numbers import GAP, GAPS, end_of_groups

_DASH = r"\s{0,2}[‐‑‒–—―−-]\s{0,2}"
_PROVINCE = "(?:1~[1-5]|2~[1-3]|3~[1-7]|4~[1-6]|5~[0-4]|6~[1-5]|7~1|8~[1-3])"
_BIRTHDAY = r"\d~\d~(?:0~[1-9]|1~[0-2])~(?:[0-2]~\d|3~[01])"
_SHAPES = rf"""
    (?<!\d) {_PROVINCE} (?:~\d){{4}} ~ (?:1~9|2~0) ~ {_BIRTHDAY} (?:~\d){{3}} ~ (?:\d(?!\d)|[x×](?![a-z]))  # mainland
  | (?<![a-z0-9]) (?:
        {_PROVINCE} \d{{4}} ~ [3-9]\d (?:0[1-9]|1[0-2]) (?:[0-2]\d|3[01]) ~ \d{{3}} (?![a-z0-9])  # before 1999
      | {_PROVINCE} \d{{4}} ~ \*{{8}} ~ \d{{3}} [\dx]                                  # with the birthday starred
      | [a-z]{{1,2}} \ ? \d{{6}} \ ?\([\da]\) | [157] \d{{6}} \(\d\) )                    # Hong Kong, Macau
  | (?<![a-z0-9-]) (?<!\d{GAP}) (?!000|666|9) \d{{3}} (?P<gap>{GAP}{{1,5}}+) \d\d (?P=gap) \d{{4}}   # United States
    (?![a-z0-9]|(?P=gap)\d{{1,4}}(?!\d|\ ?{{measures}})|\ ?{{measures}})
  | (?<![a-z0-9-]) (?!000|666|9) \d{{3}} {_DASH} \d\d {_DASH} \d{{4}} (?![a-z0-9]|-\d)
""".replace("~", GAPS)
_AFTER_CUE = r"""
    [a-z]{0,3} [\d*]{15,24}+ (?:[\ -]?[x×](?![a-z]))?
  | (?:[a-z]{1,3}[\ -]?)? \d[\d*]{1,14}+ (?:[\ -](?!1[3-9]\d{9})[\d*]{2,12}+(?!{measures}|[:/])){0,8}+ (?!{measures})
    (?:[a-z]{1,2}\d{1,9}+){0,3}+ (?:[\ -]?[x×](?![a-z]) | [a-z](?![a-z]) | \ ?\([\da]\)
      | (?<=\d\d\ \d\d)\ [a-d](?![a-z]))?
  | [零〇一幺二三四五六七八九]{6,18}+x?
"""


def is_asked_in(texts: list[str]) -> bool:
    """Whether a field asks for the number, or for the document itself and nothing else: 护照, but not 护照有效期."""
    others = rule(r"(?:{other_numbers}|{other_ids})的?\ ?id")
    document = rule(r"(?:\W|{asking_for}|{id_leads})*+ (?:{id_cues} (?:\W|{asking_for}|{id_leads})*+)++")
    texts = [others.sub(" other ", text) for text in texts]
    return any(rule("{id_number_asked}").search(text) or document.fullmatch(text) for text in texts)


def find(text: str) -> Iterator[Finding]:
    shaped = {found.start(): found.end() for found in rule(_SHAPES).finditer(text)}
    for cue in rule("{id_cues}").finditer(text):
        at = after_links(text, cue.end())
        at = after_links(text, at + 1) if text.startswith(",", at) else at
        number = rule(_AFTER_CUE).match(text, at)
        end = shaped.get(at) or (end_of_groups(text, number.end()) if number else at)
        if end - at < 4 or (cue[0].startswith("id") and follows(text, cue.start(), "other_numbers", "other_ids")):
            continue
        if at in shaped or not rule(r"(?:19|20)\d\d-\d\d?-\d\d?|1[3-9]\d{9}").fullmatch(text, at, end):  # date, phone
            yield Finding(back_over(text, cue.start(), "owners", "possessive", "id_leads"), at, end, cue=cue.start())
    yield from _later_in_sentence(text)
    for start, end in shaped.items():
        if not follows(text, start, "other_numbers"):
            named = rule(r"\ ?(?:这?是|is\ ){owners}{0,3}\ ?{id_cues}(?:号码?|\ number)?").match(text, end)
            yield Finding(start, start, named.end() if named else end)


def _later_in_sentence(text: str) -> Iterator[Finding]:
    """A long number with no label of its own, soon after a cue: 身份证我报一下…, "my passport, if you need it, is…"."""
    for number in rule(
        r"(?<![a-z0-9.$¥-]) (?!1[3-9]\d{9}(?!\d)) [a-z]{0,2} \d{6,19}+ x? (?![a-z0-9]|\ ?{measures})"
    ).finditer(text):
        cue = rule(r"{id_cues} (?P<gap> [^。.!?\n█]{1,30}+ ) \Z").search(
            text, max(0, number.start() - 50), number.start()
        )
        if not cue or rule("{other_numbers}|{other_ids}|{other_labels}").search(
            text, max(0, cue.start() - 10), cue.end()
        ):
            continue
        # A number of an ID card's length needs no more than the cue. A shorter one must be given as "is …".
        if len(number[0]) >= 14 or back_over(text, number.start(), "links") < number.start():
            yield Finding(number.start(), *number.span(), cue=cue.start())
