import os
from pathlib import Path
from typing import Any

from django.core.management.base import BaseCommand, CommandError, CommandParser
from django.db import OperationalError
from django.utils import timezone

from botadmin.backups import BackupError, saving


class Command(BaseCommand):
    help = "Copies the database and the tables into one zip file. The server may go on running."
    requires_system_checks = []

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("file", nargs="?", type=Path, default=Path(), help="a new file, or a folder to put one in")

    def handle(self, *args: Any, file: Path, **options: Any) -> None:
        target = file / f"slotsheet-{timezone.localtime():%Y%m%d-%H%M%S}.zip" if file.is_dir() else file
        if target.exists():
            raise CommandError(f"{target} exists already. Give a new name, or a folder.")
        try:
            saving.save(target)
        except (BackupError, OperationalError) as error:
            raise CommandError(str(error)) from None
        except OSError as error:
            raise CommandError(f"Could not write {target}: {error.strerror}.") from None
        self.stdout.write("The backup holds users' answers and the forms' secrets. Keep it as safe as the server.")
        if os.environ.get("SLOTSHEET_SECRET_KEY"):
            self.stdout.write("SLOTSHEET_SECRET_KEY is not in it. Keep that too: the secrets open only with it.")
        self.stdout.write(str(target.resolve()))
