"""What release d0c0259 stored opens whole. `make_data.py` says what is in its data folder."""

import json
import shutil
import sqlite3
import zipfile
from contextlib import closing
from pathlib import Path

import pytest
from standardwebhooks import Webhook

from tests.fakes.receiver import Receiver
from tests.fakes.wecom import FakeWeCom
from tests.server import Server, eventually
from tests.services import Postgres
from tests.upgrade.make_data import RECEIVER, SECRETS

FORM = "credit-card"
READ_SECRETS = """
from conversations.channels.embed.models import Site
from conversations.tables.models import GoogleAccount
from conversations.turns.assist.models import ModelSetting
from slots import catalog
from slots.document import to_document
form = to_document(catalog.by_slug("credit-card").spec, secrets=True)
print(form, Site.objects.get().secret, ModelSetting.objects.get().api_key, GoogleAccount.objects.get().key)
"""


@pytest.fixture
def old(tmp_path):
    shutil.unpack_archive(Path(__file__).with_name("d0c0259.zip"), tmp_path)
    return tmp_path


def unread_secrets(server):
    read = server.shell(READ_SECRETS)
    return [name for name, secret in SECRETS.items() if secret not in read and name != "access"]  # that one had expired


def plain_secrets(content):
    return [name for name, secret in SECRETS.items() if secret.encode() in content]


def test_the_data_folder_goes_on_and_keeps_no_secret_in_plain_text(old):
    database = old / "home" / "slotsheet.sqlite3"
    assert plain_secrets(database.read_bytes()) == list(SECRETS)
    with Receiver() as receiver, FakeWeCom() as wecom:
        with closing(sqlite3.connect(database)) as stored, stored:
            stored.execute("PRAGMA secure_delete=ON")
            for table, column in (("slots_form", "definition"), ("actions_handoffnotice", "url")):
                addresses = (RECEIVER, receiver.url.partition("/hook")[0])
                stored.execute(f"UPDATE {table} SET {column} = replace({column}, ?, ?)", addresses)
        with Server(old, SLOTSHEET_WECOM_API=wecom.url) as server:
            assert plain_secrets(b"".join(path.read_bytes() for path in server.home.glob("*.sqlite3*"))) == []

            eventually(lambda: len(receiver.calls) == 2 and wecom.group)  # the deliveries that were waiting
            for headers, body in receiver.calls:
                Webhook(SECRETS[json.loads(body).get("type", "action")]).verify(body, headers)
            eventually(lambda: server.ticket(FORM, "executing")["state"] == "done")

            for user, ticket in json.loads((old / "tickets.json").read_text()).items():
                assert [server.ticket(FORM, user)[key] for key in ("id", "values")] == [ticket["id"], ticket["values"]]
            assert server.say(FORM, "open", "首卡")["ticket"]["asking"] == "limit"
            eventually(lambda: [row["是否首卡"] for row in server.rows(FORM) if row["用户"] == "open"] == ["是"])

            server.say(FORM, "open", "转人工")
            eventually(lambda: len(receiver.calls) == 3 and len(wecom.group) == 2)
            assert "https://desk.example.com/desk/" in wecom.group[1]


def test_old_form_files_change_nothing_and_keep_the_notices_and_secrets(old):
    server = Server(old)
    server.run("import_form", str(old / f"{FORM}.json"))
    server.run("import_form", str(old / f"{FORM}.xlsx"))
    exported = json.loads(server.run("export_form", FORM))
    assert [notice["via"] for notice in exported.pop("notify")] == ["webhook", "wecom_group"]
    assert exported == json.loads((old / f"{FORM}.json").read_bytes())
    assert unread_secrets(server) == []


def test_an_old_backup_restores_and_so_does_the_next(old):
    with Postgres() as postgres:
        first = Server(old / "first", DATABASE_URL=postgres.new_database())
        first.run("restore", str(old / "backup.zip"))
        first.run("backup", str(old / "next.zip"))
    with zipfile.ZipFile(old / "next.zip") as backup:
        assert plain_secrets(b"".join(map(backup.read, backup.namelist()))) == []
    second = Server(old / "second")
    assert "3 tickets" in second.run("restore", str(old / "next.zip"))
    assert (unread_secrets(second), len(second.rows(FORM))) == ([], 3)
