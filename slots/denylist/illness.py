"""Finds illness, the speaker's own or anyone's: by name, by the way such names are built, and by cue."""

from collections.abc import Iterator

from slots.denylist.matching import Finding, after_links, back_over, clause_end, follows, rule

_NAMED = "@illnesses"
_BUILT = r"@illness_endings | (?<![a-z])[a-z]{3,24}+(?:(?<=itis)|(?<=emia)|(?<=osis)|(?<=ectomy)|(?<=opathy))"
_AFTER_HAVING = r"(?:(?!@next_thought|[的了个吗没])[一-鿿a-z0-9]){1,8}?(?:病|症|炎|癌|瘤)(?![假毒例房人床状])"


def around(text: str, start: int, end: int) -> Finding:
    """The illness named from `start` to `end`, with the words that say who has it, since when and how badly."""
    tail = rule(r"(?:\ ?@illness_tails | (?:\ and\ |,\ |[和、]) @ailments){1,4}+").match(text, end)
    lead = back_over(text, start, "owners", "having", "illness_leads", "body_parts", "diagnosis_cues")
    return Finding(lead, start, tail.end() if tail else end, named=end)


def find(text: str) -> Iterator[Finding]:
    for start, end in _names(text):
        if not rule(r"\ ?的?@illness_topics").match(text, end):
            yield around(text, start, end)
    end = 0
    while cue := rule("@diagnosis_cues").search(text, end):
        at = after_links(text, cue.end())
        end = clause_end(text, at)
        if name := rule(f"{_NAMED}|{_AFTER_HAVING}(?<!重症)").search(text, at, min(end, at + 24)):
            end = name.end()
            yield around(text, cue.start(), end)._replace(detail=name.start())
        elif end > at and not _of_a_thing(text, cue.start()) and not rule("@things").search(text, at, end):
            yield Finding(around(text, cue.start(), end).start, at, end, loose=True, cue=cue.start())


def _names(text: str) -> Iterator[tuple[int, int]]:
    for found in rule(_NAMED).finditer(text):
        yield found.span()
    for found in rule(_BUILT).finditer(text):
        start = back_over(text, found.start(), "body_parts")
        if start < found.start() or len(found[0]) > 7 or rule("[a-z]+(?:itis|emia)").fullmatch(found[0]):
            yield start, found.end()
    for found in rule("@ailments").finditer(text):
        # These words have other senses, so a person must have them.
        lead = around(text, *found.span()).start
        person = rule("@owners").search(text, lead, found.start())
        if person and not rule(r"\ ?@ailment_idioms").match(text, found.end()):
            yield found.span()
    for found in rule(rf"(?:得了|得过|患了?|有|犯了)({_AFTER_HAVING})").finditer(text):
        if not _of_a_thing(text, found.start()):
            yield found.span(1)
    for found in rule(r"@english_endings").finditer(text):
        had = rule(r"(?:@having|@diagnosis_cues)\ ((?:(?!@next_thought)[a-z0-9'-]{1,20}+\ ){0,3})\Z")
        if name := had.search(text, max(0, found.start() - 60), found.start()):
            yield name.start(1), found.end()


def _of_a_thing(text: str, at: int) -> bool:
    return follows(text, back_over(text, at, "illness_leads", "having"), "things")
