"""Which FAQ, option or form a message means, by the words that it shares with them. When unsure, it offers."""

from slots.spec import FormSpec
from understanding.changes import Context, Reading
from understanding.matching.faqs import match_faq, with_faqs
from understanding.matching.likeness import Match
from understanding.matching.options import with_options
from understanding.matching.tasks import NEAR, PLAIN, asking_strength, asks_for, route

__all__ = ["NEAR", "PLAIN", "Match", "asking_strength", "asks_for", "match_faq", "route", "with_matches"]


def with_matches(form: FormSpec, text: str, context: Context, reading: Reading) -> Reading:
    """A reader's last step: what it could make nothing of is compared with the pending options, then with the FAQs."""
    return with_faqs(form, text, context, with_options(form, text, context, reading))
