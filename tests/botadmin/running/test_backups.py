import json
import threading
import zipfile
from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.conversations.files.support import PDF, photo, stored
from tests.server import Server, eventually
from tests.support import ROOT

FORM = "class-dinner"


@pytest.fixture(scope="module")
def original(tmp_path_factory):
    """A stopped server, and the backup that was made while a user kept adding people."""
    folder, done = tmp_path_factory.mktemp("original"), threading.Event()

    def keep_adding():
        for _ in range(2000):
            if not done.wait(0.02):
                server.say(FORM, "busy", "再加一个人")
                server.say(FORM, "busy", "改成10个人")

    with Server(folder) as server, ThreadPoolExecutor(1) as pool:
        server.first = server.say(FORM, "ann", "帮我组织聚餐，10个人", message_id="m")
        server.say(FORM, "busy", "帮我组织聚餐，10个人")
        eventually(lambda: len(server.rows(FORM)) == 2)
        talking = pool.submit(keep_adding)
        try:
            server.backup = server.run("backup", str(folder)).splitlines()[-1]
        finally:
            done.set()
        talking.result()
    return server


def table(backup, label):
    with zipfile.ZipFile(backup) as archive:
        names, *lines = map(json.loads, archive.read(f"database/{label}.jsonl").splitlines())
    return [dict(zip(names, line, strict=True)) for line in lines]


def test_a_backup_shows_one_moment(original):
    busy = table(original.backup, "conversations.ticketrecord")[1]
    turns = [turn for turn in table(original.backup, "conversations.turn") if turn["ticket_id"] == busy["id"]]
    journal = [line for line in table(original.backup, "conversations.journalentry") if line["ticket_id"] == busy["id"]]
    assert len(turns) == busy["revision"] == journal[-1]["revision"] > 1


def test_it_moves_to_postgresql_and_back_and_the_conversation_goes_on(original, postgres, tmp_path):
    (tmp_path / "back").mkdir()
    moved, back = Server(tmp_path, DATABASE_URL=postgres.new_database()), Server(tmp_path / "back")
    moved.run("restore", original.backup)
    moved.run("backup", str(tmp_path / "again.zip"))
    for label in ("slots.form", "auth.user", "conversations.turn", "conversations.ticketrecord"):
        assert table(tmp_path / "again.zip", label) == table(original.backup, label)
    back.run("restore", str(tmp_path / "again.zip"))
    for server in (moved, back):
        server._token = original.token
        assert (server.home / "secret_key").read_bytes() == (original.home / "secret_key").read_bytes()
        with server:
            assert server.say(FORM, "ann", "any", message_id="m") == original.first
            server.say(FORM, "ann", "再加两个人")
            server.say(FORM, "new", "帮我组织聚餐，3个人")
            wanted = {"ann": 12, "new": 3, "busy": int(server.ticket(FORM, "busy")["values"]["people"])}
            eventually(lambda s=server, w=wanted: {row["用户"]: row["人数"] for row in s.rows(FORM)} == w)


def test_files_that_users_sent_come_back(tmp_path):
    (tmp_path / "new").mkdir()
    old, new = Server(tmp_path), Server(tmp_path / "new", SLOTSHEET_FILES=str(tmp_path / "elsewhere" / "files"))
    old.run("import_form", str(ROOT / "slots" / "examples" / "repair-dispatch.json"))
    old.shell(
        "from conversations.files import storing; from conversations.turns import inbox; from slots import catalog;"
        f"inbox.accept(catalog.by_slug('repair-dispatch'), 'api', 'ann', '', files=[{photo()!r}]);"
        f"storing.take_in('api', 'nobody', [{PDF!r}])"  # its message was never stored
    )
    new.run("restore", old.run("backup", str(tmp_path)).splitlines()[-1])
    pictures = [name for name in stored(old.home) if name.endswith(".jpg")]
    assert len(pictures) == 2 and stored(tmp_path / "elsewhere") == pictures


def test_a_list_comes_back_without_its_file(tmp_path):
    (tmp_path / "new").mkdir()
    old, new, stock = Server(tmp_path), Server(tmp_path / "new"), tmp_path / "stock.csv"
    stock.write_text("物品,库存\n白板笔,7\n", "utf-8")
    old.run("import_form", str(ROOT / "slots" / "examples" / "supplies.json"))
    old.run("import_list", "示例库存", str(stock))
    stock.unlink()
    new.run("restore", old.run("backup", str(tmp_path)).splitlines()[-1])
    asked = (
        "from slots import catalog; print(catalog.by_slug('supplies').spec.by_key['items'].directory.rows('白板笔'))"
    )
    assert "'库存': '7'" in new.shell(asked)


def rewritten(backup, target, change):
    with zipfile.ZipFile(backup) as old, zipfile.ZipFile(target, "w") as new:
        files = {name: old.read(name) for name in old.namelist()}
        manifest = json.loads(files["manifest.json"])
        change(manifest, files)
        for name, content in (files | {"manifest.json": json.dumps(manifest)}).items():
            new.writestr(name, content)
    return str(target)


def test_an_older_releases_backup_is_upgraded(original, tmp_path):
    def before_limits(manifest, files):
        manifest["migrations"] = [each for each in manifest["migrations"] if each[0] != "limits"]
        del files["database/limits.book.jsonl"], files["database/limits.place.jsonl"]

    server = Server(tmp_path)
    assert "2 tickets" in server.run("restore", rewritten(original.backup, tmp_path / "old.zip", before_limits))
    server.run("migrate", "--check")


def test_what_would_lose_data_is_refused(original, tmp_path):
    fresh = Server(tmp_path)
    later = rewritten(original.backup, tmp_path / "later.zip", lambda m, _: m["migrations"].append(["slots", "9999"]))
    stray = rewritten(original.backup, tmp_path / "stray.zip", lambda _, files: files.update({"files/../x": b""}))
    (tmp_path / "text.zip").write_text("not a backup")
    assert "never overwrites" in original.refusal("restore", original.backup)
    assert "exists already" in original.refusal("backup", original.backup)
    assert "later Slotsheet" in fresh.refusal("restore", later)
    assert "outside the data folder" in fresh.refusal("restore", stray)
    assert "not a Slotsheet backup" in fresh.refusal("restore", str(tmp_path / "text.zip"))
    assert "nothing to back up" in fresh.refusal("backup", str(tmp_path))
