"""Which clauses are questions, and which of those an FAQ answers."""

from understanding.changes import Question
from understanding.matching import match_faq
from understanding.offline.lexicon import WORDS
from understanding.offline.message import Clause, Message, Mood
from understanding.offline.stance import alone
from understanding.offline.vocabulary import Holds


def read_faqs(message: Message, *, sure: bool = False) -> None:
    """Answers the clauses that ask an FAQ, or only those that surely do. A statement has to be very close to one."""
    describing = any(each.holds is Holds.ACCOUNT for each in message.pending)
    for clause in message.open_clauses():
        if sure and (clause.mood is not Mood.INQUIRES or WORDS.ask_progress.within(clause.text)):
            continue
        match = match_faq(message.vocabulary.form, clause.text)
        enough = match.sure or (match.best is not None and not sure and _asks(message, clause))
        if enough and not (clause.mood is Mood.STATES and (describing or _gives(message, clause))):
            message.changes.append(Question(match.best, words=message.words(clause)))
            message.spend(clause)


def _gives(message: Message, clause: Clause) -> bool:
    return any(not each.weak for each in message.mentions_in(clause))


def _asks(message: Message, clause: Clause) -> bool:
    if clause.mood in (Mood.INQUIRES, Mood.STATES):
        return clause.mood is Mood.INQUIRES
    mentions = [each for each in message.mentions_in(clause) if not each.weak]
    return not (mentions and alone(message, mentions[0]))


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
