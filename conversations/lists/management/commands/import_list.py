from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from django.core.management.base import BaseCommand, CommandError
from django.utils.translation import gettext as _

from conversations.lists import following, standing
from conversations.lists.doubts import doubts_of
from slots.checks import FormError
from slots.lists.models import NamedList
from slots.platform.database import migrate


class Command(BaseCommand):
    help = "Makes a named list, such as a roster, from an .xlsx or .csv file, and follows that file from then on."
    requires_system_checks = []

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("name", metavar="NAME")
        parser.add_argument("file", type=Path, metavar="FILE")
        parser.add_argument("--sheet", default="", help="The sheet to read, if the workbook has several.")

    def handle(self, *args: Any, name: str, file: Path, sheet: str, **options: Any) -> None:
        migrate()
        try:
            named = following.start(name, NamedList.Source.PATH, str(Path(file).absolute()), sheet)
        except FormError as error:
            causes = [f"{file}: {problem.message}" for problem in error.problems]
            raise CommandError("\n".join([_("Nothing was imported."), *causes])) from None
        said = _("The list “%(name)s” has %(count)d rows, and follows the file. Its columns: %(headings)s.")
        self.stdout.write(said % {"name": named.name, "count": named.count, "headings": ", ".join(named.headings)})
        if named.stored:
            self.stdout.write(_("Stored, since forms use them: %s.") % ", ".join(named.stored))
        elif not named.used:
            self.stdout.write(_("No form uses it yet, so none of its cells are stored."))
        for warning in filter(None, [standing.fault_of(named.name, named, named.used), *doubts_of(named)]):
            self.stderr.write(warning)
