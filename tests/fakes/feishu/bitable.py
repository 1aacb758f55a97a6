"""One Bitable, as a part of the fake Feishu, with the documented limits and errors.

What Feishu does not document is a switch in `Unconfirmed`. Methods without an underscore are what people do in the app.
"""

import itertools
import json
import re
import uuid
from dataclasses import dataclass, field

from tests.fakes.feishu.server import Refusal

BASE, NODE = "S404bFakeBaseToken0123456789", "wikcnFakeNodeToken0123456"
ADDRESS = f"https://acme.feishu.cn/base/{BASE}?table=tblFirst&view=vewFirst"
WIKI_ADDRESS = f"https://acme.feishu.cn/wiki/{NODE}?table=tblFirst&view=vewFirst"
TEXT, NUMBER, CHOICE, CHOICES, DATE, CHECKBOX, PEOPLE, PHONE, LINK, FORMULA = 1, 2, 3, 4, 5, 7, 11, 13, 15, 20
RECORDS_CHANGED, FIELDS_CHANGED = "drive.file.bitable_record_changed_v1", "drive.file.bitable_field_changed_v1"
# For each type: whether it takes a value, and the code if it does not.
_TAKES = {
    TEXT: (lambda value: isinstance(value, str), 1254060),
    NUMBER: (lambda value: type(value) in (int, float), 1254061),
    CHOICE: (lambda value: isinstance(value, str) and value, 1254062),
    CHOICES: (lambda value: isinstance(value, list) and all(isinstance(each, str) for each in value), 1254063),
    DATE: (lambda value: type(value) is int, 1254064),
    CHECKBOX: (lambda value: isinstance(value, bool), 1254065),
    PEOPLE: (lambda value: isinstance(value, list) and all("id" in each for each in value), 1254066),
    PHONE: (lambda value: isinstance(value, str) and re.fullmatch(r"\+?[0-9]{1,64}", value), 1254072),
    LINK: (lambda value: isinstance(value, dict) and value.keys() == {"text", "link"}, 1254068),
    FORMULA: (lambda value: False, 1254015),
}
_ids = itertools.count(1)


def new_id(prefix):
    return f"{prefix}X{next(_ids):07}"


def refusal(code, message):
    """Most of Bitable's errors come with HTTP 200."""
    return Refusal(code, message, 200)


@dataclass
class Unconfirmed:
    most_rows: int = 20_000  # a free plan's table may hold only 2,000
    items_when_empty: bool = False
    nulls: bool = False  # whether empty cells are in `fields`
    steady_pages: bool = True  # if not, a record slips between each two pages
    repeat_is_refused: bool = False  # a `client_token` that has been used gives 1254608, not the first answer
    tokens_last: bool = True  # if not, a `client_token` is forgotten at once
    whole_batches: bool = True  # if not, a batch that overfills the table is refused after its first rows went in
    answers_in_order: bool = True
    echoes: bool = True  # whether the app's own writes fire events
    events: bool = True  # whether any event arrives


@dataclass
class FakeTable:
    name: str
    fields: dict = field(default_factory=dict)  # as listed, by id
    records: dict = field(default_factory=dict)  # by id, each with its values by field id, as they are written
    revision: int = 0

    def named(self, name):
        return next((each for each in self.fields.values() if each["field_name"] == name), None)

    def set_field(self, field_id, wanted):
        name, old = wanted["field_name"].strip(), self.fields.get(field_id)
        if (other := self.named(name)) and other is not old:
            raise refusal(1254014, "FieldNameDuplicated")
        if not old and len(self.fields) >= 300:
            raise refusal(1254107, "FieldExceedLimit")
        if not isinstance(wanted.get("description", {}), dict):
            raise Refusal(9499, "Invalid parameter type in json: description")
        details = json.loads(json.dumps(wanted.get("property")))
        for option in (details or {}).get("options", ()):
            option.setdefault("id", new_id("opt"))
        primary = old["is_primary"] if old else not self.fields
        listed = {"field_id": field_id, "field_name": name, "type": wanted["type"], "property": details}
        listed |= {"description": wanted["description"]["text"]} if "description" in wanted else {}
        self.fields[field_id] = listed | {"is_primary": primary}
        for record in self.records.values() if old else ():
            if field_id in record and (value := _converted(record.pop(field_id), old, listed)) is not None:
                record[field_id] = value
        return self.fields[field_id]

    def put(self, record_id, values):
        """An unknown option is added to its field."""
        for field_id, value in values.items():
            if (listed := self.fields[field_id])["type"] in (CHOICE, CHOICES) and value is not None:
                options = (listed["property"] or {}).get("options", [])
                new = [name for name in _as_list(value) if name not in [option["name"] for option in options]]
                listed["property"] = {"options": options + [{"id": new_id("opt"), "name": name} for name in new]}
        merged = self.records.get(record_id, {}) | values
        self.records[record_id] = {key: value for key, value in merged.items() if value not in (None, "", [])}

    def checked(self, values):
        """The app's values, by field id."""
        for name, value in values.items():
            if (listed := self.named(name)) is None:
                raise refusal(1254045, "FieldNameNotFound")
            takes, code = _TAKES[listed["type"]]
            if value is not None and not takes(value):
                raise refusal(code, "FieldConvFail")
            if isinstance(value, str) and len(value) > 100_000:
                raise refusal(1254130, "TooLargeCell")
        return {self.named(name)["field_id"]: value for name, value in values.items()}


