"""One Google spreadsheet on loopback, with the quotas, errors and value rules that Google documents."""

import copy
import json
import threading
import time
from dataclasses import dataclass, field
from functools import cache
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qs

from cryptography.hazmat.primitives import serialization
from cryptography.hazmat.primitives.asymmetric import rsa
from google.auth import jwt
from openpyxl.formula.translate import Translator

ID = "1aBcDeFgHiJkLmNoPqRsTuVwXyZ0123456789_-abcde"
ADDRESS = f"https://docs.google.com/spreadsheets/d/{ID}/edit?gid=0#gid=0"
EMAIL = "bot@example.iam.gserviceaccount.com"
QUOTA, TOKEN = 60, "a-token-from-the-fake"
STATUSES = {400: "INVALID_ARGUMENT", 401: "UNAUTHENTICATED", 403: "PERMISSION_DENIED", 404: "NOT_FOUND"}
STATUSES |= {429: "RESOURCE_EXHAUSTED", 500: "INTERNAL", 503: "UNAVAILABLE"}


@cache
def _private(name):
    return rsa.generate_private_key(65537, 2048)


def key_file(name="accepted"):
    pem = _private(name).private_bytes(
        serialization.Encoding.PEM, serialization.PrivateFormat.PKCS8, serialization.NoEncryption()
    )
    info = {"type": "service_account", "client_email": EMAIL, "private_key_id": name, "private_key": pem.decode()}
    return json.dumps(info).encode()


class Refusal(Exception):
    def __init__(self, code, message, reason=""):
        self.code = code
        self.body = {"error": {"code": code, "message": message, "status": STATUSES.get(code), "details": [reason]}}


@dataclass(frozen=True)
class Entered:
    """A formula or a date. The fake works nothing out, so a pasted formula keeps the result of its source."""

    text: str
    result: object


@dataclass
class FakeTab:
    title: str
    lines: list = field(default_factory=list)
    rows: int = 1000
    columns: int = 26
    looks: list = field(default_factory=list)  # the requests that change no value
    typed: set = field(default_factory=set)  # the columns that "Convert to table" gave a type

    def put(self, row, column, value):
        if row >= self.rows or column >= self.columns:
            raise Refusal(400, f"Range exceeds grid limits. Max rows: {self.rows}, max columns: {self.columns}")
        if isinstance(value, str) and len(value.encode("utf-16-le")) > 100_000:
            raise Refusal(400, "Your input contains more than the maximum of 50000 characters in a single cell.")
        self.lines.extend([] for _ in range(row + 1 - len(self.lines)))
        self.lines[row].extend([""] * (column + 1 - len(self.lines[row])))
        self.lines[row][column] = int(value) if isinstance(value, float) and value.is_integer() else value

    def values(self, shown="result"):
        """Trailing empty cells and rows are left out."""
        lines = [[getattr(cell, shown, cell) for cell in line] for line in self.lines]
        for line in lines:
            while line and line[-1] == "":
                line.pop()
        while lines and not lines[-1]:
            lines.pop()
        return lines


