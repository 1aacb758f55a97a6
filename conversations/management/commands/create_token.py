from typing import Any

from django.core.management.base import BaseCommand, CommandError, CommandParser

from conversations.channels.api import tokens
from conversations.models import Token
from slots import catalog
from slots.platform.database import migrate
from slots.text import clean


class Command(BaseCommand):
    help = "Makes an API token, and prints it as the last line."
    requires_system_checks = []

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("name", help="what the token is for")
        parser.add_argument("--form", metavar="SLUG", help="limit the token to this form")
        parser.add_argument("--staff", action="store_true", help="let it change tickets as staff do")

    def handle(self, *args: Any, name: str, form: str | None, staff: bool = False, **options: Any) -> None:
        if not 0 < len(clean(name)) <= 100:
            raise CommandError("The name needs 1 to 100 characters.")
        migrate()
        only = catalog.by_slug(clean(form)) if form else None
        if form and only is None:
            raise CommandError(f"There is no form “{form}”.")
        secret = tokens.issue(Token(name=clean(name), form_id=only.id if only else None, staff=staff))
        self.stdout.write("Copy this token now. It cannot be shown again.")
        self.stdout.write(secret)
