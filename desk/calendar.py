"""Bookings laid out as a day's timeline or a week's table."""

import datetime as dt
from collections.abc import Sequence
from dataclasses import dataclass

from conversations.engine.places import DAY
from conversations.limits import usage
from conversations.limits.usage import Booking
from slots.catalog import LiveForm
from slots.spec import FieldType, FormSpec, Limit

OFFICE_HOURS = (8, 20)  # a day's timeline shows at least these


@dataclass(frozen=True)
class Entry:
    times: str  # empty for a whole day
    title: str
    number: str  # empty for a row of staff's own
    clashes: bool
    minutes: tuple[int, int]  # within its day


@dataclass(frozen=True)
class Calendar:
    heading: str
    rows: list[tuple[str, list[list[Entry]]]]  # each room or the like, with its entries for each day

    @property
    def hours(self) -> range:
        spans = [entry.minutes for _, days in self.rows for day in days for entry in day if entry.times]
        first = min([OFFICE_HOURS[0], *(start // 60 for start, _ in spans)])
        return range(first, max([OFFICE_HOURS[1], *(-(-end // 60) for _, end in spans)]))

    @property
    def timeline(self) -> list[tuple[str, list[tuple[Entry, str, str]]]]:
        """The first day's entries, each with its left edge and its width in percent."""
        first, last = self.hours.start * 60, self.hours.stop * 60

        def placed(entry: Entry) -> tuple[Entry, str, str]:
            start, end = max(entry.minutes[0], first), min(entry.minutes[1], last)
            return entry, f"{(start - first) / (last - first):.2%}", f"{(end - start) / (last - first):.2%}"

        return [(name, list(map(placed, days[0]))) for name, days in self.rows]


def _title(form: FormSpec, limit: Limit, booking: Booking) -> str:
    """The ticket's first words of its own, which mostly say who or what for."""
    if booking.record is None:
        return ""
    values = booking.record.ticket.user_values(form)
    texts = (
        value for key, value in values.items() if form.by_key[key].type is FieldType.TEXT and key not in limit.same
    )
    return next(texts, booking.record.number)[:30]


def _entries(form: FormSpec, limit: Limit, bookings: Sequence[Booking], day: dt.date) -> list[Entry]:
    midnight, entries = day.toordinal() * DAY, []
    of_day = [each for each in bookings if each.start < midnight + DAY and each.end > midnight]
    for each in of_day:
        minutes = max(each.start - midnight, 0), min(each.end - midnight, DAY)
        times = "" if minutes == (0, DAY) else "–".join(f"{at // 60:02}:{at % 60:02}" for at in minutes)
        clashes = any(other is not each and other.start < each.end and each.start < other.end for other in of_day)
        entries.append(
            Entry(times, _title(form, limit, each), each.record.number if each.record else "", clashes, minutes)
        )
    return entries


def calendars(form: LiveForm, days: Sequence[dt.date]) -> list[Calendar]:
    spec, made = form.spec, []
    for limit in (each for each in spec.limits if usage.has_calendar(spec, each)):
        rows = [
            (" ".join(what) or spec.title, [_entries(spec, limit, bookings, day) for day in days])
            for what, bookings in usage.bookings(form, limit, days).items()
        ]
        labels = [spec.by_key[key].label for key in limit.same if spec.by_key[key].type is not FieldType.DATE]
        made.append(Calendar(" · ".join(labels), rows))
    return made
