"""One user's conversation through the real inbox and turn, on a clock that the test moves."""

import datetime as dt

from conversations.models import Turn
from conversations.turns import inbox
from slots import catalog
from tests.support import NOW, example


class Talk:
    def __init__(self, form="exam-paper", user="teacher"):
        self.form = catalog.live(catalog.save_form(example(form) if isinstance(form, str) else form))
        self.user, self.now = user, NOW

    def say(self, text, minutes=0):
        self.now += dt.timedelta(minutes=minutes, seconds=5)
        self.turn = Turn.objects.get(pk=inbox.accept(self.form, "api", self.user, text, sent_at=self.now).pk)
        assert self.turn.status == "done"
        assert self.turn.reply.count("？") + self.turn.reply.count("?") <= 1
        return self.turn.reply

    @property
    def ticket(self):
        return self.turn.answer

    def finish(self, times=1, difficulty="中等", edition="人教版"):
        """Whole exam papers, each in one message. Returns the last reply."""
        for _ in range(times):
            self.say(f"出卷，七年级，{edition}，{difficulty}，带答案，范围是第三章")
            reply = self.say("确认")
            assert self.ticket["state"] == "done"
        return reply

    def offered(self, minutes=0):
        """Opens a ticket, and returns what it is offered."""
        self.say("出卷", minutes)
        return dict(self.turn.ticket.ticket.offer)
