"""Finds illness, the speaker's own or anyone's: by name, by the way such names are built, and by cue."""

from collections.abc import Iterator

from slots.denylist import illness_names
from slots.denylist.matching import Finding, after_links, back_over, clause_end, follows, rule

_LETTER = "(?:(?!{next_thought}|[的了个吗没有得是在人不])[一-鿿a-z0-9])"
_ANY_NAME = rf"{_LETTER}{{1,8}}? [病症炎癌瘤] (?![假毒例房人床状结热]|(?<=重症))"
_NAME_AFTER_CUE = f"{{illnesses}} | {_ANY_NAME}"
_LEADS = ("owners", "possessive", "having", "illness_leads", "body_parts", "diagnosis_cues")
_FEVER = r"(?:3[7-9]|4[0-2]) (?:\.\d)? (?!\d) (?:\ ?(?:度[多\d]?|°c?|℃))?"


def around(text: str, start: int, end: int) -> Finding:
    """The illness named from `start` to `end`, with the words that say who has it, since when and how badly."""
    tail = rule(
        rf"(?:\ ?{{illness_tails}} | (?<=[烧热])到?{_FEVER} | (?:\ and\ |,\ |[和、]) {{ailments}}){{1,4}}+"
    ).match(text, end)
    return Finding(_lead(text, start), start, tail.end() if tail else end, named=end)


def _lead(text: str, start: int) -> int:
    return back_over(text, start, *_LEADS)


def is_asked_in(texts: list[str]) -> bool:
    """Machines are diagnosed too, so a bare 诊断 counts only in a field that names no machine."""
    bare = any(map(rule("{diagnosis_asked}").search, texts)) and not any(map(rule("{faulty_things}").search, texts))
    return bare or any(map(rule("{illness_asked}").search, texts))


def find(text: str) -> Iterator[Finding]:
    things, topic = rule("{things}").search(text), rule(r"\ ?的?{illness_topics}")
    known = {*_named(text), *_built(text)}
    for start, end in {*illness_names.find(text, known), *known, *_had(text)}:
        finding = around(text, start, end)
        subject = topic.match(text, end) or back_over(text, start, "topic_leads", once=True) < start
        if not subject and not (things and _of_a_thing(text, finding)):
            yield finding
    end = 0
    while cue := rule("{diagnosis_cues}").search(text, end):
        at = after_links(text, cue.end())
        end = clause_end(text, at)
        if name := rule(_NAME_AFTER_CUE).search(text, at, min(end, at + 24)):
            end = name.end()
            yield around(text, cue.start(), end)._replace(detail=name.start())
        elif end > at and not (things and things.re.search(text, at, end)):
            finding = Finding(_lead(text, cue.start()), at, end, loose=True, cue=cue.start())
            if not (things and _of_a_thing(text, finding)):
                yield finding


def _named(text: str) -> Iterator[tuple[int, int]]:
    # What stands between 得了 and a listed name belongs to the name: 得了带状疱疹.
    for pattern in ("((?:{illnesses})++)", rf"(?:得了|我有|患了?) ({_LETTER}{{1,4}} {{illnesses}})"):
        yield from (found.span(1) for found in rule(pattern).finditer(text))
    ailments = rf"""
        (?: {{ailments}} | 头 {{degrees}}{{1,2}} [疼痛晕] | (?:烧到|体温)\ ?{_FEVER}
          | (?: (?<=have\ ) | (?<=has\ ) | (?<=got\ ) | (?<=caught\ ) )
            an?\ (?:[a-z]{{3,12}}\ ){{1,2}} {{described_ailments}} )
        (?!{{worried_about}}) (?: (?<![a-z]) | (?=\ ?(?:[^a-z\ ]|$|{{next_thought}}|{{after_ailments}})) )
    """
    cared_for = bool(rule("{care}").search(text))
    for found in rule(ailments).finditer(text):
        if _of_a_person(text, found.start(), cared_for):
            yield found.span()


def _of_a_person(text: str, at: int, cared_for: bool) -> bool:
    """An ailment's words have other senses, so somebody must have it, or it must open a clause of a sick note."""
    start = back_over(text, at, *_LEADS, "moments")
    if back_over(text, start, "causing", once=True) < start:
        return False
    opens_clause = not text[start - 1 : start].isalnum() and not text[at].isascii()
    return bool(rule("{owners}").search(text, start, at)) or (cared_for and opens_clause)


def _built(text: str) -> Iterator[tuple[int, int]]:
    for found in rule(
        r"{body_parts} (?:部|\ )? {degrees}{0,2} {illness_endings}{1,3}+ | {measured} {degrees}? [高低]"
    ).finditer(text):
        if not rule("{not_body_parts}").match(text, max(0, found.start() - 1)):
            yield found.span()
    part = r"{owners}\ (?:left\ |right\ |lower\ )?(?:{body_parts}|{limbs})"
    for found in rule(rf"{{injuring}}\ {part} | {part}\ (?:really\ |still\ )?{{hurting}}").finditer(text):
        yield found.span()


def _had(text: str) -> Iterator[tuple[int, int]]:
    """Names that no list has, known by their ending and by someone having them."""
    for found in rule(rf"(?:得了|得过|患了?|有|犯了|查出|我(?:妈妈?|爸爸?|爷爷|奶奶)) ({_ANY_NAME})").finditer(text):
        yield found.span(1)
    for found in rule(
        rf"(?:做完?|动)[了过]?个? ({_LETTER}{{0,6}}? 手术) | [吃服]着? ([抗降治]{_LETTER}{{1,5}}?的?药)"
    ).finditer(text):
        yield found.span()
    for found in rule("{english_endings}").finditer(text):
        had = rule(
            r"(?:{having}|{diagnosis_cues})\ ((?:(?!{next_thought}|{after_ailments})[a-z0-9'-]{1,20}+\ ){0,3})\Z"
        )
        if name := had.search(text, max(0, found.start() - 60), found.start()):
            yield name.start(1), found.end()


def _of_a_thing(text: str, finding: Finding) -> bool:
    """Whether a machine is what has it: 风扇有点发烧, "the server has an infection"."""
    said_of = text[finding.start : finding.detail]
    if not said_of or rule("{owners}").search(said_of):
        return False
    return follows(text, finding.start, "things") or follows(text, finding.start + 1, "things")  # 电脑 ends in 脑
