"""Making a backup while the server runs."""

import base64
import io
import json
import os
import tempfile
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from django.conf import settings
from django.db import connection, transaction
from django.db.models import Model
from django.utils import timezone

from botadmin.backups import DATABASE, FILES, FORMAT, MANIFEST, SENT, BackupError, schema
from conversations.files import storing

_KEPT = ("secret_key", "examples-loaded", "tables/**/*")


def save(target: Path) -> None:
    """The file appears whole or not at all, and only its owner can read it."""
    with tempfile.TemporaryDirectory(dir=target.parent, prefix=".backup-") as scratch:
        draft = Path(scratch) / "draft"
        with open(draft, "wb", opener=lambda path, flags: os.open(path, flags, 0o600)) as file:
            with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED, strict_timestamps=False) as archive:
                # Files first: a table older than the database is caught up, but a newer one has rows unknown to it.
                _add_files(archive)
                with _snapshot():
                    _add_database(archive)
                    sent = _sent_files()
                # Exactly those that the database knows of, or forgetting could not reach them after a restore.
                for place in (storing.place_of(name, small=small) for name in sent for small in (False, True)):
                    storing.copy_to(archive, place, SENT + place)
            file.flush()
            os.fsync(file.fileno())
        draft.replace(target)


def _add_files(archive: zipfile.ZipFile) -> None:
    home: Path = settings.SLOTSHEET_HOME
    for path in sorted(path for pattern in _KEPT for path in home.glob(pattern)):
        if path.is_file() and not path.name.startswith((".", "~$")):  # drafts, and Excel's lock files
            with suppress(FileNotFoundError):
                archive.writestr(FILES + path.relative_to(home).as_posix(), path.read_bytes())


@contextmanager
def _snapshot() -> Iterator[None]:
    """Every read inside sees one moment, and holds up no writer."""
    with connection.cursor() as cursor:
        if connection.vendor == "sqlite":
            cursor.execute("BEGIN DEFERRED")  # Django's own would be IMMEDIATE, and stop every turn
            try:
                yield
            finally:
                cursor.execute("ROLLBACK")
        else:
            with transaction.atomic():
                cursor.execute("SET TRANSACTION ISOLATION LEVEL REPEATABLE READ, READ ONLY")
                yield


def _add_database(archive: zipfile.ZipFile) -> None:
    migrations = schema.applied()
    if not migrations:
        raise BackupError(f"There is nothing to back up in {settings.SLOTSHEET_HOME}. Check SLOTSHEET_HOME.")
    if schema.unknown(migrations):
        raise BackupError("This data is from a later Slotsheet. Back it up with that release.")
    for label, model in schema.models_after(migrations).items():
        with io.TextIOWrapper(archive.open(f"{DATABASE}{label}.jsonl", "w", force_zip64=True), "utf-8") as file:
            file.writelines(f"{json.dumps(line, ensure_ascii=False, default=_text)}\n" for line in _lines(model))
    manifest = {"format": FORMAT, "made_at": timezone.now().isoformat(), "migrations": sorted(migrations)}
    archive.writestr(MANIFEST, json.dumps(manifest))


def _sent_files() -> list[str]:
    model = schema.models_after(schema.applied()).get("files.sentfile")  # data from before files has no such table
    return list(model._base_manager.exclude(turn=None, ticket=None).values_list("name", flat=True)) if model else []


def _lines(model: type[Model]) -> Iterator[object]:
    names = [field.attname for field in model._meta.concrete_fields]
    yield names
    yield from model._base_manager.order_by("pk").values_list(*names).iterator()


def _text(value: object) -> str:
    """As the field's `to_python` reads it back."""
    return base64.b64encode(value).decode() if isinstance(value, bytes | memoryview) else str(value)
