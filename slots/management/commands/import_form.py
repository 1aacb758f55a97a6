from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from django.core.management.base import BaseCommand, CommandError
from django.utils.translation import gettext as _

from slots.catalog import by_slug, save_form
from slots.checks import FormError, Problem
from slots.files import MAX_BYTES, differences, prepare, read_form
from slots.platform.database import migrate, writing
from slots.privacy import store
from slots.spec import FormSpec


class Command(BaseCommand):
    help = "Creates or updates forms, by slug, from .json, .xlsx or .csv files. If any file is bad, nothing changes."
    requires_system_checks = []

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("files", nargs="+", type=Path, metavar="FILE")

    def handle(self, *args: Any, files: list[Path], **options: Any) -> None:
        migrate()
        read: dict[Path, FormSpec] = {}
        faults: list[str] = []
        for file in map(Path, files):
            try:
                read[file] = _read(file, read)
            except FormError as error:
                faults += _lines(file, error)
        report = []
        with writing():
            for file, spec in read.items():
                try:
                    report += _save(prepare(spec, trusted=True))
                except FormError as error:
                    faults += _lines(file, error)
            if faults:
                raise CommandError("\n".join([_("Nothing was imported."), *faults]))
        self.stdout.write("\n".join(report))


def _lines(file: Path, error: FormError) -> list[str]:
    return [f"{file}: {problem.message}" for problem in error.problems]


def _read(file: Path, earlier: dict[Path, FormSpec]) -> FormSpec:
    try:
        with file.open("rb") as stream:
            content = stream.read(MAX_BYTES + 1)
    except OSError as error:
        raise FormError([Problem((), _("The file cannot be opened: %s.") % error.strerror)]) from error
    spec = read_form(file.name, content, store.current())
    for other, taken in earlier.items():
        if taken.slug == spec.slug and taken != spec:
            message = _("%(file)s is also the form “%(slug)s”. Import only one of the two.")
            raise FormError([Problem(("slug",), message % {"file": other, "slug": spec.slug})])
    return spec


def _save(spec: FormSpec) -> list[str]:
    old = by_slug(spec.slug)
    changes = differences(old.spec if old else None, spec)
    save_form(spec, author="import_form")
    outcome = _("Created %s") if old is None else _("Updated %s") if changes else _("Unchanged: %s")
    return [outcome % spec.slug, *(f"  {change}" for change in changes)]
