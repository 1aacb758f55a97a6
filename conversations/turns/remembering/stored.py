"""A user's stored preferences, as a live turn reads and changes them."""

import datetime as dt
from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import cached_property

from conversations.engine import EventKind
from conversations.engine.reply import in_brief
from conversations.forgetting import erasing
from conversations.forgetting.models import Forgetting
from conversations.models import Conversation
from conversations.turns.pipeline import Result
from conversations.turns.remembering import learning, telling
from conversations.turns.scene import Scene, StatedHabit, Wish
from memory import preferences
from memory.models import Profile
from slots.catalog import LiveForm
from slots.vocabulary import State
from understanding.memory_talk import Request


@dataclass
class StoredMemory:
    form: LiveForm
    conversation: Conversation

    @cached_property
    def _profile(self) -> Profile:
        return preferences.profile_of(self.conversation.pk)

    def is_on(self) -> bool:
        return self._profile.on

    def usual(self, now: dt.datetime) -> dict[str, str]:
        return {key: habit.value for key, habit in learning.in_force(self.form, self._profile, now).items()}

    def describe(self, now: dt.datetime) -> str:
        return telling.paragraph(self.form, self._profile, now)

    def commit(self, scene: Scene, result: Result, turn_id: int) -> Result:
        """Call it inside the turn's transaction, after the tickets are stored. It may add a question to the reply."""
        vars(self).pop("_profile", None)  # storing a ticket, or the memory page, may have changed it
        self._grant(result.wishes, turn_id)
        events = (event for _, outcome in result.decisions for event in outcome.events)
        submitted = any(event.kind is EventKind.MOVED and event.new == State.EXECUTING for event in events)
        if not (submitted and (due := self._challengers(scene.now))):
            return result
        question = scene.phrase("space") + scene.phrase("ask_update", values=in_brief(scene.form, due))
        return replace(result, reply=result.reply + question, pending=scene.yes_or_no("update", values=due))

    def _grant(self, wishes: Iterable[Wish], turn_id: int) -> None:
        conversation, asker = self.conversation, erasing.Asker(Forgetting.By.USER, turn_id=turn_id)
        for wish in wishes:
            match wish:
                case StatedHabit(values, words):
                    for key, value in values.items():
                        preferences.state(self._profile, key, value, words)
                case Request("forget", None):
                    erasing.forget_user(conversation.channel, conversation.user, asker)
                case Request("forget", str(key)):
                    erasing.forget_field(conversation.pk, key, asker)
                case Request("mute", str(key)):
                    preferences.switch_field(self._profile, key, on=False)
                case Request(kind):
                    preferences.switch(self._profile, on=kind == "on")

    def _challengers(self, now: dt.datetime) -> dict[str, str]:
        """Values that the user now picks more than their lasting preference, and has not been asked about."""
        spec = self.form.spec
        if not preferences.remembered_keys(spec) or not any(habit.rival for habit in self._profile.habits.values()):
            return {}
        return preferences.challengers(self._profile, spec, preferences.thresholds_of(self.form.id), now)
