"""Making a table's fields follow a plan: new ones, new names, new options, and text where a value does not fit."""

import re
from collections.abc import Collection, Iterable
from itertools import count

from sheets.backend import Cause, Trouble, TryAgain
from sheets.bitable.client import Client
from sheets.bitable.mirror import Mirror
from sheets.bitable.shared import UNFILLED, Claim, Store
from sheets.bitable.values import Field, Type, choices_of, field_for, fits
from sheets.grid import Plan
from sheets.row import TICKET, Column, heading_name
from slots.platform.feishu import Json

KEPT_NAMES = 20


def free_name(wanted: str, taken: Collection[str]) -> str:
    """No two fields, and no two tables, may have one name."""
    wanted = " ".join(wanted.split())[:90].strip()
    return next(name for n in count(1) if (name := wanted if n == 1 else f"{wanted} ({n})") not in taken)


def make_table(client: Client, store: Store, title: str, columns: Iterable[Column]) -> str:
    """Gives its id. Its name is noted first, so that a lost answer does not lead to a second table."""
    tables = {name: table for table, name in client.tables().items()}
    with store.changing() as shared:
        shared.making = name = shared.making or free_name(re.sub(r"[/\\?*:\[\]]", " ", title), tables)
    fields: dict[str, Json] = {}
    for column in columns:
        fields[free_name(column.heading, fields)] = field_for(column)
    return tables.get(name) or client.add_table(name, [{"field_name": key, **field} for key, field in fields.items()])


class Shaper:
    def __init__(self, client: Client, store: Store, mirror: Mirror, plan: Plan) -> None:
        self.client, self.store, self.mirror, self.plan = client, store, mirror, plan
        self.fields = dict(enumerate(mirror.shown))  # by place in the sheet
        self.headings = plan.cells.get(plan.top, {})

    def check_types(self) -> None:
        """A field of ours that cannot hold a value is filled afresh as text, by the next write."""
        present = [place for place in self.plan.places if place in self.fields]
        # Such as a column of people, which takes nothing that a ticket may say. So a ledger is refused at the start.
        self._refuse_if_not_ours(place for place in present if self.fields[place].type not in list(Type))
        if misfits := [place for place in present if not self._holds(self.fields[place].type, place)]:
            self._refuse_if_not_ours(misfits)
            self._claim({self.fields[place].id: self._claim_for(place, filled=False) for place in misfits})
            raise TryAgain

    def shape(self) -> None:
        renamed = [place for place in self.headings if place in self.fields and place in self.plan.places]
        self._claim({self.fields[place].id: self._claim_for(place) for place in renamed})
        for place in renamed * 2:  # when two swap their names, the first has to wait for the second
            field = self.fields[place]
            name = free_name(self.plan.places[place].heading, self._names() - {field.name})
            if name != field.name:
                self._change(place, field.changed(field_name=name))
        for place in self.plan.new_columns:
            self._add(place)
        for place in self.plan.places if self.plan.redress else ():
            self._offer(place)

    def finish(self) -> None:
        """Call it once the cells are written."""
        self._claim({self.fields[place].id: self._claim_for(place) for place in self.plan.places})

    def _add(self, place: int) -> None:
        column, mirror = self.plan.places[place], self.mirror
        waiting = (field for field in mirror.fields if mirror.unfilled(field) and field not in self.fields.values())
        names = {heading_name(mirror.heading(field)): field for field in waiting}
        if field := names.get(heading_name(column.heading)):
            self.fields[place] = field
            if not self._holds(field.type, place):
                self._refuse_if_not_ours([place])
                self._claim({field.id: self._claim_for(place, filled=False)})
                self._change(place, field.changed(type=int(Type.TEXT), ui_type=None, property=None))
            return
        name, wanted = free_name(column.heading, self._names()), field_for(column)
        wanted = wanted if self._holds(wanted["type"], place) else {"type": int(Type.TEXT)}
        self._claim({name: {"names": [column.heading], "type": UNFILLED}})
        self.fields[place] = Field.of(self.client.add_field({"field_name": name, **wanted}))
        mirror.fields.append(self.fields[place])

    def _offer(self, place: int) -> None:
        """Options are added and never taken away, since Feishu would empty the cells that hold them."""
        field, column = self.fields[place], self.plan.places[place]
        offered = {option["name"] for option in field.options}
        new = [{"name": choice} for choice in choices_of(column) if choice not in offered]
        if new and field.type in (Type.CHOICE, Type.CHOICES) and not column.theirs:
            self._change(place, field.changed(property={"options": [*field.options, *new]}))

    def _change(self, place: int, request: Json) -> None:
        old = self.fields[place]
        self.fields[place] = new = Field.of(self.client.change_field(old.id, request))
        self.mirror.fields = [new if field.id == old.id else field for field in self.mirror.fields]

    def _holds(self, kind: int, place: int) -> bool:
        rows = (cells for index, cells in self.plan.cells.items() if index != self.plan.top)
        return all(fits(kind, cells.get(place), self.mirror.zone) for cells in rows)

    def _refuse_if_not_ours(self, places: Iterable[int]) -> None:
        """Nor can the tickets' numbers be written afresh: no row could be found meanwhile."""
        columns = (self.plan.places[place] for place in places)
        if any(column.theirs or column.key == TICKET for column in columns):
            raise Trouble(Cause.FEISHU_MISFIT)

    def _names(self) -> set[str]:
        return {field.name for field in self.mirror.fields}

    def _claim_for(self, place: int, *, filled: bool = True) -> Claim:
        field, column = self.fields[place], self.plan.places[place]
        old = claim["names"] if (claim := self.mirror.claim_on(field)) else []
        names = list(dict.fromkeys([column.heading, *old]))[:KEPT_NAMES]
        return {"names": names, "type": UNFILLED if not filled else field.type if column.watched else None}

    def _claim(self, claims: dict[str, Claim]) -> None:
        mirror = self.mirror
        if any(mirror.claims.get(key) != claim for key, claim in claims.items()):
            # A claim by name has served its turn once there is one by id.
            known = {field.name for field in mirror.fields if field.id in claims}
            with self.store.changing() as shared:
                shared.claims = {key: claim for key, claim in shared.claims.items() if key not in known} | claims
            mirror.claims = shared.claims
