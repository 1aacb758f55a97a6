"""What the table costs a server: `python benchmarks/tables.py [excel|writer|archive|google|bitable] [ROWS...]`.

Linux only. Each size gets a server of its own, whose credit-card form already has that many finished tickets.
"""

import json
import os
import random
import re
import sys
import tempfile
import threading
import time
import uuid
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from statistics import mean, median, quantiles

sys.path.insert(0, str(Path(__file__).resolve().parents[1]))

from sheets.excel.package import Package
from tests.conversations.tables.bitable.served import SERVE_BITABLE
from tests.fakes.feishu.bitable import FakeBitable
from tests.fakes.feishu.messages import FakeFeishuBot
from tests.fakes.google_sheets import ID, FakeGoogle, key_file
from tests.server import Server, eventually

SLUG = "credit-card"
APPLICATION = ["我要办卡", "学生", "普卡", "首卡", "5000", "确认"]
STEADY_TALKS = 125
FEISHU_DELAY = 0.2  # seconds a call: a guess, since loopback would flatter a writer that makes several in a row
FILL = """
from django.db.models import F
from conversations.models import Conversation, TicketRecord
from conversations.tickets import new_number
model = TicketRecord.objects.get()
talks = Conversation.objects.bulk_create(Conversation(form=model.form, channel="api", user=f"u-{n}") for n in range(%d))
numbers = {new_number() for _ in range(2 * len(talks))} - {model.number}
TicketRecord.objects.bulk_create(
    TicketRecord(number=number, form=model.form, conversation=talk, state="done", data=model.data | {"number": number})
    for talk, number in zip(talks, numbers)
)
"""
ROUNDS = """
import json, os, statistics, time
from conversations.tables import sync, writer
from slots import catalog
form, figures = catalog.by_id(model.form_id), {}
sync.flush()
def cpu_ms(work):
    start = time.process_time()
    work()
    return (time.process_time() - start) * 1000
while writer.write_table(form):
    pass
for changed in (1, 40):
    rounds = []
    for _ in range(9):
        newest = list(TicketRecord.objects.order_by("-pk").values_list("pk", flat=True)[:changed])
        TicketRecord.objects.filter(pk__in=newest).update(revision=F("revision") + 1, behind=True)
        rounds.append(cpu_ms(lambda: writer.write_table(form)))
    figures[f"save_{changed}_cpu_ms"] = statistics.median(rounds)
figures["unchanged_cpu_us"] = cpu_ms(lambda: [sync.read_edits(form, confirming=False) for _ in range(1000)])
for name in ("first_read_cpu_ms", "later_read_cpu_ms"):
    os.utime(sync.location(form))
    figures[name] = cpu_ms(lambda: sync.read_edits(form, confirming=False))
print(json.dumps(figures))
"""
ARCHIVE = """
import datetime as dt, json, time
from django.utils import timezone
from conversations.tables import models, writer
from slots import catalog
form = catalog.by_id(model.form_id)
while writer.write_table(form):
    pass
scattered = TicketRecord.objects.annotate(fifth=F("pk") % 5).exclude(fifth=0)
scattered.update(updated_at=timezone.now() - dt.timedelta(days=40))
models.Table.objects.update(archive_days=30, tidy_at=timezone.now())
start, rounds = time.process_time(), 1
while writer.write_table(form):
    rounds += 1
assert not models.Table.objects.get(pk=form.id).trouble
print(json.dumps({"archived": models.Archived.objects.count(), "rounds": rounds, "cpu_s": time.process_time() - start}))
"""
TO_GOOGLE = """
from conversations.tables import google, moving
from sheets.google import parse_key
from slots import catalog
google.set_key(parse_key(%r))
moving.move(catalog.by_slug(%r), spreadsheet=%r, tab=0)
"""


