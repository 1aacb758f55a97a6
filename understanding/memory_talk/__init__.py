"""What users say about memory: show it, switch it, forget, state a habit, or vary what was offered."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from slots.spec import FieldType, FormSpec
from slots.text import fold
from slots.words import WordFiles

_WORDS = WordFiles(Path(__file__).with_name("words.toml"))
_LONGEST = 120  # a longer message is about the task
_CLAUSE = re.compile(r"[^,.;!?。、\n]+")
# Every request holds one of these, so most messages are passed over at the cost of one search.
_HINT = re.compile(
    "[记忘删清抹]|偏好|习惯|remember|forget|memor|preference|habit|delete|erase|remove|wipe|clear| me\\b"
)


@dataclass(frozen=True)
class Request:
    kind: Literal["recall", "off", "on", "forget", "mute", "forget_habits"]
    field: str | None = None  # of `forget` and `mute`; `forget` without one is everything


def _whole(name: str, text: str) -> re.Match[str] | None:
    return next(filter(None, (pattern.fullmatch(text) for pattern in _WORDS.patterns(name))), None)


def _less(name: str, text: str) -> str:
    for pattern in _WORDS.patterns(name):
        text = pattern.sub("", text)
    return text.strip()


def _clauses(folded: str) -> Iterator[str]:
    return (_less("courtesy", clause.strip()) for clause in _CLAUSE.findall(folded))


def request_in(form: FormSpec, text: str) -> Request | None:
    """The request, if the message is that and nothing else. 硬盘坏了，把我的资料都清空了 tells of a fault."""
    folded = fold(text) if len(text) <= _LONGEST else ""
    if not _HINT.search(folded):
        return None
    said = [clause.strip() for clause in _CLAUSE.findall(folded)]
    requests = {_request(form, clause) for clause in said if clause and not _whole("aside", clause)}
    return requests.pop() if len(requests) == 1 else None


def _reports(clause: str) -> bool:
    """Whether the clause tells or asks what has happened, and does not ask for it: 清空了, 忘了我的型号."""
    return bool(_WORDS.pattern("happened").search(clause) and not _WORDS.pattern("asking").search(clause))


def _request(form: FormSpec, said: str) -> Request | None:
    clause = _less("courtesy", said)
    for plain in (Request("recall"), Request("off"), Request("on")):
        if _whole(plain.kind, clause):
            return plain
    for verb in ("mute",) if _reports(said) else ("forget", "erase", "mute"):
        if found := _whole(verb, clause):
            thing = found["thing"].strip()
            if _whole("everything", thing):
                return Request("off" if verb == "mute" else "forget")
            if _whole("habits", thing):
                return Request("forget_habits")
            key = _field_named(form, _less("mine", thing))
            if key and verb == "mute":
                return Request("mute", key)
            # Without "my", 忘了型号 and "forget the projector" are about the ticket in hand.
            if key and verb == "forget" and thing.startswith(("我", "my ")):
                return Request("forget", key)
    return None


def _field_named(form: FormSpec, name: str) -> str | None:
    names = {field.key: [fold(each) for each in (field.label, *field.aliases)] for field in form.fields}
    exact = [key for key, known in names.items() if name in known]
    near = [
        key for key, known in names.items() if len(name) > 1 and any(name in each or each in name for each in known)
    ]
    return exact[0] if exact else near[0] if len(near) == 1 else None


def agrees(text: str) -> bool:
    """A yes that repeats the verb of the question: 确认忘掉, "update it"."""
    return len(text) <= _LONGEST and bool(_whole("agrees", "".join(_clauses(fold(text)))))


def without_habit_cue(text: str) -> str | None:
    """The message less its "from now on", or None if it states no habit."""
    folded = fold(text) if len(text) <= _LONGEST else ""
    cue = next(filter(None, (pattern.search(folded) for pattern in _WORDS.patterns("habit"))), None)
    if cue is None or any(pattern.search(folded) for pattern in _WORDS.patterns("not_a_habit")):
        return None
    return (text[: cue.start()] + text[cue.end() :]).strip()


def with_options_named(form: FormSpec, offer: Mapping[str, str], text: str) -> str:
    """The message with 难一点 or "harder" replaced by the one other option on offer that has that quality."""
    folded = fold(text) if len(text) <= _LONGEST else ""
    others = [
        (option.value, [fold(name) for name in (option.value, *option.synonyms)])
        for key, value in offer.items()
        if key in form.by_key and form.by_key[key].type is FieldType.CHOICE
        for option in form.by_key[key].options
        if option.value != value
    ]
    for pattern in _WORDS.patterns("comparative"):
        for start in range(len(folded)):
            found = pattern.match(folded, start)
            if found is None or folded[:start].rstrip().endswith(("不", "别", "不要", "not", "no")):
                continue
            meant = [value for value, names in others if any(_has_quality(name, found["quality"]) for name in names)]
            if len(meant) == 1:
                return text[:start] + meant[0] + text[found.end() :]
    return text


def _has_quality(name: str, quality: str) -> bool:
    if not quality.isascii():
        return quality in name
    return any(word in (quality, f"{quality}e", f"{quality}y", quality[:-1]) for word in name.split())