class FakeGoogle:
    def __init__(self):
        self.title, self.tabs, self.role, self.api_on = "Tickets", {0: FakeTab("Sheet1")}, "editor", True
        self.times = {"read": [], "write": []}
        self.refused = 0  # for being over the quota
        self.failures = []  # for the next writes: a status, or "lost answer" for one that is applied all the same
        self.before_write = None  # called once, as a colleague who gets in between
        self.sent = []
        self.lock = threading.RLock()
        self._server = ThreadingHTTPServer(("127.0.0.1", 0), _Handler)
        self._server.fake = self
        self.url = f"http://127.0.0.1:{self._server.server_port}"

    def __enter__(self):
        threading.Thread(target=self._server.serve_forever, args=[0.01], daemon=True).start()
        return self

    def __exit__(self, *_):
        self._server.shutdown()
        self._server.server_close()

    def answer(self, path, token, body):
        if path == "/token":
            public = _private("accepted").public_key()
            pem = public.public_bytes(serialization.Encoding.PEM, serialization.PublicFormat.SubjectPublicKeyInfo)
            try:
                jwt.decode(parse_qs(body.decode())["assertion"][0], pem)
            except ValueError:
                return 400, {"error": "invalid_grant", "error_description": "Invalid JWT Signature."}
            return 200, {"access_token": TOKEN, "expires_in": 3600}
        if token != f"Bearer {TOKEN}":
            raise Refusal(401, "Request had invalid authentication credentials.")
        if not self.api_on:
            raise Refusal(403, "Google Sheets API has not been used in this project.", {"reason": "SERVICE_DISABLED"})
        prefix = f"/v4/spreadsheets/{ID}"
        if not path.startswith(prefix):
            raise Refusal(404, "Requested entity was not found.")
        call = path.removeprefix(prefix)
        kind = "write" if call == ":batchUpdate" else "read"
        if sum(moment > time.time() - 60 for moment in self.times[kind]) >= QUOTA:
            self.refused += 1
            raise Refusal(429, f"Quota exceeded for quota metric '{kind.title()} requests'")
        self.times[kind].append(time.time())
        if self.role is None or (kind == "write" and self.role != "editor"):
            raise Refusal(403, "The caller does not have permission")
        calls = {"": self._describe, ":batchUpdate": self._update, "/values:batchGetByDataFilter": self._values}
        return calls[call](json.loads(body or "{}"))

    def _describe(self, body):
        tabs = [{"properties": {"sheetId": number, "title": tab.title}} for number, tab in self.tabs.items()]
        return 200, {"properties": {"title": self.title}, "sheets": tabs}

    def _values(self, body):
        ways = {("UNFORMATTED_VALUE", "SERIAL_NUMBER"): "result", ("FORMULA", "FORMATTED_STRING"): "text"}
        shown = ways[body["valueRenderOption"], body["dateTimeRenderOption"]]
        values = self._tab(body["dataFilters"][0]["gridRange"]).values(shown)
        return 200, {"valueRanges": [{"valueRange": {"values": values} if values else {}}]}

    def _tab(self, where):
        if where["sheetId"] not in self.tabs:
            raise Refusal(400, f"No grid with id: {where['sheetId']}")
        return self.tabs[where["sheetId"]]

    def _update(self, body):
        failure = self.failures.pop(0) if self.failures else None
        if failure == 502:
            return 502, "<html>Bad Gateway</html>"
        if isinstance(failure, int):
            raise Refusal(failure, "The service is currently unavailable.")
        if self.before_write:
            between, self.before_write = self.before_write, None
            between()
        saved = {number: copy.copy(tab) for number, tab in self.tabs.items()}
        for tab in saved.values():
            tab.lines = [list(line) for line in tab.lines]
        try:
            for request in body["requests"]:
                [(name, details)] = request.items()
                self._apply(name, details)
        except Refusal:
            self.tabs = saved  # all or nothing
            raise
        self.sent.append(body)
        return (None, None) if failure else (200, {"replies": [{} for _ in body["requests"]]})

    def _apply(self, name, details):
        if name == "addSheet":
            properties = details["properties"]
            if properties["sheetId"] in self.tabs or any(
                tab.title == properties["title"] for tab in self.tabs.values()
            ):
                raise Refusal(400, "A sheet with that name or id already exists.")
            self.tabs[properties["sheetId"]] = FakeTab(properties["title"])
        elif name == "updateCells":
            start, tab = details["start"], self._tab(details["start"])
            for row, line in enumerate(details["rows"], start["rowIndex"]):
                for column, cell in enumerate(line["values"], start["columnIndex"]):
                    [(kind, value)] = cell.get("userEnteredValue", {"stringValue": ""}).items()
                    assert isinstance(value, {"stringValue": str, "numberValue": int | float, "boolValue": bool}[kind])
                    tab.put(row, column, value)
        elif name == "copyPaste":
            self._paste(details["source"], details["destination"])
        elif name == "findReplace":
            where = details["range"]
            line, column = self._tab(where).lines[where["startRowIndex"]], where["startColumnIndex"]
            if details["includeFormulas"] and getattr(line[column], "text", None) == details["find"]:
                line[column] = Entered(details["replacement"], line[column].result)
        elif name == "appendDimension":
            self._tab(details).rows += details["length"]
        elif name in ("insertDimension", "deleteDimension"):
            self._resize(name == "insertDimension", details["range"], details.get("inheritFromBefore"))
        elif name == "updateSpreadsheetProperties":
            self.title = details["properties"]["title"]
        else:
            where = details.get("range") or details.get("properties") or details["rule"]["ranges"][0]
            if name in ("setDataValidation", "repeatCell") and where.get("startColumnIndex") in self._tab(where).typed:
                raise Refusal(400, "This operation is not allowed on cells in typed columns.")
            self._tab(where).looks.append({name: details})

    def _paste(self, source, target):
        tab, top, column = self._tab(source), source["startRowIndex"], source["startColumnIndex"]
        cell = tab.lines[top][column]
        for row in range(target["startRowIndex"], target["endRowIndex"]):
            moved = Translator(cell.text, "A1").translate_formula(row_delta=row - top)
            tab.put(row, target["startColumnIndex"], Entered(moved, cell.result))

    def _resize(self, inserting, span, inherit):
        tab, start, stop = self._tab(span), span["startIndex"], span["endIndex"]
        size = span["dimension"].lower()
        if inserting and (start > getattr(tab, size) - (not inherit) or (inherit and start == 0)):
            raise Refusal(400, "range.startIndex must be less than the grid size if inheritFromBefore is false.")
        if not inserting and (stop > tab.rows or stop - start >= tab.rows - 1):
            raise Refusal(400, "Sorry, it is not possible to delete all non-frozen rows.")
        setattr(tab, size, getattr(tab, size) + (stop - start) * (1 if inserting else -1))
        if not inserting:
            del tab.lines[start:stop]
        elif size == "rows":
            tab.lines[start:start] = [[] for _ in range(start, stop)]
        else:
            for line in tab.lines:
                line[start:start] = [""] * (stop - start)


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        body, fake = self.rfile.read(int(self.headers.get("Content-Length", 0))), self.server.fake
        try:
            with fake.lock:
                status, answer = fake.answer(self.path.partition("?")[0], self.headers.get("Authorization"), body)
        except Refusal as refusal:
            status, answer = refusal.code, refusal.body
        if status is not None:
            content = (answer if isinstance(answer, str) else json.dumps(answer)).encode()
            self.send_response(status)
            self.send_header("Content-Length", str(len(content)))
            self.end_headers()
            self.wfile.write(content)

    do_GET = do_POST

    def log_message(self, *_):
        pass
