"""Calls to one Bitable: paced, within the budget, and with each failure turned into its cause."""

import re
import threading
import time
from collections import defaultdict, deque
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import TypeVar

from sheets.backend import Cause, Trouble
from slots.platform import feishu
from slots.platform.feishu import App, FeishuError, Json

Item = TypeVar("Item")

PAGE, IDS_A_CALL, ROWS_A_CALL = 500, 100, 500
DEADLINE = 20.0
PAUSES = (0.3, 1.0)  # before a call that Feishu was too busy for is sent again
# Feishu allows 20 reads of each kind a second, and 10 of its slowest writes.
READS_A_SECOND, WRITES_A_SECOND = 16, 8

_BUSY = {feishu.TOO_FAST, 1254290, 1254291, 1254607}
_MAYBE_APPLIED = {feishu.NO_ANSWER, 1255040, 1254608, 1255006}  # the last two: this very write has come before
_NO_TABLE = {1254004, 1254041}
_CAUSES = {
    **dict.fromkeys(feishu.BAD_KEYS | feishu.BAD_TOKEN, Cause.FEISHU_KEYS),
    **dict.fromkeys(_BUSY, Cause.FEISHU_BUSY),
    **dict.fromkeys(_MAYBE_APPLIED, Cause.FEISHU_UNREACHABLE),
    **dict.fromkeys((1254003, 1254040, 91402, 131005), Cause.FEISHU_NOT_FOUND),
    **dict.fromkeys((91403, 131006), Cause.FEISHU_NOT_SHARED),
    **dict.fromkeys((1254302, 1254304), Cause.FEISHU_HIDDEN),
    **dict.fromkeys((1254103, 1254306), Cause.FEISHU_FULL),
    feishu.NO_SCOPE: Cause.FEISHU_SCOPE,
    feishu.QUOTA_SPENT: Cause.FEISHU_QUOTA,
}
_ADDRESS = re.compile(r"(?:https?://)?([\w.-]{1,100}\.[a-z]+)/(base|wiki)/(\w{10,60})(?![\w-])", re.ASCII)

_sent: defaultdict[str, deque[float]] = defaultdict(deque)  # by kind of call: its moments in the last second
_pacing = threading.Lock()


class NoSuchTable(Trouble):
    """The Bitable is there, but this table in it is not."""


@dataclass(frozen=True)
class Address:
    host: str  # only ever shown, never called
    wiki: bool  # `token` is that of a page in a wiki, which holds the Bitable
    token: str
    table: str


def parse_address(text: str) -> Address | None:
    """From the address in the browser, or from what Feishu's "Copy link" gives, which may have words around it."""
    found, table = _ADDRESS.search(text[:2000]), re.search(r"[?&]table=(tbl\w{1,40})", text[:2000], re.ASCII)
    return Address(found[1], found[2] == "wiki", found[3], table[1] if table else "") if found else None


def in_batches(items: Sequence[Item], size: int) -> Iterator[Sequence[Item]]:
    return (items[start : start + size] for start in range(0, len(items), size))


