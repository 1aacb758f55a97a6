"""Driving the engine with changes, without a reader."""

import datetime as dt
from dataclasses import replace

from conversations.engine import Actor, snapshot
from conversations.trials.rehearsal import Rehearsal
from slots.spec import Action
from tests.support import NOW, example
from understanding.changes import Set

CARD = {"identity": "学生", "card_type": "金卡", "first_card": "yes", "limit": "5000"}


def sets(values):
    return [Set(key, value) for key, value in values.items()]


def with_webhook(form):
    return replace(form, action=Action("webhook", "http://127.0.0.1:9/"))


class Run:
    def __init__(self, form="credit-card"):
        self.chat, self.now = Rehearsal(example(form) if isinstance(form, str) else form), NOW

    def user(self, *changes, days=0):
        self.now += dt.timedelta(days=days, seconds=20)
        return self.chat.apply(changes, self.now, Actor.USER)

    def staff(self, *changes):
        return self.chat.apply(changes, self.now, Actor.STAFF)

    def __getitem__(self, name):
        return snapshot(self.chat.form, self.chat.ticket)[name]
