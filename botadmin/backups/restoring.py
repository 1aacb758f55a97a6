"""Restoring a backup into a database that holds nothing yet."""

import json
import zipfile
import zlib
from collections.abc import Iterator
from itertools import islice
from pathlib import Path

from django.conf import settings
from django.core.files.base import ContentFile
from django.core.files.storage import default_storage
from django.core.management.color import no_style
from django.db import connection
from django.db.migrations.executor import MigrationExecutor
from django.db.models import DateField, Model

from botadmin.backups import DATABASE, FILES, FORMAT, MANIFEST, SENT, BackupError, schema
from botadmin.home import secret_keys
from conversations.files import storing
from slots.fieldtypes.attachments import ID
from slots.platform.database import apply_migrations, writing

_SIGNS_OF_USE = ("slots.form", "auth.user")


def restore(source: Path) -> None:
    """Builds the tables as the backup had them, fills them in one transaction, and then upgrades them."""
    try:
        archive = zipfile.ZipFile(source)
    except zipfile.BadZipFile:
        raise BackupError(f"{source} is not a Slotsheet backup, or is cut short.") from None
    with archive:
        migrations, files = _checked(archive), _files(archive)
        _require_room(migrations, files)
        MigrationExecutor(connection).migrate(schema.latest(migrations))
        _load(archive, schema.models_after(migrations))
        for name, path in files.items():
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(archive.read(name))
        _restore_sent(archive)
    # The backup brought its own key, and a migration may encrypt with it.
    settings.SECRET_KEY, *settings.SLOTSHEET_OLD_KEYS = secret_keys(settings.SLOTSHEET_HOME)
    apply_migrations()


def _checked(archive: zipfile.ZipFile) -> set[schema.Migration]:
    try:
        manifest = json.loads(archive.read(MANIFEST))
        migrations = {(app, name) for app, name in manifest["migrations"]}
        if manifest["format"] > FORMAT or schema.unknown(migrations):
            raise BackupError("This backup is from a later Slotsheet. Upgrade first.")
        for label in schema.models_after(migrations):
            archive.getinfo(f"{DATABASE}{label}.jsonl")
        whole = archive.testzip() is None
    except (KeyError, TypeError, ValueError, zipfile.BadZipFile, zlib.error):
        whole = False
    if not whole:
        raise BackupError(f"{archive.filename} is not a Slotsheet backup, or is damaged.")
    return migrations


def _files(archive: zipfile.ZipFile) -> dict[str, Path]:
    home: Path = settings.SLOTSHEET_HOME
    names = [name for name in archive.namelist() if name.startswith(FILES) and not name.endswith("/")]
    files = {name: (home / name.removeprefix(FILES)).resolve() for name in names}
    if not all(path.is_relative_to(home) for path in files.values()):
        raise BackupError("This backup names a file outside the data folder, so Slotsheet did not make it.")
    return files


def _restore_sent(archive: zipfile.ZipFile) -> None:
    for entry in archive.namelist():
        if entry.startswith(SENT) and (name := ID.search(entry)):
            place = storing.place_of(name[0], small=not entry.endswith(name[0]))
            if not default_storage.exists(place):  # an id is never used for other bytes
                default_storage.save(place, ContentFile(archive.read(entry)))


def _require_room(migrations: set[schema.Migration], files: dict[str, Path]) -> None:
    present = schema.applied()
    models = schema.models_after(present) if present and present <= migrations else {}
    used = any(models[label]._base_manager.exists() for label in _SIGNS_OF_USE if label in models)
    if used or not present <= migrations or any(path.suffix == ".xlsx" and path.exists() for path in files.values()):
        raise BackupError(
            "There is data here already, and restoring never overwrites any. "
            "Set SLOTSHEET_HOME to a new folder and, if you use it, DATABASE_URL to a new database."
        )


def _load(archive: zipfile.ZipFile, models: dict[str, type[Model]]) -> None:
    with writing(), connection.cursor() as cursor:  # foreign keys are checked at the commit, so any order will do
        for model in models.values():
            cursor.execute(f"DELETE FROM {connection.ops.quote_name(model._meta.db_table)}")  # what migrations put in
        for label, model in models.items():
            instances = _instances(archive, label, model)
            while batch := list(islice(instances, 500)):
                model._base_manager.bulk_create(batch)
        for statement in connection.ops.sequence_reset_sql(no_style(), list(models.values())):
            cursor.execute(statement)


def _instances(archive: zipfile.ZipFile, label: str, model: type[Model]) -> Iterator[Model]:
    fields = {field.attname: field for field in model._meta.concrete_fields}
    for field in fields.values():
        if isinstance(field, DateField):  # these models are copies, so the running ones keep their clocks
            field.auto_now = field.auto_now_add = False
    with archive.open(f"{DATABASE}{label}.jsonl") as file:
        names = json.loads(next(file))
        for line in file:
            pairs = zip(names, json.loads(line), strict=True)
            yield model(**{name: fields[name].to_python(value) for name, value in pairs})
