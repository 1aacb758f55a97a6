"""Putting right a write that landed in the wrong place.

Google writes by position and has no compare-and-swap, so a sort or an inserted row or column between our read and our
write sends cells to somebody else's row. The read before the write still has what they held.
"""

from collections import Counter

from sheets.cells import Cell, spell
from sheets.grid import Plan
from sheets.layout import Line, cell_at, find_headings
from sheets.row import REVISION, TICKET


def repair(before: list[Line], plan: Plan, after: list[Line]) -> Plan:
    """The plan that undoes the damage. It is empty if there was none."""
    found, top = find_headings(after)
    end = max((index + 1 for index, line in enumerate(after) if any(line)), default=0)
    undo = Plan(top, {}, range(end, end), range(0))
    if found:
        tables = _Tables(before, plan, after, top)
        undo.cells = tables.overwritten()
        lost = tables.wrongly_deleted()
        undo.added = range(end, end + len(lost))
        undo.cells |= dict(zip(undo.added, lost, strict=True))
    return undo


class _Tables:
    def __init__(self, before: list[Line], plan: Plan, after: list[Line], top: int) -> None:
        self.before, self.plan, self.after, self.top = before, plan, after, top
        self.ours = {column.key: place for place, column in plan.places.items()}
        headings = dict(enumerate(before[plan.top])) | plan.cells.get(plan.top, {})
        was: dict[Cell, int] = {heading: place for place, heading in reversed(headings.items()) if heading}
        shifted = any(was.get(heading, place) != place for place, heading in enumerate(after[top]))
        shifted &= any(cell_at(after[top], place) != headings.get(place) for place in plan.places)
        # For each column now, where it was.
        self.origin = {
            place: was.get(cell_at(after[top], place)) if shifted else place
            for place in range(max(map(len, [*after, *before])))
        }
        self.number_at = next((now for now, old in self.origin.items() if old == self.ours[TICKET]), None)

    def _number_before(self, line: Line) -> str:
        return spell(cell_at(line, self.ours[TICKET]))

    def overwritten(self) -> dict[int, dict[int, Cell]]:
        mark_at, cells = self.ours[REVISION], {}
        landed = {cell_at(line, mark_at): index for index, line in enumerate(self.after)}
        for meant, written in self.plan.cells.items():
            index = landed.get(written[mark_at]) if mark_at in written else None
            if index is None or meant == self.plan.top:
                continue
            line, is_new = self.after[index], meant in self.plan.added
            in_place = all(self.origin.get(place) == place for place in written)
            if in_place and (is_new or self._was(line, self.before[meant], set(written))):
                continue
            old = [] if is_new else self._former(line, set(written))
            cells[index] = {place: cell_at(old, self.origin.get(place)) for place in written}
        return cells

    def _former(self, line: Line, spoiled: set[int]) -> Line:
        return next((old for old in self.before if self._was(line, old, spoiled)), [])

    def _was(self, line: Line, old: Line, spoiled: set[int]) -> bool:
        """A row is known by its ticket number or, if it has none or we just wrote one, by its other cells."""
        if self.number_at not in spoiled:
            number = spell(cell_at(line, self.number_at))
            if number or self._number_before(old):
                return number == self._number_before(old)
        rest = ((now, then) for now, then in self.origin.items() if now not in spoiled and then is not None)
        return all(spell(cell_at(line, now)) == spell(cell_at(old, then)) for now, then in rest)

    def wrongly_deleted(self) -> list[dict[int, Cell]]:
        if not self.plan.removed:
            return []
        meant = {self._number_before(self.before[index]) for index in self.plan.removed}
        left = Counter(spell(cell_at(line, self.number_at)) or repr(line) for line in self.after)
        if not any(left[number] for number in meant):
            return []
        lost = []
        for line in filter(any, self.before[self.plan.top + 1 :]):
            name = self._number_before(line) or repr(line)
            left[name] -= 1
            if left[name] < 0 and name not in meant:
                lost.append({now: cell_at(line, old) for now, old in self.origin.items() if old is not None})
        return lost
