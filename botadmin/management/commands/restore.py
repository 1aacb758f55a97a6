from pathlib import Path
from typing import Any

from django.conf import settings
from django.core.management.base import BaseCommand, CommandError, CommandParser
from django.db import DatabaseError

from botadmin.backups import BackupError, restoring
from conversations.models import TicketRecord
from slots.models import Form
from slots.platform import vault
from slots.platform.database import exclusive


class Command(BaseCommand):
    help = "Restores a backup into a new data folder, on SQLite or on an empty PostgreSQL database."
    requires_system_checks = []

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("file", type=Path)

    def handle(self, *args: Any, file: Path, **options: Any) -> None:
        try:
            with exclusive("migrate"):  # a server that starts meanwhile waits
                restoring.restore(file)
        except (BackupError, DatabaseError) as error:
            raise CommandError(str(error)) from None
        except OSError as error:
            raise CommandError(f"{error.filename or file}: {error.strerror}.") from None
        counts = f"{Form.objects.count()} forms and {TicketRecord.objects.count()} tickets"
        self.stdout.write(f"Restored {counts}. The data folder is {settings.SLOTSHEET_HOME}.")
        if warning := vault.warning():
            self.stderr.write(warning)
