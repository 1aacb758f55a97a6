"""How `d0c0259.zip` was made. Run it with a released version's code on the path: make_data.py NEW_FILE.zip

No worker runs, so nothing is sent, and the deliveries are left waiting. The tests replace RECEIVER by a fake's address.
"""

import json
import os
import shutil
import sys
import tempfile
from dataclasses import replace
from pathlib import Path

RECEIVER = "http://receiver.invalid"
SECRETS = {
    "action": "whsec_YWN0aW9uLXNlY3JldC1vZi10ZXN0cw==",
    "handoff": "whsec_aGFuZG9mZi1zZWNyZXQtb2YtdGVzdHM=",
    "secret": "fake-app-secret-8Hq2",
    "token": "fakeCallbackToken7",
    "aes_key": "abcdefghijklmnopqrstuvwxyz0123456789ABCDEFG",
    "access": "fake-access-token-kept",
    "robot": "0a1b2c3d-fake-robot-key",
    "site": "fake-chat-box-secret",
    "model": "sk-fake-model-key",
    "google": "fake-google-private-key",
}
SAID = {
    "open": ["我要办卡", "学生", "普卡"],
    "executing": ["我要办卡", "在职", "金卡", "首卡", "2万", "确认"],
    "handoff": ["我要办卡", "退休", "转人工"],
}


def fill(folder):
    from conversations.actions.models import HandoffNotice
    from conversations.assist.models import ModelSetting
    from django.core.management import call_command
    from django.db import connection
    from django.utils import timezone

    from botadmin import first_run
    from conversations import inbox, tickets, turns
    from conversations.channels.embed.models import Site
    from conversations.channels.wecom.models import AccessToken, Setting
    from conversations.models import TicketRecord
    from conversations.tables import google, sync
    from slots import catalog
    from slots.spec import Action, WeCom

    call_command("migrate", verbosity=0)
    first_run.load_examples_once()
    app = WeCom("ww0123456789abcdef", "1000002", *(SECRETS[name] for name in ("secret", "token", "aes_key")))
    action = Action("webhook", f"{RECEIVER}/action", SECRETS["action"])
    form = catalog.save_form(replace(catalog.by_slug("credit-card").spec, action=action, wecom=app))
    HandoffNotice.objects.create(form=form, url=f"{RECEIVER}/handoff", secret=SECRETS["handoff"])
    Setting.objects.create(form=form, robot_key=SECRETS["robot"], site_url="https://desk.example.com")
    AccessToken.objects.create(app="a", token=SECRETS["access"], expires_at=timezone.now())
    Site.objects.create(form=form, origin="https://shop.example.com", secret=SECRETS["site"])
    ModelSetting.objects.create(pk=1, api_key=SECRETS["model"])
    google.set_key({"client_email": "bot@example.com", "private_key": SECRETS["google"], "private_key_id": "1"})
    for user, texts in SAID.items():
        for text in texts:
            turns.run_pending(inbox.accept(catalog.live(form), "api", user, text).conversation_id)
    sync.flush()
    found = {each.conversation.user: tickets.describe(catalog.live(form), each) for each in TicketRecord.objects.all()}
    (folder / "tickets.json").write_text(json.dumps(found))
    for ending in ("json", "xlsx"):
        call_command("export_form", "credit-card", output=folder / f"credit-card.{ending}")
    call_command("backup", str(folder / "backup.zip"))
    connection.close()


if __name__ == "__main__":
    import django

    with tempfile.TemporaryDirectory() as scratch:
        os.environ.update(SLOTSHEET_HOME=f"{scratch}/home", DJANGO_SETTINGS_MODULE="botadmin.settings")
        django.setup()
        fill(Path(scratch))
        shutil.make_archive(sys.argv[1].removesuffix(".zip"), "zip", scratch)
