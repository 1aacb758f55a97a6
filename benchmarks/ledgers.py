"""What a large ledger costs, in seconds of CPU: `python benchmarks/ledgers.py [ROWS...]`.

The ledger has ten columns, one of them a formula, and a totals row. Its rows count toward a limit.
"""

import datetime as dt
import json
import subprocess
import sys
import tempfile
from pathlib import Path

import openpyxl

sys.path.insert(0, str(Path(__file__).resolve().parents[1]))

from tests.server import Server

FORM = {
    "slug": "leave",
    "title": "请假",
    "fields": [{"key": "name", "label": "姓名", "type": "text"}, {"key": "day", "label": "日期", "type": "date"}],
    "limits": [{"type": "unique", "same": ["name", "day"]}],
}
STEPS = """
import io, json, time
from django.core.management import call_command
from django.utils import timezone
from botadmin.admin.ledgers import drafting
from conversations import tickets
from conversations.engine import decide
from conversations.models import Conversation
from conversations.tables import sync, waking, writer
from conversations.tables.ledger import sources
from slots import catalog
from slots.platform.database import writing
from slots.privacy import store
from understanding.changes import Set
waking._send = lambda form_id: None
form, figures, path = catalog.by_slug("leave"), {}, %r
def measure(name, work):
    start = time.process_time()
    work()
    figures[name] = round(time.process_time() - start, 2)
def write():
    while writer.write_table(form):
        pass
    assert not sync.health(form.id).cause
def open_ticket(user):
    talk = Conversation.objects.create(form_id=form.id, channel="api", user=user)
    with writing():
        outcome = decide(form.spec, None, [Set("name", user)], timezone.localtime(), number=tickets.new_number())
        tickets.store_outcome(form, talk, None, outcome, tickets.CHAT)
    write()
measure("draft", lambda: drafting.proposals(sources.open_ledger(sources.named(path, None)), "", store.current()))
measure("use_table", lambda: call_command("use_table", "leave", path, stdout=io.StringIO()))
measure("first_read", write)
open_ticket("first")
measure("new_row", lambda: open_ticket("second"))
with open(path, "ab") as file:
    file.write(b" ")
measure("turn_after_a_save", lambda: sync.read_edits(form, confirming=False))
measure("board_after_a_save", write)
print(json.dumps(figures))
"""


def ledger(path: Path, rows: int) -> None:
    book = openpyxl.Workbook(write_only=True)
    sheet = book.create_sheet()
    sheet.append(["序号", "姓名", "部门", "日期", "天数", "扣款", "事由", "电话", "审批人", "批示"])
    for n in range(rows):
        day = dt.date(2020, 1, 1) + dt.timedelta(n // 10)
        notes = [f"家里有事，第{n}次登记", f"138{n % 500:08}", "主管", "同意"]
        sheet.append([n + 1, f"员工{n % 500}", f"{n % 8}部", day, n % 3 + 1, f"=E{n + 2}*100", *notes])
    sheet.append(["合计", None, None, None, f"=SUM(E2:E{rows + 1})"])
    book.save(path)


if __name__ == "__main__":
    for size in map(int, sys.argv[1:] or ["1000", "10000"]):
        with tempfile.TemporaryDirectory() as folder:
            server, form, book = Server(Path(folder)), Path(folder, "leave.json"), Path(folder, "ledger.xlsx")
            form.write_text(json.dumps(FORM))
            server.run("import_form", str(form))
            ledger(book, size)
            steps = server.command("shell", "--verbosity=0", "--command", STEPS % str(book))
            print(size, subprocess.check_output(steps, env=server.env, text=True).strip())
