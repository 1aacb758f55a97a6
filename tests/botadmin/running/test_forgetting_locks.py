"""Forgetting beside the table's writer, on a real PostgreSQL, where locks taken in two orders deadlock."""

from tests.server import Server

BESIDE_THE_WRITER = """
from concurrent.futures import ThreadPoolExecutor
from django.db import connection
from botadmin.celery import app
from conversations.turns import inbox
from conversations.forgetting import erasing
from conversations.models import Conversation, TicketRecord
from conversations.tables.models import Table
from slots import catalog
from slots.platform.database import migrate, writing
from tests.server import eventually
from tests.support import example

def blocked():
    with connection.cursor() as cursor:
        return cursor.execute("SELECT 1 FROM pg_locks WHERE NOT granted").fetchone()

migrate()
app.conf.task_always_eager = True
form, asker = catalog.live(catalog.save_form(example("credit-card"))), erasing.Asker("staff")
conversation = inbox.accept(form, "api", "u", "学生，金卡").conversation_id
Table.objects.get_or_create(form_id=form.id)
for work in [(erasing.forget_field, conversation, "identity"), (erasing.forget_user, "api", "u")]:
    with ThreadPoolExecutor() as apart:
        with writing():
            Table.objects.select_for_update().get()
            forgetting = apart.submit(*work, asker)
            eventually(blocked, 60)
            TicketRecord.objects.select_for_update(nowait=True).get()
            Conversation.objects.select_for_update(nowait=True).get()
        forgetting.result()
    print([list(record.ticket.stored.values()) for record in TicketRecord.objects.all()])
"""


def test_forgetting_holds_nothing_that_the_writer_needs_while_it_waits_for_the_table(postgres, tmp_path):
    printed = Server(tmp_path, DATABASE_URL=postgres.new_database()).shell(BESIDE_THE_WRITER)
    assert printed.split() == ["[['金卡']]", "[]"]
