"""Measures limits and a user's earlier tickets on a real server over HTTP. docs/speed.md explains the figures.

python benchmarks/jobs.py limit|earlier|rush
"""

import json
import sys
import time
from collections import Counter, defaultdict
from concurrent.futures import ThreadPoolExecutor
from statistics import median
from typing import Any

from server import Figures, Server, new_server

STORED, EARLIER, USERS, PLACES, ROUNDS = 50_000, 2_000, 500, 100, 40
COURTS = [f"{number}号场" for number in range(1, 11)]
FIELDS = [
    {"key": "day", "label": "日期", "type": "date"},
    {"key": "start", "label": "开始时间", "type": "time"},
    {"key": "end", "label": "结束时间", "type": "time"},
    {"key": "court", "label": "场地", "type": "choice", "options": [{"value": each} for each in COURTS]},
]
OVERLAP = {"type": "overlap", "same": ["court", "day"], "from": "start", "to": "end"}

# Archived bookings of an hour each: ten a day on each court, from 2031 on.
SEED = """
import datetime as dt
from conversations.engine import Answer, Ticket
from conversations.limits import booking
from conversations.limits.models import Book
from conversations.models import Conversation, TicketRecord
from conversations.tables.models import Archived
from slots import catalog
from slots.models import Form

form = catalog.live(Form.objects.get(slug={slug!r}))
owner = Conversation.objects.create(form_id=form.id, channel="api", user="regular")
def record(n):
    day, hour = dt.date(2031, 1, 1) + dt.timedelta(days=n // 100), 8 + n % 10
    values = dict(day=str(day), start=f"{{hour:02}}:00", end=f"{{hour + 1:02}}:00", court={courts!r}[n // 10 % 10])
    answers = {{key: Answer("filled", value, "2026-01-01T00:00:00+08:00") for key, value in values.items()}}
    ticket = Ticket(f"S-{{form.id}}-{{n}}", "done", answers, submitted_at="2026-01-01T00:00:00+08:00", in_force=True)
    columns = dict(form_id=form.id, conversation=owner, state="done", behind=False)
    return TicketRecord(number=ticket.number, data=ticket.to_json(), **columns)
made = TicketRecord.objects.bulk_create(map(record, range({count})), batch_size=500)
Archived.objects.bulk_create([Archived(ticket=each, volume=1) for each in made], batch_size=500)
Book.objects.all().delete()
booking.bring_up_to_date(form)
"""


def add_form(server: Server, slug: str, stored: int = 0, **rest: Any) -> None:
    path = server.home.parent / f"{slug}.json"
    path.write_text(
        json.dumps({"slug": slug, "title": "订场", "triggers": ["订场"], "fields": FIELDS, **rest}), "utf-8"
    )
    server.run("import_form", str(path))
    server.shell(SEED.format(slug=slug, count=stored, courts=COURTS))


def book(server: Server, slug: str, user: str, place: int) -> dict[str, float]:
    """The time of each turn, in ms. The booking is in the evening of a day that is full until then."""
    day = f"2031年{1 + place // 28}月{1 + place % 28}日"
    turns = {"open": "我要订场", "day": day, "start": "19:00", "end": "20:00", "court": COURTS[0], "yes": "确认"}
    times = {}
    for name, text in turns.items():
        start = time.perf_counter()
        ticket = server.say(slug, user, text)["ticket"]
        times[name] = 1000 * (time.perf_counter() - start)
    assert ticket["state"] == "done", ticket
    return times


def compare(server: Server, cases: dict[str, tuple[str, str]]) -> Figures:
    """The cases take turns, so that both meet the same noise. A user without a name is a new one each time."""
    spent = defaultdict(list)
    for place in range(ROUNDS):
        for name, (slug, user) in list(cases.items())[:: 1 if place % 2 else -1]:
            for turn, ms in book(server, slug, user or f"user{place}", place).items():
                spent[turn, name].append(ms)
    return {f"{turn}_{name}_ms": round(median(times), 1) for (turn, name), times in sorted(spent.items())}


def limit() -> Figures:
    with new_server() as server:
        add_form(server, "plain", STORED)
        add_form(server, "limited", STORED, limits=[OVERLAP])
        return compare(server.start(), {"without": ("plain", ""), "with": ("limited", "")})


def earlier() -> Figures:
    with new_server() as server:
        add_form(server, "plain", EARLIER)
        return compare(server.start(), {"newcomer": ("plain", "newcomer"), "regular": ("plain", "regular")})


def rush() -> Figures:
    with new_server() as server, ThreadPoolExecutor(USERS) as pool:
        add_form(server, "rush", fields=FIELDS[-1:], limits=[{"type": "capacity", "same": ["court"], "max": PLACES}])
        users = [f"user{number}" for number in range(USERS)]
        server.start()
        for user in users:
            server.say("rush", user, f"我要订场，{COURTS[0]}")
        start = time.perf_counter()
        states = Counter(pool.map(lambda user: server.say("rush", user, "确认")["ticket"]["state"], users))
        return {**states, "seconds": round(time.perf_counter() - start, 1)}


if __name__ == "__main__":
    print(json.dumps({"limit": limit, "earlier": earlier, "rush": rush}[sys.argv[1]](), indent=1))