def _as_list(value):
    return value if isinstance(value, list) else [value]


def _converted(value, old, new):
    """What is left of a cell when its field changes."""
    if old["type"] != new["type"]:
        return str(value) if new["type"] == TEXT else value if _TAKES[new["type"]][0](value) else None
    if new["type"] in (CHOICE, CHOICES):
        kept = {option["id"] for option in (new["property"] or {}).get("options", ())}
        lost = [option["name"] for option in old["property"]["options"] if option["id"] not in kept]
        return None if any(name in lost for name in _as_list(value)) else value
    return value


def _as_read(kind, value):
    if kind == FORMULA:
        return {"type": NUMBER, "value": [value]}
    if kind != TEXT or not isinstance(value, str):
        return value
    pieces = filter(None, re.split(r"(https?://\S+)", value))
    return [
        {"text": piece, **({"type": "url", "link": piece} if "://" in piece else {"type": "text"})} for piece in pieces
    ]


class FakeBitable:
    def __init__(self, feishu):
        self.feishu, self.unconfirmed = feishu, Unconfirmed()
        self.name, self.zone, self.node_type = "Office", "Asia/Shanghai", "bitable"
        self.role, self.advanced, self.subscribed = "manager", False, False
        self.tables, self._tokens = {}, {}
        self.before_write = None  # called once, as a colleague who gets in between
        self.add_table("Table 1", {"Text": TEXT}, [{}] * 3, "tblFirst")  # as a new Bitable has it
        base, table = r"/open-apis/bitable/v1/apps/(?P<base>\w+)", r"/tables/(?P<table>\w+)"
        for method, path, handler, role, rate in [
            ("GET", "", self._describe, "viewer", 20),
            ("PUT", "", self._rename, "editor", 10),
            ("GET", "/roles", self._roles, "viewer", 20),
            ("GET", "/tables", self._list_tables, "viewer", 20),
            ("POST", "/tables", self._add_table, "editor", 10),
            ("GET", f"{table}/fields", self._list_fields, "viewer", 20),
            ("POST", f"{table}/fields", self._set_field, "editor", 10),
            ("PUT", rf"{table}/fields/(?P<field_id>\w+)", self._set_field, "editor", 10),
            ("POST", f"{table}/records/search", self._search, "viewer", 20),
            ("POST", f"{table}/records/batch_get", self._get, "viewer", 20),
            ("POST", f"{table}/records/batch_create", self._create, "editor", 10),
            ("POST", f"{table}/records/batch_update", self._update, "editor", 10),
            ("POST", f"{table}/records/batch_delete", self._delete, "editor", 10),
        ]:
            guarded, too_fast = self._guarded(handler, role), refusal(1254290, "TooManyRequest")
            feishu.route(method, base + path, guarded, scope="bitable:app", a_second=rate, too_fast=too_fast)
        feishu.route("GET", "/open-apis/wiki/v2/spaces/get_node", self._node, scope="wiki:node:read")
        path = r"/open-apis/drive/v1/files/(?P<base>\w+)/subscribe"
        feishu.route("POST", path, self._subscribe, scope="docs:event:subscribe")

    def add_table(self, name, types, rows=(), table_id=None):
        table = self.tables[table_id := table_id or new_id("tbl")] = FakeTable(name)
        for heading, kind in types.items():
            table.set_field(new_id("fld"), {"field_name": heading, "type": kind})
        for row in rows:
            table.put(new_id("rec"), {table.named(heading)["field_id"]: value for heading, value in row.items()})
        return table_id

    def edit(self, table_id, record_id, values):
        """A new record if it has no id."""
        with self.feishu.lock:
            table, record_id = self.tables[table_id], record_id or new_id("rec")
            table.put(record_id, {table.named(name)["field_id"]: value for name, value in values.items()})
            self.announce(table_id, [record_id])

    def edit_field(self, table_id, name, **changes):
        with self.feishu.lock:
            old = self.tables[table_id].named(name)
            self.tables[table_id].set_field(old["field_id"], {"property": None, "field_name": name} | old | changes)
            self.announce(table_id)

    def rows(self, table_id):
        """By record id, each with its values by name."""
        with self.feishu.lock:
            table = self.tables[table_id]
            names = {field_id: listed["field_name"] for field_id, listed in table.fields.items()}
            return {key: {names[at]: value for at, value in row.items()} for key, row in table.records.items()}

    def announce(self, table_id, record_ids=None, *, own=False):
        """Without ids, it is the fields that changed."""
        table = self.tables.get(table_id) or FakeTable("")
        table.revision += 1
        if self.subscribed and self.unconfirmed.events and (self.unconfirmed.echoes or not own):
            actions = [
                {"record_id": key, "action": "record_edited" if key in table.records else "record_deleted"}
                for key in record_ids or ()
            ]
            event = {"file_type": "bitable", "file_token": BASE, "table_id": table_id, "revision": table.revision}
            event |= {"operator_id": {"open_id": "ou_app" if own else "ou_staff"}}
            event |= {"action_list": actions or [{"action": "field_edited", "field_id": next(iter(table.fields), "")}]}
            self.feishu.emit(RECORDS_CHANGED if actions else FIELDS_CHANGED, event)

    @property
    def _hiding(self):
        return self.advanced and self.role != "manager"

    def _guarded(self, handler, role):
        def guarded(request, base, **ids):
            if base != BASE:
                raise refusal(1254040, "BaseTokenNotFound")
            if self.role is None or (role == "editor" and self.role == "viewer"):
                raise Refusal(91403, "Forbidden", 403)
            if role == "editor" and self._hiding:
                raise Refusal(1254302, "Permission denied.", 403)
            if role == "editor" and self.before_write:
                between, self.before_write = self.before_write, None
                between()
            if "table" in ids and ids["table"] not in self.tables:
                raise refusal(1254041, "TableIdNotFound")
            return handler(request, **ids)

        return guarded

    def _describe(self, request):
        return {"app": {"app_token": BASE, "name": self.name, "is_advanced": self.advanced, "time_zone": self.zone}}

    def _rename(self, request):
        self.name = request.body["name"]
        return self._describe(request)

    def _roles(self, request):
        if self._hiding:
            raise Refusal(1254302, "Permission denied.", 403)
        return {"has_more": False, "total": 0}

    def _node(self, request):
        if request.query.get("token") != NODE:
            raise Refusal(131005, "not found")
        if self.role is None:
            raise Refusal(131006, "permission denied")
        return {"node": {"node_token": NODE, "obj_token": BASE, "obj_type": self.node_type}}

    def _subscribe(self, request, base):
        if (base, request.query.get("file_type"), self.role) != (BASE, "bitable", "manager"):
            raise Refusal(1069603, "forbidden", 403)
        self.subscribed = True
        return {}

    def _page(self, request, items, most, shown=lambda item: item, slip=0):
        size, start = int(request.query.get("page_size", 20)), int(request.query.get("page_token", 0))
        if not 0 < size <= most:
            raise Refusal(99992402, "field validation failed")
        page = {"has_more": start + size < len(items), "total": len(items)}
        page |= {"page_token": str(start + size + slip)} if page["has_more"] else {}
        found = list(map(shown, items[start : start + size]))
        return page | ({"items": found} if found or self.unconfirmed.items_when_empty else {})

    def _list_tables(self, request):
        tables = [{"table_id": key, "name": each.name, "revision": each.revision} for key, each in self.tables.items()]
        return self._page(request, tables, 100)

    def _add_table(self, request):
        wanted = request.body["table"]
        if re.search(r"[/\\?*:\[\]]", wanted["name"]) or not 0 < len(wanted["name"]) <= 100:
            raise refusal(1254001, "WrongRequestBody")
        if any(each.name == wanted["name"] for each in self.tables.values()):
            raise refusal(1254013, "TableNameDuplicated")
        table = FakeTable(wanted["name"])
        for each in wanted["fields"]:
            table.set_field(new_id("fld"), each)
        self.tables[table_id := new_id("tbl")] = table
        return {"table_id": table_id, "field_id_list": list(table.fields)}

    def _list_fields(self, request, table):
        return self._page(request, list(self.tables[table].fields.values()), 100)

    def _set_field(self, request, table, field_id=None):
        if field_id and field_id not in self.tables[table].fields:
            raise refusal(1254044, "FieldIdNotFound")
        listed = self.tables[table].set_field(field_id or new_id("fld"), request.body)
        self.announce(table, own=True)
        return {"field": listed}

    def _record(self, table, record_id):
        fields, values = self.tables[table].fields, self.tables[table].records[record_id]
        values = dict.fromkeys(fields if self.unconfirmed.nulls else ()) | values
        named = {fields[key]["field_name"]: _as_read(fields[key]["type"], value) for key, value in values.items()}
        return {"record_id": record_id, "fields": named}

    def _search(self, request, table):
        ids = [] if self._hiding else list(self.tables[table].records)
        return self._page(request, ids, 500, lambda key: self._record(table, key), not self.unconfirmed.steady_pages)

    def _get(self, request, table):
        ids = self._batch(request.body["record_ids"], 100)
        present = [key for key in ids if key in self.tables[table].records]
        return {
            "records": [] if self._hiding else [self._record(table, key) for key in present],
            "forbidden_record_ids": present if self._hiding else [],
            "absent_record_ids": [key for key in ids if key not in present],
        }

    def _batch(self, items, most=500):
        if not 0 < len(items) <= most:
            raise refusal(1254104, "RecordAddOnceExceedLimit")
        return items

    def _create(self, request, table):
        token, sent, held = request.query.get("client_token"), self._batch(request.body["records"]), self.tables[table]
        if token and not _is_token(token):
            raise Refusal(1254037, "Invalid client token, make sure that it complies with the specification.")
        if token in self._tokens:
            if self.unconfirmed.repeat_is_refused:
                raise Refusal(1254608, "Same API requests are submitted repeatedly.", 403)
            return self._tokens[token]
        rows = {new_id("rec"): held.checked(each["fields"]) for each in sent}
        room = max(0, self.unconfirmed.most_rows - len(held.records))
        for key in list(rows)[:room] if len(rows) <= room or not self.unconfirmed.whole_batches else ():
            held.put(key, rows[key])
        if len(rows) > room:
            raise refusal(1254103, "RecordExceedLimit")
        made = [{"record_id": key, "fields": each["fields"]} for key, each in zip(rows, sent, strict=True)]
        answer = {"records": made if self.unconfirmed.answers_in_order else made[::-1]}
        self._tokens |= {token: answer} if token and self.unconfirmed.tokens_last else {}
        self.announce(table, list(rows), own=True)
        return answer

    def _update(self, request, table):
        sent, held = self._batch(request.body["records"]), self.tables[table]
        rows = {each["record_id"]: held.checked(each["fields"]) for each in sent}
        if rows.keys() - held.records.keys():
            raise refusal(1254043, "RecordIdNotFound")
        for key, values in rows.items():
            held.put(key, values)
        self.announce(table, list(rows), own=True)
        return {"records": sent}

    def _delete(self, request, table):
        ids, held = self._batch(request.body["records"]), self.tables[table]
        if set(ids) - held.records.keys():
            raise refusal(1254043, "RecordIdNotFound")
        for key in ids:
            del held.records[key]
        self.announce(table, ids, own=True)
        return {"records": [{"deleted": True, "record_id": key} for key in ids]}


def _is_token(text):
    try:
        return uuid.UUID(text).version == 4
    except ValueError:
        return False
