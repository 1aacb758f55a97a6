"""One tab as a table: a whole read, then one write of the changed cells, then a read that checks where they landed."""

import hashlib
import json
import re
import secrets
import time
from collections.abc import Callable, Collection

from sheets.backend import Cause, Freshness, Trouble, TryAgain
from sheets.cells import UNREADABLE
from sheets.google import formulas
from sheets.google.batch import (
    Request,
    requests_for,
    requests_to_begin,
    requests_to_dress,
    requests_to_link,
    requests_to_show_dates,
)
from sheets.google.client import Client, NoSuchTab
from sheets.google.repair import repair
from sheets.grid import ABSENT, Plan, Sheet, runs_of
from sheets.layout import Line, find_headings
from slots.spec import FormSpec

_ERROR = re.compile(r"#(?:N/A|REF!|DIV/0!|VALUE!|NAME\?|NUM!|NULL!|ERROR!) \(.*\)", re.S)


class Tab:
    most_rows = 1_000  # keeps a request under the 2 MB that Google asks for
    most_removed = 2_000
    # Reading idle tabs takes at most half of the 55 reads that we allow ourselves in a minute.
    freshness = Freshness(poll=4, poll_a_table=2.2, wait=3, backoff=30)

    def __init__(self, client: Client, tab: int) -> None:
        self.client, self.tab = client, tab
        self.checked: Sheet | None = None  # the read after a write, which also serves as the next read
        self._deleted = False

    @property
    def read_ahead(self) -> bool:
        return self.checked is not None

    def version(self) -> None:
        return None

    def read(self, tab: str = "") -> Sheet | None:
        sheet, self.checked = self.checked or self._fetch(insist=False), None
        if not any(map(any, sheet.lines)):
            return None
        if not find_headings(sheet.lines)[0]:
            raise Trouble(Cause.NO_HEADINGS)
        return sheet

    def contents(self) -> list[Sheet]:
        sheet = self._fetch(insist=True)
        if self._deleted:
            raise Trouble(Cause.NOT_FOUND)
        return [sheet]

    def annotate(self, sheet: Sheet) -> None:
        """Adds what a draft needs to know, at the cost of another read: which cells are formulas, and which dates."""
        formulas.annotate(sheet, self._entered(insist=True))

    def _entered(self, *, insist: bool) -> list[Line]:
        self.client.pace("read", insist)
        try:
            return self.client.values(self.tab, entered=True)
        except NoSuchTab:
            raise TryAgain from None

    def _fetch(self, *, insist: bool) -> Sheet:
        self.client.pace("read", insist)
        asked_at, self._deleted = time.time(), False
        try:
            lines = self.client.values(self.tab)
        except NoSuchTab:
            lines, self._deleted = [], True
        text = json.dumps(lines)
        if '"#' in text:
            lines = [[UNREADABLE if _ERROR.fullmatch(str(cell)) else cell for cell in line] for line in lines]
        return Sheet(hashlib.sha256(text.encode()).hexdigest(), str(self.tab), lines, asked_at)

    def write(self, form: FormSpec, sheet: Sheet, plan: Plan, ready: Callable[[str], None]) -> str:
        sheet.tab = str(self.tab)
        requests: list[Request] = []
        if sheet.version == ABSENT:
            if self._deleted:  # its name must be one that no other tab has
                title = f"{form.title[:80]} {secrets.token_hex(2)}"
                requests.append({"addSheet": {"properties": {"sheetId": self.tab, "title": title}}})
            requests += requests_to_begin(self.tab, list(plan.places.values()))
        requests += requests_for(self.tab, plan)
        # After "Convert to table" Google refuses a format or drop-down on its columns, and with it the whole batch.
        looks = [list(requests_to_dress(self.tab, plan, places)) for places in (plan.places, plan.new_columns, ())]
        dates = list(requests_to_show_dates(self.tab, plan, sheet.lines))
        links = list(requests_to_link(self.tab, plan))
        looks = [*(look + dates + links for look in looks), dates, []]
        batches = [requests + look for index, look in enumerate(looks) if look not in looks[:index]]
        if not batches[0]:
            return sheet.version
        if formulas.are_wanted(plan, sheet):
            found = formulas.formulas_in(sheet.lines, self._entered(insist=True))
            at = len(requests) - len(runs_of(plan.removed))  # before any rows are removed
            if filled := list(formulas.requests_to_fill(self.tab, plan, found)):
                batches = [*(batch[:at] + filled + batch[at:] for batch in batches), requests]
        self.client.pace("write", False)
        ready("")
        self._update_with_any(batches)
        try:
            checked = self._fetch(insist=True)
            if undo := repair(sheet.lines, plan, checked.lines):
                self.client.pace("write", True)
                self._update(list(requests_for(self.tab, undo)))
                raise TryAgain
        except Trouble as trouble:
            raise Trouble(trouble.cause, maybe_written=True) from None
        self.checked = checked
        return f"written-{secrets.token_hex(8)}"  # no read has it, so the next one is merged

    def _update_with_any(self, batches: list[list[Request]]) -> None:
        """Sends the first that Google does not refuse."""
        try:
            if batches[0]:
                self._update(batches[0])
        except Trouble as trouble:
            if trouble.cause is not Cause.REFUSED or len(batches) == 1:
                raise
            self.client.pace("write", True)
            self._update_with_any(batches[1:])

    def _update(self, requests: list[Request]) -> None:
        try:
            self.client.update(requests)
        except NoSuchTab:
            raise TryAgain from None

    @staticmethod
    def first(client: Client) -> int:
        """The tab that an address without one shows."""
        client.pace("read", True)
        return int(client.describe()["sheets"][0]["properties"].get("sheetId", 0))

    @classmethod
    def choose(cls, client: Client, wanted: int | None, taken: Collection[int]) -> tuple[str, int]:
        """Proves that we may read and write. Gives the spreadsheet's title, and the tab to use.

        That is the one wanted if it is empty or has our headings, and otherwise one that the first write will add.
        """
        client.pace("read", True)
        spreadsheet = client.describe()
        title = spreadsheet["properties"]["title"]
        client.pace("write", True)
        client.update([{"updateSpreadsheetProperties": {"properties": {"title": title}, "fields": "title"}}])
        tabs = [each["properties"].get("sheetId", 0) for each in spreadsheet["sheets"]]
        tab = tabs[0] if wanted is None else wanted
        lines = cls(client, tab)._fetch(insist=True).lines
        usable = tab not in taken and (not any(map(any, lines)) or find_headings(lines)[0])
        return title, tab if usable else secrets.randbelow(2**31 - 2) + 1
