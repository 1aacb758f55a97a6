"""What a message asks about a ticket. It goes by the shape of a whole clause, so a word inside a story is none."""

import re
from dataclasses import dataclass, field, replace
from typing import Literal

from slots.spec import FormSpec
from slots.text import fold
from understanding.ticket_talk.references import WORDS, Reference, number_in, reference_in, with_task_marked

_LONGEST = 120  # a longer message is about the task
_LONGEST_CHOICE = 30
_CLAUSE = re.compile(r"(?:[^,.;!?。、~\n]|(?<=\d)\.(?=\d))+")
Kind = Literal["progress", "cancel", "change", "call_off", "never_mind", "restart"]


@dataclass(frozen=True)
class Request:
    kind: Kind
    which: Reference = field(default_factory=Reference)
    alone: bool = True  # the message holds nothing else
    sure: bool = True  # else the words could as well be a remark, or the answer to a question
    in_hand: bool = False  # a plain 取消这个工单
    rest: str = ""  # of a change: the message less the words that point to the ticket


@dataclass(frozen=True)
class _Clause:
    """A clause less its polite words, and where that stands in the message."""

    start: int
    text: str

    def matches(self, name: str) -> re.Match[str] | None:
        return next(filter(None, (pattern.fullmatch(self.text) for pattern in WORDS.patterns(name))), None)


def _clauses(marked: str) -> list[_Clause]:
    clauses = []
    for found in _CLAUSE.finditer(marked):
        core = WORDS.rule(r"\ *(?:{courtesy}\ *)*(.+?)(?:\ *{ending})*\ *").fullmatch(found[0])
        if core and core[1].strip():
            clauses.append(_Clause(found.start() + core.start(1), core[1]))
    said = [clause for clause in clauses if not WORDS.pattern("filler").fullmatch(clause.text)]
    return said or clauses[-1:]


def request_in(form: FormSpec, text: str) -> Request | None:
    if len(text) > _LONGEST:
        return None
    marked = with_task_marked(form, text)
    clauses = _clauses(marked)
    if not clauses:
        return None
    plain: tuple[Kind, ...] = ("call_off", "restart")
    for kind in plain:
        if all(clause.matches(kind) for clause in clauses):
            return Request(kind)
    for read in (_cancel, _progress):
        for clause in reversed(clauses):
            if request := read(marked, clause):
                return replace(request, alone=len(clauses) == 1)
    if all(clause.matches("never_mind") for clause in clauses):
        return Request("never_mind")
    if request := _change(text, marked):
        return replace(request, alone=len(clauses) == 1)
    numbered = number_in(marked)
    return Request("progress", numbered, alone=False, sure=numbered.span == (0, len(marked))) if numbered else None


def _cancel(marked: str, clause: _Clause) -> Request | None:
    found = clause.matches("cancel")
    if found is None or WORDS.pattern("not_a_cancel").search(marked):
        return None
    group = found.lastgroup or ""
    start, end = (clause.start + edge for edge in found.span(group))
    words = marked[start:end].strip()
    if WORDS.pattern("an_edit").search(words):
        return None
    if WORDS.pattern("in_hand").fullmatch(words):
        return Request("cancel", in_hand=True, sure=bool(WORDS.pattern("cancel_verb").search(clause.text)))
    bare = words in ("", "it", "that", "它")
    which = reference_in(marked, 0, clause.start) if bare else reference_in(marked, start, end)
    if bare and WORDS.rule(r"(?:{courtesy}|{filler}|\W)*").fullmatch(which.words) and not which.number:
        which = Reference()
    if WORDS.pattern("undo_verb").search(clause.text) and not (which.named or (which.pointed and not bare)):
        return None
    if bare or not (which.explicit or which.named):
        return Request("cancel", which, sure=group == "which") if bare else None
    return Request("cancel", which, sure=group == "which" or bool(which.number))


def _progress(marked: str, clause: _Clause) -> Request | None:
    which = reference_in(marked, 0, clause.start + len(clause.text))
    unpointed = marked[clause.start : max(clause.start, which.span[0])] + marked[max(clause.start, which.span[1]) :]
    if clause.matches("progress") or WORDS.pattern("only_standing").fullmatch(unpointed.strip(" ?.!。")):
        return Request("progress", which)
    return Request("progress", which, sure=bool(which.number)) if clause.matches("maybe_progress") else None


def _change(text: str, marked: str) -> Request | None:
    verb = WORDS.pattern("change_verb").search(marked)
    if verb is None:
        return None
    if WORDS.rule(r"(?:{courtesy}|{filler}|\W)*").fullmatch(marked, 0, verb.start()):  # the verb comes first
        target = re.compile(r" to |[为成到]|$").search(marked, verb.end())
        which = reference_in(marked, verb.end(), target.start() if target else len(marked))
    else:
        which = reference_in(marked, 0, verb.start())
    start, end = which.span
    return Request("change", which, rest=" ".join(f"{text[:start]} {text[end:].lstrip('的')}".split()))


def choice_in(form: FormSpec, text: str) -> Reference | None:
    """The answer to "which one?"."""
    marked = with_task_marked(form, text).strip(" .。!")
    if len(marked) > _LONGEST_CHOICE or WORDS.pattern("wants").match(marked):
        return None
    if re.fullmatch(r"[1-9]", marked):
        return Reference(position=int(marked) - 1)
    return reference_in(marked, 0, len(marked))


def answer_to_cancel(form: FormSpec, text: str) -> bool | None:
    """A yes or a no that repeats the question's verb (确认取消, "keep it"), or None for anything else."""
    clauses = _clauses(with_task_marked(form, text)) if len(text) <= _LONGEST else []
    whole = _Clause(0, " ".join(clause.text for clause in clauses))
    return True if whole.matches("agrees") else False if whole.matches("keeps") else None


def vacancy_in(text: str, *, stock: bool = False) -> str | None:
    """Of a question about what is free or in `stock`, the words that say what and when. None for any other message."""
    folded, more = fold(text), ["in_stock"] * stock
    asks = len(text) <= _LONGEST and WORDS.pattern("vacancy", *more).search(folded)
    if not asks or WORDS.pattern("books").search(folded):
        return None
    subject = WORDS.pattern("in_stock").sub(" ", folded) if stock else folded
    return " ".join(WORDS.pattern("vacancy_words").sub(" ", subject).split())


def asks_for_another(form: FormSpec, text: str) -> bool:
    return bool(WORDS.pattern("another").search(with_task_marked(form, text)))