def timed_application(server: Server, user: str = "") -> list[float]:
    user, times = user or uuid.uuid4().hex, []
    for text in APPLICATION:
        start = time.perf_counter()
        ticket = server.say(SLUG, user, text)["ticket"]
        times.append(time.perf_counter() - start)
    assert ticket["state"] == "done"
    return times


def lag(server: Server) -> float:
    """Seconds from a turn's answer until its row shows it."""
    user = uuid.uuid4().hex
    server.say(SLUG, user, APPLICATION[0])
    start = time.perf_counter()
    while not server.ticket(SLUG, user)["synced"]:
        time.sleep(0.03)
    return time.perf_counter() - start


@contextmanager
def lags_meanwhile(server: Server) -> Iterator[list[float]]:
    lags: list[float] = []
    stop = threading.Event()

    def probe() -> None:
        while not stop.wait(random.uniform(0, 0.6)):
            lags.append(lag(server))

    threads = [threading.Thread(target=probe) for _ in range(2)]
    for thread in threads:
        thread.start()
    try:
        yield lags
    finally:
        stop.set()
        for thread in threads:
            thread.join()


def p95(values: list[float]) -> float:
    return quantiles(values, n=20, method="inclusive")[-1]


def cpu_seconds(server: Server) -> float:
    return sum(map(int, Path(f"/proc/{server.process.pid}/stat").read_text().split()[13:15])) / 100


def peak_mib(server: Server) -> float:
    return int(re.findall(r"VmHWM:\s*(\d+)", Path(f"/proc/{server.process.pid}/status").read_text())[0]) / 1024


@contextmanager
def filled(rows: int, setup: str = "", **env: str) -> Iterator[Server]:
    with tempfile.TemporaryDirectory() as folder, Server(Path(folder), **env) as server:
        timed_application(server, "first")
        server.shell(FILL % rows + setup)
        lag(server)  # rows are written oldest first, so all the others are there by now
        yield server


def edit_seconds(server: Server) -> float:
    """How long the first turn takes after staff have saved the workbook."""
    server.say(SLUG, "edited", APPLICATION[0])
    server.say(SLUG, "edited", "退休")
    lag(server)
    path = server.home / "tables" / f"{SLUG}.xlsx"
    package, part = Package(path.read_bytes()), "xl/worksheets/sheet1.xml"
    package.parts[part] = package.parts[part].replace("退休".encode(), "在职".encode())
    path.with_suffix(".new").write_bytes(package.pack())
    path.with_suffix(".new").replace(path)
    start = time.perf_counter()
    assert server.say(SLUG, "edited", "金卡")["ticket"]["values"]["identity"] == "在职"
    return time.perf_counter() - start


def excel(rows: int) -> dict[str, float]:
    with filled(rows) as server:
        used = cpu_seconds(server)
        turns_alone = [seconds for _ in range(50) for seconds in timed_application(server)]
        figures = {"turn_ms": median(turns_alone) * 1000, "mean_turn_ms": mean(turns_alone) * 1000}
        figures["cpu_ms_a_turn"] = (cpu_seconds(server) - used) / len(turns_alone) * 1000
        with lags_meanwhile(server) as lags:
            while len(lags) < 30:
                timed_application(server)
        figures["row_p95_s"] = p95(lags)
        with lags_meanwhile(server) as lags, ThreadPoolExecutor(20) as pool:
            start = time.perf_counter()
            turns = sum(map(len, pool.map(lambda _: timed_application(server), range(200))))
            figures["turns_per_s"] = turns / (time.perf_counter() - start)
        figures["row_p95_at_full_load_s"] = p95(lags)
        return figures | {"turn_after_a_save_s": edit_seconds(server), "peak_mib": peak_mib(server)}


def alone(script: str, rows: int) -> dict[str, float]:
    """The writer and the reader without a server, in CPU time, which a busy machine disturbs least."""
    with tempfile.TemporaryDirectory() as folder:
        with Server(Path(folder)) as server:
            timed_application(server, "first")
        return json.loads(server.shell(FILL % rows + script))


