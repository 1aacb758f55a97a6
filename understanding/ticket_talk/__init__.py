"""What users say about tickets that they already have: how is it going, cancel that one, change the first."""

from understanding.ticket_talk.references import Reference, best_fits, telling_words
from understanding.ticket_talk.requests import (
    Request,
    answer_to_cancel,
    asks_for_another,
    choice_in,
    request_in,
    vacancy_in,
)

__all__ = [
    "Reference",
    "Request",
    "answer_to_cancel",
    "asks_for_another",
    "best_fits",
    "choice_in",
    "request_in",
    "telling_words",
    "vacancy_in",
]