class Client:
    def __init__(self, admit: Callable[[], App], base: str, table: str = "") -> None:
        """`admit` comes before each call. It gives the keys, or raises Trouble if no call may be made."""
        self.admit, self.base, self.table = admit, base, table
        self.calls = 0

    def base_in_wiki(self) -> str:
        node = self._call("GET", "wiki/v2/spaces/get_node", token=self.base)["node"]
        if node["obj_type"] != "bitable":
            raise Trouble(Cause.FEISHU_NOT_FOUND)
        return node["obj_token"]

    def describe(self) -> Json:
        """The Bitable's `name` and `time_zone`. Raises Trouble if advanced permissions may hide anything from us."""
        about = self._call("GET", self._in_base())["app"]
        if about.get("is_advanced"):
            try:
                self._call("GET", self._in_base("roles"))  # only a manager may see them
            except Trouble as trouble:
                if trouble.cause is not Cause.FEISHU_REFUSED:  # newer permissions may have no roles of this kind
                    raise
        return about

    def rename(self, name: str) -> None:
        self._call("PUT", self._in_base(), {"name": name})

    def subscribe(self) -> None:
        self._call("POST", f"drive/v1/files/{self.base}/subscribe", file_type="bitable")

    def tables(self) -> dict[str, str]:
        """Their names by id."""
        return {each["table_id"]: each["name"] for each in self._items("GET", self._in_base("tables"), None, 100)}

    def add_table(self, name: str, fields: list[Json]) -> str:
        return self._call("POST", self._in_base("tables"), {"table": {"name": name, "fields": fields}})["table_id"]

    def fields(self) -> list[Json]:
        return list(self._items("GET", self._in_table("fields"), None, 100))

    def add_field(self, field: Json) -> Json:
        return self._call("POST", self._in_table("fields"), field)["field"]

    def change_field(self, field_id: str, field: Json) -> Json:
        """Whatever `field` leaves out is lost."""
        return self._call("PUT", self._in_table(f"fields/{field_id}"), field)["field"]

    def records(self) -> Iterator[Json]:
        return self._items("POST", self._in_table("records/search"), {}, PAGE)

    def some_records(self, ids: Sequence[str]) -> dict[str, Json | None]:
        """Each record's values, or None for one that Feishu says was deleted. Silence about one is no deletion."""
        found: dict[str, Json | None] = {}
        for batch in in_batches(ids, IDS_A_CALL):
            answer = self._call("POST", self._in_table("records/batch_get"), {"record_ids": batch})
            found |= {record["record_id"]: record.get("fields") or {} for record in answer.get("records") or ()}
            found |= dict.fromkeys(answer.get("absent_record_ids") or ())
            if not found.keys() >= set(batch):
                raise Trouble(Cause.FEISHU_HIDDEN)
        return found

    def create(self, rows: Sequence[Json], token: str) -> list[Json]:
        """Feishu applies one `token` once."""
        body = {"records": [{"fields": row} for row in rows]}
        return self._call("POST", self._in_table("records/batch_create"), body, client_token=token)["records"]

    def update(self, rows: Sequence[tuple[str, Json]]) -> None:
        body = {"records": [{"record_id": record_id, "fields": row} for record_id, row in rows]}
        self._call("POST", self._in_table("records/batch_update"), body)

    def delete(self, ids: Sequence[str]) -> None:
        self._call("POST", self._in_table("records/batch_delete"), {"records": ids})

    def _in_base(self, rest: str = "") -> str:
        return f"bitable/v1/apps/{self.base}/{rest}".rstrip("/")

    def _in_table(self, rest: str) -> str:
        return self._in_base(f"tables/{self.table}/{rest}")

    def _items(self, method: str, path: str, body: Json | None, size: int) -> Iterator[Json]:
        query: dict[str, str | int] = {"page_size": size}
        while True:
            page = self._call(method, path, body, **query)
            yield from page.get("items") or ()
            if not page.get("has_more"):
                return
            query["page_token"] = page["page_token"]

    def _call(self, method: str, path: str, body: Json | None = None, /, **query: str | int) -> Json:
        reads = method == "GET" or path.endswith(("search", "batch_get"))
        kind = method + re.sub(r"\w*[A-Z\d]\w*", "", path)  # without its ids
        pauses = list(PAUSES)
        while True:
            app = self.admit()
            _pace(kind, READS_A_SECOND if reads else WRITES_A_SECOND)
            self.calls += 1
            try:
                return feishu.call(app, method, path, body, query=query, deadline=DEADLINE)
            except FeishuError as error:
                if error.code not in _BUSY or not pauses:
                    raise _trouble(error, reads) from None
            time.sleep(pauses.pop(0))


def _pace(kind: str, most: int) -> None:
    with _pacing:
        moments, now = _sent[kind], time.monotonic()
        moment = max(now, moments.popleft() + 1) if len(moments) >= most else now
        moments.append(moment)
    time.sleep(min(moment - now, DEADLINE))


def _trouble(error: FeishuError, reads: bool) -> Trouble:
    if error.code in _NO_TABLE:
        return NoSuchTable(Cause.FEISHU_NOT_FOUND)
    unnamed = Cause.FEISHU_NOT_SHARED if error.status == 403 else Cause.FEISHU_REFUSED
    cause = _CAUSES.get(error.code, Cause.FEISHU_UNREACHABLE if error.passing else unnamed)
    return Trouble(cause, maybe_written=cause is Cause.FEISHU_UNREACHABLE and not reads)
