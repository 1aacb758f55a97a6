from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from django.core.management.base import BaseCommand, CommandError
from django.utils.translation import gettext as _

from slots.catalog import by_slug
from slots.files import write_json, write_workbook
from slots.models import Form
from slots.platform.database import migrate
from slots.text import clean


class Command(BaseCommand):
    help = "Prints a form as JSON, or writes it to a .json or .xlsx file. Secrets are left out."
    requires_system_checks = []

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("slug")
        parser.add_argument("--output", type=Path, metavar="FILE", help="a .json or .xlsx file to write")

    def handle(self, *args: Any, slug: str, output: Path | None, **options: Any) -> None:
        migrate()
        form = by_slug(clean(slug))
        if form is None:
            slugs = ", ".join(Form.objects.values_list("slug", flat=True)) or "-"
            raise CommandError(_("There is no form “%(slug)s”. The forms are: %(all)s") % {"slug": slug, "all": slugs})
        if output is None:
            self.stdout.write(write_json(form.spec).decode())
            return
        write = {".json": write_json, ".xlsx": write_workbook}.get(output.suffix.lower())
        if write is None:
            raise CommandError(_("The file's name must end in .json or .xlsx."))
        try:
            output.write_bytes(write(form.spec))
        except OSError as error:
            message = _("%(file)s cannot be written: %(cause)s. If it is open in Excel, close it.")
            raise CommandError(message % {"file": output, "cause": error.strerror}) from error
        self.stdout.write(_("Wrote %s") % output)
