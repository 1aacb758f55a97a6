"""Questions: which of the form's FAQs answers one, if any does."""

import re
from dataclasses import dataclass
from functools import lru_cache
from itertools import pairwise

from slots.text import fold
from understanding.changes import Question
from understanding.offline.lexicon import HAN, WORDS, ideas, terms, weight
from understanding.offline.message import Clause, Message, Mood
from understanding.offline.stance import alone
from understanding.offline.vocabulary import Holds, Vocabulary

_RUNS = re.compile(f"[{HAN}]+|[^{HAN}]+")
_VAGUE = frozenset({"=how", "=who", "=when", "=where", "=duration", "=price"})  # ideas that need a subject


@dataclass(frozen=True)
class _Gist:
    """What a question is about: its ideas, its words, and for Chinese also its single characters."""

    ideas: frozenset[str]
    words: frozenset[str]
    units: frozenset[str]


def _gist(text: str) -> _Gist:
    found = set()
    for name, phrases in ideas().items():
        if phrases.within(text):
            found.add(f"={name}")
            if f"={name}" in _VAGUE:  # 年费 keeps its 费, which tells it from other prices
                text = WORDS.wh.without(text) if name == "price" and "费" in text else phrases.without(text)
    plain = WORDS.question_filler.without(text).replace("款", "钱")
    words: set[str] = set()
    for run in _RUNS.findall(plain):
        words |= {one + two for one, two in pairwise(run)} if re.match(f"[{HAN}]", run) else set(terms(run))
    return _Gist(frozenset(found), frozenset(words), frozenset(terms(plain)))


@lru_cache(maxsize=256)
def _faqs(vocabulary: Vocabulary) -> list[tuple[int, _Gist, frozenset[str]]]:
    """Each wording of each FAQ, with every term of the FAQ's questions and answer."""
    return [
        (
            number,
            _gist(fold(question)),
            frozenset(terms(fold(" ".join([*faq.questions, faq.answer])).replace("款", "钱"))),
        )
        for number, faq in enumerate(vocabulary.form.faqs)
        for question in faq.questions
    ]


@lru_cache(maxsize=256)
def _subjects(vocabulary: Vocabulary) -> frozenset[str]:
    return frozenset().union(*(known.units for _, known, _ in _faqs(vocabulary)))


def _likeness(asked: _Gist, known: _Gist, related: frozenset[str], task: frozenset[str]) -> float:
    """From 0 to about 1: how much of the FAQ's question was asked, less what was asked that the FAQ never mentions."""
    wanted = {unit: 0.25 if unit in task else 1.0 for unit in known.units}
    shared = {char for word in asked.words & known.words for char in (word, *word)} & known.units
    shared |= known.units if known.units <= asked.units else set()
    got = sum(value * (1 if unit in shared else 0.7 if unit in asked.units else 0) for unit, value in wanted.items())
    ideas_weight = {idea: 0.75 if idea == "=how" else 1.5 if idea in _VAGUE else 3 for idea in known.ideas}
    got += sum(value for idea, value in ideas_weight.items() if idea in asked.ideas)
    recall = got / (sum(wanted.values()) + sum(ideas_weight.values()) or 1)
    common, foreign = asked.ideas & known.ideas, asked.units - related - task
    hinted = min(2, len((asked.units & related) - task - known.units))
    spare = 1 + bool(hinted or (asked.units & known.units) - task) + ("=duration" in common)
    # "How long does it take?" names no subject, and so can only be about the task.
    implied = 0.55 + recall / 4 + 0.05 * hinted if common - {"=how"} and weight(list(foreign)) <= spare else 0
    if common - _VAGUE or shared - task:
        return max(recall + 0.1, implied)
    if asked.ideas - {"=how"} and not common:
        return 0
    return implied or recall * (1 - len(foreign) / (len(asked.units) + 1)) + 0.1 * hinted * bool(got)


def best_faq(vocabulary: Vocabulary, text: str) -> tuple[int | None, float]:
    if not vocabulary.form.faqs:
        return None, 0
    text = text[:200]
    asked = _gist(text)
    # An FAQ about the task holds for each of its options.
    options = {term for start, end, _ in vocabulary.options.spot(text) for term in terms(text[start:end])}
    task = vocabulary.task | (options - _subjects(vocabulary))
    scores = [(_likeness(asked, known, related, task), -n) for n, known, related in _faqs(vocabulary)]
    score, number = max(scores, default=(0, 0))
    return -number, score


def read_faqs(message: Message, *, sure: bool = False) -> None:
    """Answers the clauses that ask an FAQ, or only those that surely do. A statement has to be very close to one."""
    describing = any(each.holds is Holds.ACCOUNT for each in message.pending)
    for clause in message.open_clauses():
        if sure and (clause.mood is not Mood.INQUIRES or WORDS.ask_progress.within(clause.text)):
            continue
        faq, score = best_faq(message.vocabulary, clause.text)
        score -= 0.2 * sure
        if score >= _needed(message, clause) and not (describing and clause.mood is Mood.STATES):
            message.changes.append(Question(faq, words=message.words(clause)))
            message.spend(clause)


def _needed(message: Message, clause: Clause) -> float:
    if clause.mood is Mood.INQUIRES:
        return 0.5
    mentions = [each for each in message.mentions_in(clause) if not each.weak]
    if clause.mood is Mood.STATES:
        return 2 if mentions else 0.9
    return 0.9 if mentions and alone(message, mentions[0]) else 0.55


def read_other_questions(message: Message, *, starts: bool) -> None:
    """A real question that gave no value and asked no FAQ gets an honest answer."""
    for clause in message.open_clauses():
        if clause.mood is Mood.STATES or clause in message.answering:
            continue
        empty = not message.leftover(clause)
        if clause.mood is not Mood.INQUIRES and (starts or message.answering) and message.leftover(clause) <= 4:
            continue
        if not (empty and (starts or message.changes)) and not message.has(Question):
            if (
                clause.mood is Mood.REQUESTS
                and not WORDS.asks.within(clause.text.removesuffix("" if clause.marked else "呢"))
                and not WORDS.requests.within(clause.text)
            ):
                continue  # a statement with a question mark, which may be a hesitant answer
            message.changes.append(Question(None, words=message.words(clause)))
            message.guessed = True
        message.spend(clause)
