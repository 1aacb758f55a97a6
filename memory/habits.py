"""When a run of answers becomes a habit. Pure."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace


@dataclass(frozen=True)
class Thresholds:
    window: int = 10  # how many of the latest done tickets count
    tentative_tickets: int = 5
    tentative_percent: int = 60
    lasting_tickets: int = 10
    lasting_percent: int = 70
    sitting_minutes: int = 30
    streak: int = 3  # tickets in a row with another value, before the user is asked whether the habit has changed


@dataclass(frozen=True)
class Habit:
    value: str
    lasting: bool
    support: int = 0  # tickets with this value, out of `total`
    total: int = 0
    words: str = ""  # the user's own sentence, if they stated it
    rival: str = ""  # the value of the latest tickets, where that is another
    streak: int = 0
    asked_about: tuple[str, ...] = ()  # rivals that the user was asked about, and so is not asked about again

    def challenger(self, thresholds: Thresholds) -> str | None:
        """The value that the user should now be asked about, once."""
        due = self.lasting and self.streak >= thresholds.streak and self.rival not in self.asked_about
        return self.rival if due else None


def learn(habit: Habit | None, latest: Sequence[str | None], thresholds: Thresholds, *, new: bool) -> Habit | None:
    """The habit after a ticket is done. `latest` has one field's value in each done ticket, the newest first.

    A lasting habit keeps its value whatever the tickets say: only the user changes it. A ticket that is not `new` is
    an amended one, and does not lengthen a streak.
    """
    window = latest[: thresholds.window]
    counts = Counter(value for value in window if value is not None)
    if habit is not None and habit.lasting:
        rival = window[0] if window and window[0] not in (None, habit.value) else ""
        streak = 0 if not rival else habit.streak + new if rival == habit.rival else 1
        return replace(habit, support=counts[habit.value], total=len(window), rival=rival or "", streak=streak)
    for value, support in counts.most_common(1):
        percent = 100 * support / len(window)
        lasting = len(window) >= thresholds.lasting_tickets and percent >= thresholds.lasting_percent
        if lasting or (len(window) >= thresholds.tentative_tickets and percent >= thresholds.tentative_percent):
            return Habit(value, lasting, support, len(window))
    return None
