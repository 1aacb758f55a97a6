from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from django.core.management.base import BaseCommand, CommandError
from django.utils.translation import gettext as _

from conversations.tables.ledger import matching, sources, using
from conversations.tables.ledger.models import Ledger
from conversations.tables.models import Table
from slots import catalog
from slots.catalog import LiveForm
from slots.checks import FormError
from slots.files.kept import MAX_BYTES
from slots.files.rows import refusal
from slots.platform.database import migrate


class Command(BaseCommand):
    help = "Makes an existing ledger the form's table. Its rows stay as they are, and tickets go below them."
    requires_system_checks = []

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("slug", metavar="SLUG")
        parser.add_argument("file", metavar="FILE", help="an .xlsx or .csv file, or the address of an online tab")
        parser.add_argument("--sheet", default="", metavar="S", help="by default, the one with most of the headings")
        parser.add_argument(
            "--column",
            action="extend",
            nargs="+",
            default=[],
            metavar="KEY=HEADING",
            help="the column of a field whose label is not its heading; KEY= asks for a new column",
        )

    def handle(self, *args: Any, slug: str, file: str, sheet: str, column: list[str], **options: Any) -> None:
        migrate()
        if (form := catalog.by_slug(slug)) is None:
            raise CommandError(_("There is no form “%s”.") % slug)
        if bad := [pair for pair in column if "=" not in pair]:
            raise CommandError(_("Write --column KEY=HEADING, not “%s”.") % bad[0])
        given = {key.strip(): heading.strip() for key, _is, heading in (pair.partition("=") for pair in column)}
        made = None
        try:
            made = _from_csv(Path(file)) if Path(file).suffix.lower() in sources.TEXT_ENDINGS else None
            self.stdout.write("\n".join(_use(form, _place(form, str(made or file)), sheet, given)))
        except FormError as error:
            if made:
                made.unlink()
            raise CommandError(
                "\n".join([_("Nothing was changed."), *(f"{file}: {each.message}" for each in error.problems)])
            ) from None


def _from_csv(path: Path) -> Path:
    """A CSV file cannot be a live table, so a workbook is made of it, beside it."""
    with sources.explained(), path.open("rb") as stream:
        content = sources.as_workbook(path.name, stream.read(MAX_BYTES + 1))
        if path.with_suffix(".xlsx").exists():
            raise refusal(_("%s exists already. Name that file, or move it away.") % path.with_suffix(".xlsx"))
        return sources.save_new(path.parent, path.stem, content)


def _place(form: LiveForm, file: str) -> Table:
    return sources.named(file if sources.is_address(file) else str(Path(file).expanduser().absolute()), form.id)


def _use(form: LiveForm, place: Table, sheet: str, given: dict[str, str]) -> list[str]:
    before = Ledger.match_of(form.id)
    opened = sources.open_ledger(place, sheet, [*filter(None, given.values()), *matching.sought(form.spec, before)])
    if opened.rivals:
        message = _("Several sheets have these headings: %s. Name the one for new rows with --sheet.")
        raise refusal(message % ", ".join(tab for tab in opened.tabs if tab in (opened.table.sheet, *opened.rivals)))
    prepared = using.use(form, opened, matching.by_heading(form.spec, opened.table, given, before))
    where = " · ".join(filter(None, [place.path or place.spreadsheet, opened.table.sheet]))
    labels = {key: column.heading for key, column in matching.matchable(form.spec).items()}
    report = [
        _("The table of %(slug)s is now %(where)s.") % {"slug": form.spec.slug, "where": where},
        _("Rows that it has already: %d.") % len(opened.table.rows),
        *(f"  {labels[key]} → {heading}" for key, heading in prepared.match.theirs.items() if key in labels),
    ]
    if prepared.added:
        report.append(_("Added at the right: %s.") % ", ".join(prepared.added))
    if prepared.original:
        report.append(_("A copy from before is at %s.") % prepared.original)
    return report
