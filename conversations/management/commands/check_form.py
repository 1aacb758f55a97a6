import json
from argparse import ArgumentParser
from typing import Any

from django.core.management.base import BaseCommand, CommandError
from django.utils import timezone
from django.utils.translation import gettext as _

from conversations.trials.checking import Result, check
from slots.catalog import by_slug
from slots.platform.database import migrate
from slots.privacy import store
from slots.text import clean


class Command(BaseCommand):
    help = "Plays four conversations made from a form's own fields, and stores nothing. Exits 1 unless all pass."
    requires_system_checks = []

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("slug")

    def handle(self, *args: Any, slug: str, **options: Any) -> None:
        migrate()
        form = by_slug(clean(slug))
        if form is None:
            raise CommandError(_("There is no form “%s”.") % slug)
        results = check(form.spec, timezone.localtime(), store.current())
        for result in results:
            self._show(result)
        self.stdout.write(json.dumps({result.name: result.passed for result in results}))
        if not all(result.passed for result in results):
            raise SystemExit(1)  # with no further message, so that the results stay the last line

    def _show(self, result: Result) -> None:
        self.stdout.write(f"== {result.title} ==")
        for line in result.lines:
            said = [f"> {line.text}", f"< {line.reply or ''}"] if line else [f"({_('The next day')})"]
            self.stdout.write("\n".join(text.replace("\n", "\n  ") for text in said))
        self.stdout.write(_("Passed") if result.passed else f"{_('Not passed')}: {result.cause}")
        self.stdout.write("")
