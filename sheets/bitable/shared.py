"""What all processes know about one Bitable table. It holds ids and headings, and never a cell.

Each process keeps its own copy of the cells. Whoever learns of a change, from an event or by writing, notes it here
under the next stamp, and a copy catches up by reading what was noted after its own stamp.
"""

from collections.abc import Iterable
from contextlib import AbstractContextManager
from dataclasses import dataclass, field
from typing import Protocol, TypedDict

MOST_TOUCHED = 600
UNFILLED = 0  # no field has this type


class Claim(TypedDict):
    """A field that is one of our columns."""

    names: list[str]  # the headings that we have given it, the newest first
    type: int | None  # under which its cells were written; None if staff's edits to them are not read anyway


@dataclass
class Shared:
    stamp: int = 0
    news: int = 0  # counts the reasons to read that came from outside
    settled: int = -1  # the stamp up to which somebody has read
    digest: str = ""  # of what they found
    touched: dict[str, int] = field(default_factory=dict)  # by record: when it last changed
    due: int = 0  # while above `settled`, the next reader reads everything
    floor: int = 0  # a copy from before this stamp cannot catch up, and reads everything
    witnesses: list[str] = field(default_factory=list)  # some records, to ask after if an answer comes back empty
    claims: dict[str, Claim] = field(default_factory=dict)  # by field id, or by name until the id is known
    zone: str = ""  # of its dates. It never changes, or every date would look edited.
    subscribed: bool = False
    making: str = ""  # the name of the table that is being made in place of this one

    @property
    def version(self) -> str:
        """A read that fails does not move it, or whoever watches it would try again at once."""
        return self.digest if self.settled == self.stamp else f"news-{self.news}"

    def note(self, records: Iterable[str]) -> None:
        self.stamp, self.news = self.stamp + 1, self.news + 1
        self.touch(records, self.stamp)

    def doubt(self) -> None:
        """Anything may have changed."""
        self.news += 1
        self.begin()

    def begin(self) -> int:
        """Gives the stamp of a whole read or a write. If that never ends, the next reader reads everything."""
        self.stamp += 1
        self.due = self.stamp
        return self.stamp

    def touch(self, records: Iterable[str], stamp: int) -> None:
        self.touched |= {record: max(stamp, self.touched.get(record, 0)) for record in records}
        if len(self.touched) > MOST_TOUCHED:
            self.floor = max(self.floor, sorted(self.touched.values())[-MOST_TOUCHED // 2])
            self.touched = {record: at for record, at in self.touched.items() if at > self.floor}


class Store(Protocol):
    """Where a table's `Shared` is kept."""

    def load(self) -> Shared: ...

    def changing(self) -> AbstractContextManager[Shared]:
        """Loads it, and saves it afterwards, with nobody in between. Make no call inside."""

    def read_whole(self, calls: int) -> None:
        """Says that the whole table was read, or tried, so that the slow poll can wait."""

    def replace(self, table: str) -> None:
        """Whatever used this table is to use that one from now on."""
