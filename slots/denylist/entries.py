"""The denylist's entries, and the two things done with them: cutting text and checking a form's fields."""

import re
from bisect import bisect_right
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache

from slots.denylist import addresses, id_numbers, illness, numbers
from slots.denylist.matching import WORDS, Finding, after_links, back_over, clause_end, rule
from slots.spec import TEMPORAL, WITH_OPTIONS, FieldSpec, FieldType, FormSpec, Language
from slots.text import CUT, fold
from slots.words import any_of

_RULES = {"id_number": id_numbers, "address": addresses, "illness": illness}
# These cannot hold a number or an address, whatever they are called: 是否带了身份证, 身份证有效期.
_NO_ROOM = {FieldType.BOOLEAN, FieldType.EMAIL, *WITH_OPTIONS, *TEMPORAL}
_PASSES = 4
_CODE = r"[$¥£€]?[a-z]{0,4}\d(?:[a-z0-9]|[./-](?=\d)|,(?=\d{3}(?!\d))){0,40}+[万千百亿多元块岁]{0,3}"

Finder = Callable[[str], Iterable[tuple[int, int]]]  # gives the spans of details in folded text


@dataclass(frozen=True)
class Entry:
    """One kind of detail that is never kept. A built-in kind has its own rules besides what is listed here."""

    kind: str
    names: tuple[str, str]  # Chinese, English
    words: tuple[str, ...] = ()  # cut wherever they stand
    cues: tuple[str, ...] = ()  # cut, with the detail that follows them
    shapes: tuple[str, ...] = ()  # examples of a number: any digit stands for a digit, any letter for a letter
    exceptions: tuple[str, ...] = ()  # phrases inside which nothing is cut
    active: bool = True  # a kind that is switched off stays known, since forms may still name it
    finder: Finder | None = None  # finds more details than the rules do, such as by their meaning

    def find(self, text: str) -> Iterator[Finding]:
        """The details in folded text."""
        findings = list(self._candidates(text))
        harmless = _Spans(self._exceptions, text) if findings else None
        return (each for each in findings if harmless and not harmless.excuse(each))

    def is_asked_by(self, field: FieldSpec) -> bool:
        if self.kind in ("id_number", "address") and field.type in _NO_ROOM:
            return False
        texts = [self._exceptions.sub(CUT, fold(text)) for text in (field.label, *field.aliases, field.question)]
        return any(map(self._asked.search, texts)) or (self.kind in _RULES and _RULES[self.kind].is_asked_in(texts))

    def _candidates(self, text: str) -> Iterator[Finding]:
        if self.kind in _RULES:
            yield from _RULES[self.kind].find(text)
        spans = [found.span() for found in self._words.finditer(text)] if self.words else []
        spans += numbers.shaped(text, self._shapes) if self.shapes else ()
        for start, end in [*spans, *(self.finder(text) if self.finder else ())]:
            yield illness.around(text, start, end) if self.kind == "illness" else Finding(start, start, end)
        ends = dict(sorted(spans))
        for cue in self._cues.finditer(text) if self.cues else ():
            at = after_links(text, cue.end())
            code = rule(_CODE).match(text, at)
            known = max(ends.get(at, 0), code.end() if code else 0)
            end = numbers.end_of_groups(text, known or clause_end(text, at))
            if end > at:
                yield Finding(
                    back_over(text, cue.start(), "owners", "possessive"), at, end, loose=not known, cue=cue.start()
                )

    @cached_property
    def _words(self) -> re.Pattern[str]:
        return re.compile(any_of(self.words))

    @cached_property
    def _shapes(self) -> list[re.Pattern[str]]:
        return numbers.patterns_like(self.shapes)

    @cached_property
    def _cues(self) -> re.Pattern[str]:
        return re.compile(any_of(self.cues))

    @cached_property
    def _exceptions(self) -> re.Pattern[str]:
        built_in = WORDS.items(f"{self.kind}_exceptions") if self.kind in _RULES else []
        return re.compile(any_of([*self.exceptions, *built_in]))

    @cached_property
    def _asked(self) -> re.Pattern[str]:
        return re.compile(any_of([*(() if self.kind in _RULES else self.names), *self.words, *self.cues]))


