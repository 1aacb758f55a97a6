"""Words that move a user from one form to another: going back to one, and asking for one in so many words."""

import re
from collections.abc import Sequence
from pathlib import Path

from slots.spec import FormSpec
from slots.text import fold
from slots.words import WordFiles
from understanding import ticket_talk
from understanding.matching.features import terms

_WORDS = WordFiles(Path(__file__).with_name("words"))
_CLAUSE_END = re.compile(r"[,，.。;；!！\n]")
_LONGEST = 100  # of a clause that only names a form


def _names(form: FormSpec) -> list[str]:
    return [name for name in map(fold, (form.title, *form.triggers)) if name]


def names(form: FormSpec, text: str) -> bool:
    """Whether the message holds the form's title or one of its triggers."""
    said = fold(text)
    return any(name in said for name in _names(form))


def goes_back_to(form: FormSpec, text: str) -> str | None:
    """What follows 回到报修 or "back to the booking". None if the message does not go back to this form."""
    first, *rest = _CLAUSE_END.split(text, maxsplit=1)
    if len(first) > _LONGEST:
        return None
    found = _WORDS.rule(r"{back} (?P<name>.{2,}?) (?:\s?{tail})*").fullmatch(fold(first).strip())
    if found is None:
        return None
    part = re.compile(rf"(?<![a-z]){re.escape(found['name'])}(?![a-z])")
    return "".join(rest).strip() if any(map(part.search, _names(form))) else None


def announces(form: FormSpec, text: str) -> bool:
    """Whether the message opens with a wish that leads straight into the form's name, as an answer would not."""
    said = fold(text[:_LONGEST])
    wish = _WORDS.rule(r"(?:{aside},?\s?)? {wish} (?P<errand>{errand})?").match(said)
    if wish is None:
        return False
    starts = tuple(name.split()[0] if name.isascii() else name[0] for name in _names(form))
    places = (wish.end(), wish.end() - len(wish["errand"] or ""))  # the name may itself begin with 申请
    return any(said.startswith(starts, place) for place in places)


def hints_at(forms: Sequence[FormSpec], text: str) -> list[FormSpec]:
    """The forms with the most of their own words in the message: 假 in 我的假批了吗. Empty if no form has any."""
    said = set(terms(ticket_talk.telling_words(fold(text))))
    own = [{term for name in _names(form) for term in terms(ticket_talk.telling_words(name))} for form in forms]
    scores = [len(said & each) for each in own]
    return [form for form, score in zip(forms, scores, strict=True) if score and score == max(scores)]


def only_asks_for_help(text: str) -> bool:
    """Whether the message says that the user has a question, and not what it is about."""
    return not re.search(r"\w", _WORDS.pattern("help").sub("", fold(text[:_LONGEST])))
