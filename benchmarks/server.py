"""Measures a real server over HTTP on loopback, with the table on. docs/speed.md explains the figures.

    python benchmarks/server.py turns|stored|memory|workers

It needs the extra `test`; `workers` also needs the extra `server`, PostgreSQL and Redis.
"""

import argparse
import json
import subprocess
import sys
import tempfile
import time
import uuid
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path
from statistics import median, quantiles

import psutil

sys.path.insert(0, str(Path(__file__).resolve().parents[1]))

from tests.fakes.model_server import ModelServer
from tests.server import Server, eventually
from tests.services import Postgres, Redis

Figures = dict[str, object]
FORM, CLIENTS = "credit-card", 20
APPLICATION = ["我要办卡", "学生", "普卡", "首卡", "5000", "确认"]
UNSURE = "窗外的云彩慢慢飘过了山头"  # the offline reader asks the model about it
STORED, MEMORY_TURNS, MODEL_TURNS_A_CLIENT = 100_000, 20_000, 6

# Copies the one finished application, with its turns and journal, as tickets that have moved to the archive.
COPY = """
from django.db import connection
from conversations.models import Conversation, JournalEntry, TicketRecord, Turn
from conversations.tables.models import Archived
from slots.platform.database import writing

numbers = "WITH RECURSIVE copies(n) AS (SELECT 2 UNION ALL SELECT n + 1 FROM copies WHERE n <= {count})"
changed = {{
    Conversation: dict(id="n", ticket_id="n", user="hex(randomblob(16))"),
    TicketRecord: dict(id="n", conversation_id="n", number="'S-' || hex(randomblob(8))", behind="0"),
    Turn: dict(id="NULL", conversation_id="n", ticket_id="n"),
    JournalEntry: dict(id="NULL", ticket_id="n"),
}}
with writing(), connection.cursor() as cursor:
    cursor.execute("PRAGMA cache_size=-500000")
    for model, own in changed.items():
        table, columns = model._meta.db_table, [field.column for field in model._meta.concrete_fields]
        values = ", ".join(own.get(column, f'"{{column}}"') for column in columns)
        cursor.execute(f"{{numbers}} INSERT INTO {{table}} {{tuple(columns)}} SELECT {{values}} FROM copies, {{table}}")
    cursor.execute(f"{{numbers}} INSERT INTO {{Archived._meta.db_table}} (ticket_id, volume) SELECT n, 1 FROM copies")
print(TicketRecord.objects.count())
"""


@contextmanager
def new_server(**env: str) -> Iterator[Server]:
    with tempfile.TemporaryDirectory(prefix="slotsheet-benchmark-") as folder:
        server = Server(Path(folder), **env)
        try:
            yield server
        finally:
            server.stop()


def timed(server: Server, user: str, text: str) -> float:
    start = time.perf_counter()
    server.say(FORM, user, text)
    return 1000 * (time.perf_counter() - start)


def apply(server: Server) -> list[float]:
    user = uuid.uuid4().hex
    return [timed(server, user, text) for text in APPLICATION]


def crowd(server: Server, applications: int) -> list[float]:
    with ThreadPoolExecutor(CLIENTS) as pool:
        return [ms for times in pool.map(apply, [server] * applications) for ms in times]


def require_rows(server: Server, count: int) -> None:
    eventually(lambda: sum(row["状态"] == "完成" for row in server.rows(FORM)) == count, 120)


def mebibytes(server: Server) -> int:
    return psutil.Process(server.process.pid).memory_info().rss >> 20


def cpu_ms(server: Server) -> float:
    return 1000 * sum(psutil.Process(server.process.pid).cpu_times()[:2])


def turns() -> Figures:
    with new_server() as server:
        apply(server.start())
        starts = []
        for _ in range(3):
            server.stop()
            began = time.perf_counter()
            server.start()
            starts.append(time.perf_counter() - began)
        apply(server)
        alone = [ms for _ in range(30) for ms in apply(server)]
        began, cpu = time.perf_counter(), cpu_ms(server)
        together = crowd(server, 200)
        seconds, cpu = time.perf_counter() - began, cpu_ms(server) - cpu
        require_rows(server, 232)
        return {
            "ready_s": round(median(starts), 1),
            "turn_ms": round(median(alone), 1),
            "turns_per_s": round(len(together) / seconds),
            "crowded_p95_ms": round(quantiles(together, n=20)[-1]),
            "cpu_ms_per_turn": round(cpu / len(together), 1),
            "mib": mebibytes(server),
        }