class _Spans:
    """Where some phrases stand in a text."""

    def __init__(self, phrases: re.Pattern[str], text: str) -> None:
        self._spans = [found.span() for found in phrases.finditer(text)]
        self._ends = [end for _, end in self._spans]

    def within(self, start: int, end: int) -> Iterator[tuple[int, int]]:
        """The phrases that overlap this stretch."""
        for index in range(bisect_right(self._ends, start), len(self._spans)):
            if self._spans[index][0] >= end:
                return
            yield self._spans[index]

    def excuse(self, finding: Finding) -> bool:
        """Whether a phrase holds the whole detail, ends it (什么毛病), or holds the cue that led to it."""
        start, detail, end = finding.start, finding.detail, finding.named or finding.end
        return any(
            (left <= detail and end <= right)
            or right == end
            or (finding.cue is not None and left <= finding.cue < right)
            for left, right in self.within(start, end)
        )


@lru_cache(maxsize=256)
def _options(form: FormSpec) -> re.Pattern[str]:
    options = [option for field in form.fields for option in field.options]
    # No denied detail fits in a phrase of more than 200 characters, and a pattern nests once a character.
    return re.compile(any_of(word for each in options for word in (each.value, *each.synonyms) if len(word) <= 200))


def _sparing(options: _Spans, finding: Finding) -> Finding | None:
    """The finding less the form's own options: they are answers, whatever they look like."""
    start, detail, end = finding.start, finding.detail, finding.end
    named = finding.named or end
    for left, right in options.within(start, end):
        if left <= detail and named <= right:
            return None
        if left < start < right <= detail:
            start = right
        elif left >= named or (finding.loose and left >= detail and right - left > 1):
            end = min(end, left)
    return finding._replace(start=start, end=end) if end > detail else None


def _cut(text: str, findings: Iterable[Finding]) -> str:
    pieces: list[str] = []
    done = 0
    for finding in sorted(findings, key=lambda each: each.start):
        between = text[done : finding.start]
        if between or not pieces:
            pieces += [between, CUT]
        done = max(done, finding.end)
    return "".join([*pieces, text[done:]])


@dataclass(frozen=True)
class Redacted:
    text: str
    kinds: tuple[str, ...]  # what was cut, in the denylist's order


@dataclass(frozen=True)
class Denylist:
    entries: tuple[Entry, ...]

    def redact(self, text: str, form: FormSpec | None = None) -> Redacted:
        """Replaces each denied detail and its cue words by `CUT`, and changes nothing else.

        The form's allowed kinds and its own options stay. Redacting the result again changes nothing.
        """
        allowed = {allowance.kind for allowance in form.allow} if form else set()
        denied = [entry for entry in self.entries if entry.active and entry.kind not in allowed]
        kinds: set[str] = set()
        # A cut can uncover a detail that was glued to it, so look again until nothing is found.
        for _ in range(_PASSES):
            folded = fold(text)
            found = [(entry.kind, finding) for entry in denied for finding in entry.find(folded)]
            if found and form:
                options = _Spans(_options(form), folded)
                found = [(kind, spared) for kind, finding in found if (spared := _sparing(options, finding))]
            if not found:
                break
            kinds.update(kind for kind, _ in found)
            text = _cut(text, (finding for _, finding in found))
        else:
            text = CUT  # no message that a person writes is layered this deep
        return Redacted(text, tuple(entry.kind for entry in denied if entry.kind in kinds))

    def with_finder(self, kind: str, finder: Finder) -> "Denylist":
        """This list, also cutting what `finder` finds. The kind's exceptions and the form's options still stay."""
        return Denylist(tuple(replace(each, finder=finder) if each.kind == kind else each for each in self.entries))

    def asked_by(self, field: FieldSpec) -> tuple[str, ...]:
        """The denied kinds that this field's label, aliases or question ask for."""
        return tuple(entry.kind for entry in self.entries if entry.active and entry.is_asked_by(field))

    def name(self, kind: str, language: Language) -> str:
        """What to call a kind. One whose entry has been deleted is called by its key."""
        names = next((entry.names for entry in self.entries if entry.kind == kind), (kind, kind))
        return names[language == "en"] or names[language != "en"]


BUILT_IN = Denylist(
    (
        Entry("id_number", ("身份证号", "ID number")),
        Entry("address", ("家庭住址", "home address")),
        Entry("illness", ("病情", "illness")),
    )
)
