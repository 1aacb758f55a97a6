"""Memory's part in one turn. A message that has nothing to do with memory costs no query."""

import datetime as dt
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import cached_property

from conversations import tickets
from conversations.engine import Outcome, Ticket, context_of, decide
from conversations.engine.commands import Remembered
from conversations.engine.reply import in_brief
from conversations.engine.ticket import CLOSED, OPEN
from conversations.engine.wording import phrase
from conversations.forgetting import erasing
from conversations.forgetting.models import Forgetting
from conversations.models import Conversation, TicketRecord
from conversations.turns.remembering import learning, telling
from memory import preferences
from memory.models import Profile
from slots.bounds import fault_of
from slots.catalog import LiveForm
from slots.text import CUT
from slots.vocabulary import State
from understanding import memory_talk, offline
from understanding.changes import Change, Context, Correcting, No, Restart, Set, SmallTalk, Start, Yes
from understanding.memory_talk import Request

Understand = Callable[[str, Context], list[Change]]


@dataclass
class Aside:
    """`decide` reads and decides, outside any transaction. `commit` then writes, inside the turn's own."""

    form: LiveForm
    conversation: Conversation
    turn_id: int
    text: str
    now: dt.datetime
    changes: list[Change] = field(default_factory=list)  # what the engine was given
    _notes: list[str] = field(default_factory=list)
    _work: list[Callable[[], object]] = field(default_factory=list)
    _pending: dict[str, object] | None = None
    _forgets: bool = False

    @cached_property
    def _profile(self) -> Profile:
        return preferences.profile_of(self.conversation.pk)

    def _say(self, name: str, **parts: object) -> None:
        self._notes.append(phrase(self.form.spec.language, name, **parts))

    def decide(self, ticket: Ticket | None, understand: Understand) -> Outcome:
        spec, context = self.form.spec, context_of(self.form.spec, ticket, self.now)
        leading = ticket is not None and ticket.state in OPEN
        if self._answers_question() or self._takes_request():
            # The bot's own question is asked again, unless memory has just asked one.
            if self._pending or self._forgets or not leading:
                return Outcome(ticket, (), None)
            return decide(spec, ticket, [], self.now)
        remembers = bool(preferences.remembered_keys(spec))
        habit = self._takes_habit(ticket, context) if remembers else None
        if habit is not None and not leading and Start() not in habit:
            return Outcome(ticket, (), None)  # about tickets to come, so it neither opens nor amends one
        text = self.text
        if ticket is not None and ticket.offer and ticket.asking is None:
            text = memory_talk.with_options_named(spec, ticket.offer, text)
        self.changes = habit or understand(text, context)
        if text != self.text:
            self.changes = [replace(change, words=self.text) for change in self.changes]
        if remembers and (ticket is None or ticket.state in CLOSED or Restart() in self.changes):
            usual = learning.in_force(self.form, self._profile, self.now)
            self.changes.append(Remembered(tuple((key, each.value) for key, each in usual.items())))
        return decide(spec, ticket, self.changes, self.now, number=tickets.new_number())

    def _answers_question(self) -> bool:
        """Takes a plain yes or no to memory's own question. Any other message lets the question lapse."""
        asked = self.conversation.pending
        if not asked:
            return False
        read = offline.read(self.form.spec, self.text, Context(self.now, confirming=True)).changes
        said = {Yes()} if memory_talk.agrees(self.text) else {c for c in read if not isinstance(c, SmallTalk)}
        if said == {No()}:
            self._say("kept_as_is")
        elif said != {Yes()}:
            return False
        elif asked["kind"] == "update":
            self._state({key: value for key, value in asked["values"].items() if key in self.form.spec.by_key}, "")
        else:
            self._forget(asked["field"])
        return True

    def _forget(self, key: str | None) -> None:
        conversation, spec, self._forgets = self.conversation, self.form.spec, True
        asker = erasing.Asker(Forgetting.By.USER, turn_id=self.turn_id)
        if key is None:
            self._work.append(lambda: erasing.forget_user(conversation.channel, conversation.user, asker))
            self._say("forgotten")
        else:
            self._work.append(lambda: erasing.forget_field(conversation.pk, key, asker))
            self._say("forgotten_field", label=spec.by_key[key].label if key in spec.by_key else key)

    def _takes_request(self) -> bool:
        spec = self.form.spec
        match memory_talk.request_in(spec, self.text):
            case None:
                return False
            case Request("recall"):
                self._notes.append(telling.paragraph(self.form, self._profile, self.now))
            case Request("forget", key):
                self._pending = {"kind": "forget", "field": key}
                self._say("ask_forget_field" if key else "ask_forget", label=spec.by_key[key].label if key else "")
            case Request("mute", str(key)):
                self._work.append(lambda: preferences.switch_field(self._profile, key, on=False))
                self._say("muted", label=spec.by_key[key].label)
            case Request(kind):
                self._work.append(lambda: preferences.switch(self._profile, on=kind == "on"))
                self._say("memory_on" if kind == "on" else "memory_off")
        return True

    def _takes_habit(self, ticket: Ticket | None, context: Context) -> list[Change] | None:
        """The changes of a message such as 以后都用人教版, if it is one."""
        spec, rest = self.form.spec, memory_talk.without_habit_cue(self.text)
        if rest is None or (ticket is not None and ticket.state is State.HANDOFF):
            return None
        keys = preferences.remembered_keys(spec)
        asked = tuple(key for key in context.asked if key in keys)
        read = offline.read(spec, rest, replace(context, asked=asked, values={}, finished=False)).changes
        stated = {
            change.field: change.value
            for change in read
            if isinstance(change, Set) and change.field in keys and CUT not in change.value
            if fault_of(spec.by_key[change.field], change.value, self.now) is None
        }
        if not stated:
            return None
        self._state(stated, self.text)
        return [change for change in read if not isinstance(change, Correcting)]

    def _state(self, values: dict[str, str], words: str) -> None:
        def keep() -> None:
            for key, value in values.items():
                preferences.state(self._profile, key, value, words)

        if self._profile.on:
            self._work.append(keep)
        self._say("remembered" if self._profile.on else "not_remembered", values=in_brief(self.form.spec, values))

    def commit(self, record: TicketRecord | None, outcome: Outcome) -> tuple[TicketRecord | None, str]:
        """Call it after the ticket is stored. Returns the conversation's ticket as it is now, and the whole reply."""
        vars(self).pop("_profile", None)  # storing the ticket, or the memory page, may have changed it
        for work in self._work:
            work()
        if self._forgets and record is not None:
            record = TicketRecord.objects.filter(pk=record.pk).first()
        parts = [*self._notes, outcome.reply, self._asks_to_update(outcome)]
        if self._pending != self.conversation.pending:
            Conversation.objects.filter(pk=self.conversation.pk).update(pending=self._pending)
        return record, phrase(self.form.spec.language, "space").join(filter(None, parts))

    def _asks_to_update(self, outcome: Outcome) -> str:
        """On submitting, when the reply has no other question."""
        spec = self.form.spec
        submitted = any(event.new == State.EXECUTING and not event.field for event in outcome.events)
        if not submitted or not preferences.remembered_keys(spec):
            return ""
        if not any(habit.rival for habit in self._profile.habits.values()):
            return ""
        due = preferences.challengers(self._profile, spec, preferences.thresholds_of(self.form.id), self.now)
        if not due:
            return ""
        self._pending = {"kind": "update", "values": due}
        return phrase(spec.language, "ask_update", values=in_brief(spec, due))
