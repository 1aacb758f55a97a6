"""Staff who have a ledger, and make it the table with `use_table`."""

import io

from django.core.management import call_command

from tests.conversations.tables.ledger.books import LEAVE, WHOLE
from tests.conversations.tables.support import Bot, ExcelStaff
from understanding.changes import Yes


class Office(ExcelStaff):
    def __init__(self, path, spec=LEAVE):
        self.path, self.bot = path, Bot(spec)

    def use(self, book=None, *arguments):
        if book:
            book.save(self.path)
        arguments = arguments or ("--column", "name=请假人")
        call_command("use_table", "leave", str(self.path), *arguments, stdout=(said := io.StringIO()))
        self.bot.sync()
        return said.getvalue()

    def submit(self, user, **values):
        number = self.bot.say(user, **WHOLE | values)
        self.bot.say(user, Yes())
        self.bot.sync()
        assert self.bot.health.cause == ""
        return number

    @property
    def sheet(self):
        return self.book().worksheets[0]

    def column(self, letter):
        return [cell.value for cell in self.sheet[letter]]