def steady_load(server: Server) -> dict[str, float]:
    """100 applications, of 6 turns each, begin in each minute. The run outlasts a minute's quota."""
    with lags_meanwhile(server) as lags, ThreadPoolExecutor(20) as pool:
        start, used, talks = time.time(), cpu_seconds(server), []
        for number in range(STEADY_TALKS):
            time.sleep(max(0, start + number * 0.6 - time.time()))
            talks.append(pool.submit(timed_application, server))
        times = [talk.result() for talk in talks]
        minutes = (time.time() - start) / 60
    return {
        "turns_per_minute": (sum(map(len, times)) + len(lags)) / minutes,
        "row_p95_s": p95(lags),
        "turn_ms": median(seconds for talk in times for seconds in talk[:-1]) * 1000,
        "confirming_turn_s": median(talk[-1] for talk in times),
        "peak_mib": peak_mib(server),
        "cores_used": (cpu_seconds(server) - used) / (minutes * 60),
        "machine_load": os.getloadavg()[0],
    }


def google(rows: int) -> dict[str, float]:
    setup = TO_GOOGLE % (key_file(), SLUG, ID)
    with FakeGoogle() as fake, filled(rows, setup, SLOTSHEET_GOOGLE_URL=fake.url) as server:
        start, figures = time.time(), steady_load(server)
        eventually(lambda: sum("完成" in line for line in fake.tabs[0].lines) == rows + 1 + STEADY_TALKS)
        used = {f"{kind}s_per_minute": sum(0 <= at - start < 60 for at in ats) for kind, ats in fake.times.items()}
        return figures | used | {"refused_429": fake.refused}


def bitable(rows: int) -> dict[str, float]:
    """The same load. Then staff edit ten rows, one by one, and each edit's event comes over the bot's connection."""
    with FakeFeishuBot() as feishu:
        base, feishu.delay = FakeBitable(feishu), FEISHU_DELAY
        with filled(rows, SERVE_BITABLE % SLUG, **feishu.env) as server:
            eventually(lambda: feishu.connected)
            moved, start, table = len(feishu.calls), time.time(), list(base.tables)[-1]
            figures = steady_load(server)
            figures["calls_per_minute"] = (len(feishu.calls) - moved) / (time.time() - start) * 60
            done = rows + 1 + STEADY_TALKS
            eventually(lambda: sum(row["状态"] == "完成" for row in base.rows(table).values()) == done)
            time.sleep(5)
            before, edits = len(feishu.calls), []
            for record_id, row in [each for each in base.rows(table).items() if each[1]["状态"] == "收集信息"][:10]:
                began = time.perf_counter()
                base.edit(table, record_id, {"状态": "转人工"})
                eventually(lambda user=row["用户"]: server.ticket(SLUG, user)["state"] == "handoff")
                edits.append(time.perf_counter() - began)
                time.sleep(3)
            figures |= {"slowest_edit_s": max(edits), "calls_an_edit": (len(feishu.calls) - before) / len(edits)}
            before = len(feishu.calls)
            for text in APPLICATION:
                server.say(SLUG, "alone", text)
                time.sleep(3)
            figures["calls_a_lone_turn"] = (len(feishu.calls) - before) / len(APPLICATION)
            return figures | {"calls_to_move": moved, "refused_too_fast": feishu.too_fast}


if __name__ == "__main__":
    kind, *sizes = sys.argv[1:] or ["excel"]
    modes: dict[str, Callable[[int], dict[str, float]]] = {
        "excel": excel,
        "writer": partial(alone, ROUNDS),
        "archive": partial(alone, ARCHIVE),
        "google": google,
        "bitable": bitable,
    }
    for size in map(int, sizes or (0, 1000, 10_000)):
        measured = modes[kind](size)
        print(json.dumps({"rows": size} | {name: round(value, 2) for name, value in measured.items()}), flush=True)
