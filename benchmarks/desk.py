"""Times the desk's pages over one form with 10,000 tickets, on a SQLite database that is thrown away.

python benchmarks/desk.py [TICKETS]
python benchmarks/desk.py forms        Health and an unchanged poll of /chat/, with 10 forms and with 200
"""

import datetime as dt
import json
import os
import statistics
import sys
import tempfile
import time
from pathlib import Path
from typing import Any

ROOT = Path(__file__).resolve().parents[1]
sys.path[0] = str(ROOT)  # in place of this folder, whose file names would hide the product's packages
REPEATS = 21
HEADINGS = f"medians of {REPEATS}\n{'':24}{'ms':>7}{'CPU ms':>8}{'queries':>9}{'bytes':>8}"
STORIES = [
    *[["我要办卡", "学生", "金卡", "是", "2万", "确认"]] * 6,
    ["我要办卡", "搬砖的", "在职", "普卡"],
    ["在职，白金卡", "能分期吗"],
    ["退休，白金卡，额度50万"],
    ["我要办卡", "学生", "转人工"],
]


def copy(rows: list[Any], **changed: object) -> list[Any]:
    def columns(row: Any) -> dict[str, object]:
        return {each.attname: getattr(row, each.attname) for each in row._meta.concrete_fields if not each.primary_key}

    return [type(row)(**columns(row) | changed) for row in rows]


def fill(count: int) -> None:
    """Plays ten conversations for real, and stores copies of them with their turns and journals."""
    from conversations.models import Conversation, JournalEntry, TicketRecord, Turn
    from conversations.turns import running
    from slots import catalog
    from slots.document import from_document
    from slots.platform.database import writing

    form = catalog.save_form(from_document(json.loads((ROOT / "slots/examples/credit-card.json").read_bytes())))
    for place, story in enumerate(STORIES):
        conversation = Conversation.objects.create(form=form, channel="api", user=f"user-{place}")
        Turn.objects.bulk_create(Turn(conversation=conversation, message_id=text, text=text) for text in story)
        running.run_pending(conversation.pk)
    played = [(each, list(each.turns.all()), list(each.journal.all())) for each in TicketRecord.objects.all()]
    with writing():
        TicketRecord.objects.update(created_at=played[0][0].created_at - dt.timedelta(minutes=4 * count))
        for place in range(len(played), count):
            record, said, journal = played[place % len(played)]
            at = record.created_at - dt.timedelta(minutes=4 * (count - place))
            conversation = Conversation.objects.create(form=form, channel="api", user=f"user-{place}")
            dated = ("created_at", "updated_at", "state_since", "submitted_at", "finished_at")
            times = {name: at for name in dated if getattr(record, name)}
            [ticket] = copy([record], number=f"T-{place:06}", conversation_id=conversation.pk, behind=False, **times)
            ticket.save()
            Turn.objects.bulk_create(copy(said, conversation_id=conversation.pk, ticket_id=ticket.pk))
            JournalEntry.objects.bulk_create(copy(journal, ticket_id=ticket.pk))


def measure(count: int) -> None:
    from django.contrib.auth.models import User
    from django.test import Client

    from slots.models import Form
    from slots.platform.access import Role, set_role

    user, client = User.objects.create_user("staff"), Client(SERVER_NAME="localhost")
    set_role(user, Role.STAFF, Form.objects.all())
    client.force_login(user)
    board = "/desk/forms/credit-card/"
    pages = {
        "board": board,
        "board, last page": f"{board}?page={count}",
        "board, search": f"{board}?q=白金",
        "board, unchanged poll": board,
        "inbox": "/desk/",
        "inbox, unchanged poll": "/desk/",
        "handoff count": "/desk/count/",
        "ticket": "/desk/tickets/T-000010/",
        "health": "/desk/health/",
        "charts": f"{board}charts/",
        "not understood": f"{board}misses/",
    }
    print(f"{count} tickets; {HEADINGS}")
    for name, url in pages.items():
        stamp = client.get(url).text.partition('"X-Seen": "')[2][:16]
        report(name, client, url, {"X-Seen": stamp} if "poll" in name else {})


def measure_forms() -> None:
    """Each form has a ticket and a written table. Three of the tickets are the polling visitor's."""
    from django.contrib.auth.models import User
    from django.test import Client

    from conversations.channels.web import visitors
    from conversations.models import Conversation, Turn
    from conversations.tables import sync
    from conversations.turns import running
    from slots import catalog
    from slots.document import from_document

    document = json.loads((ROOT / "slots/examples/credit-card.json").read_bytes())
    admin, visitor = Client(SERVER_NAME="localhost"), Client(SERVER_NAME="localhost")
    admin.force_login(User.objects.create_superuser("admin"))
    visitor.cookies[visitors.COOKIE] = secret = "v" * 43
    print(HEADINGS)
    for first, last in ((0, 10), (10, 200)):
        for place in range(first, last):
            form = catalog.save_form(from_document(document | {"slug": f"form-{place}"}))
            conversation = Conversation.objects.create(
                form=form, channel="web", user=visitors.user_of(secret) if place < 3 else "other"
            )
            Turn.objects.create(conversation=conversation, message_id="1", text="我要办卡")
            running.run_pending(conversation.pk)
        sync.flush()
        chat = "/chat/?form=form-0"
        seen = visitor.get(chat).text.partition('name="seen" value="')[2].partition('"')[0]
        assert visitor.get(f"{chat}&seen={seen}", headers={"HX-Request": "true"}).status_code == 204
        report(f"{last} forms, chat poll", visitor, f"{chat}&seen={seen}", {"HX-Request": "true"})
        report(f"{last} forms, health", admin, "/desk/health/", {})


def report(name: str, client: Any, url: str, headers: dict[str, str]) -> None:
    from django.db import connection
    from django.test.utils import CaptureQueriesContext

    walls, cpus = [], []
    with CaptureQueriesContext(connection) as queries:
        response = client.get(url, headers=headers)
        asked = len(queries)
    assert response.status_code in (200, 204)
    for _ in range(REPEATS):
        wall, cpu = time.perf_counter(), time.process_time()
        client.get(url, headers=headers)
        walls.append((time.perf_counter() - wall) * 1000)
        cpus.append((time.process_time() - cpu) * 1000)
    print(f"{name:24}{statistics.median(walls):7.1f}{statistics.median(cpus):8.1f}{asked:9}{len(response.content):8}")


def main() -> None:
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as home:
        os.environ.update(SLOTSHEET_HOME=home, DJANGO_SETTINGS_MODULE="botadmin.settings")
        os.environ.update(DATABASE_URL="", CELERY_BROKER_URL="", OPENAI_API_KEY="", OPENAI_BASE_URL="")
        import django

        django.setup()
        from slots.platform.database import migrate

        migrate()
        if sys.argv[1:] == ["forms"]:
            measure_forms()
            return
        count = int(sys.argv[1]) if len(sys.argv) > 1 else 10_000
        fill(count)
        measure(count)


if __name__ == "__main__":
    main()