def stored() -> Figures:
    """Two servers take turns, so that both meet the same noise."""
    with new_server() as empty, new_server() as full:
        apply(full.start())
        full.stop()
        copying = full.command("shell", "--verbosity=0", "--command", COPY.format(count=STORED))
        count = int(subprocess.check_output(copying, env=full.env, timeout=900))
        apply(empty.start())
        apply(full.start())
        pairs = [(apply(empty), apply(full)) for _ in range(50)]
        few, many = (median(ms for pair in pairs for ms in pair[side]) for side in (0, 1))
        require_rows(full, 52)
        size = (full.home / "slotsheet.sqlite3").stat().st_size >> 20
    figures = {"tickets": count, "turn_ms_empty": round(few, 1), "turn_ms_full": round(many, 1)}
    return figures | {"ratio": round(many / few, 2), "database_mib": size}


def memory() -> Figures:
    """A thousand users open a ticket each and keep correcting it, so the table has its full size from the start."""
    users, sizes = [uuid.uuid4().hex for _ in range(1000)], {}
    texts = ["我要办卡", "学生", *["改成金卡", "换成普卡"] * MEMORY_TURNS][: MEMORY_TURNS // len(users)]
    with new_server() as server, ThreadPoolExecutor(CLIENTS) as pool:
        apply(server.start())
        for done, text in enumerate(texts, 1):
            list(pool.map(timed, [server] * len(users), users, [text] * len(users)))
            if done % 4 == 0:
                sizes[done * len(users)] = mebibytes(server)
        eventually(lambda: sum(row["卡种"] == "普卡" for row in server.rows(FORM)) == len(users) + 1)
    return {"mib_after_turns": sizes}


def workers() -> Figures:
    """Every turn waits 1 s for a fake model. There are twice as many clients as worker threads."""
    threads, rates = 8, {}
    with Postgres() as postgres, Redis() as redis, ModelServer(delay=1.0) as model:
        env = {"DATABASE_URL": postgres.new_database(), "CELERY_BROKER_URL": redis.url, "OPENAI_MODEL": "m"}
        env |= {"OPENAI_BASE_URL": model.url, "SLOTSHEET_WORKER_THREADS": str(threads), "SLOTSHEET_WEB_THREADS": "64"}
        with new_server(**env) as server:

            def talk(_: int, count: int = MODEL_TURNS_A_CLIENT) -> None:
                user = uuid.uuid4().hex
                for _ in range(count):
                    server.say(FORM, user, UNSURE)

            def warm_up(client: int) -> None:
                """A new worker loads the model's library in its first turn."""
                eventually(lambda: talk(client, 1) is None, 120)

            for count in (1, 2, 4):
                while len(server.workers) < count:
                    server.add_worker()
                if count == 1:
                    apply(server.start("--no-worker"))
                eventually(lambda n=count: server.log.read_text("utf-8").count("The worker is running") == n, 60)
                clients = 2 * threads * count
                with ThreadPoolExecutor(clients) as pool:
                    list(pool.map(warm_up, range(clients)))
                    began, calls = time.perf_counter(), len(model.requests)
                    list(pool.map(talk, range(clients)))
                rate = clients * MODEL_TURNS_A_CLIENT / (time.perf_counter() - began)
                per_turn = (len(model.requests) - calls) / (clients * MODEL_TURNS_A_CLIENT)
                rates[count] = {"turns_per_s": round(rate, 1), "model_calls_per_turn": round(per_turn, 2)}
    return {"threads_per_worker": threads, "by_workers": rates}


if __name__ == "__main__":
    parts: dict[str, Callable[[], Figures]] = {part.__name__: part for part in (turns, stored, memory, workers)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="+", choices=parts)
    for name in parser.parse_args().parts:
        print(name, json.dumps(parts[name]()), flush=True)
