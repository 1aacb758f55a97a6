"""The four tests. Each is a user who knows their answers, and expects to end with exactly those in the row."""

import datetime as dt
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from itertools import islice
from typing import Any

from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from conversations.engine.wording import phrase
from conversations.trials.checking.samples import Sampler, Unfillable, Values
from conversations.trials.checking.speech import LABELLED, WORDINGS, WORDS, Speech, spoken
from conversations.trials.rehearsal import Exchange, Rehearsal
from slots.denylist import BUILT_IN, Denylist
from slots.fieldtypes.attachments import counted, ids_in
from slots.spec import FieldType, FormSpec
from slots.vocabulary import State, Status
from understanding import offline
from understanding.changes import Context, Set

TITLES = {
    "all_at_once": gettext_lazy("All at once"),
    "three_parts": gettext_lazy("In three parts"),
    "correction": gettext_lazy("A correction midway"),
    "resume": gettext_lazy("Leaving and returning"),
}
MOST_CORRECTED = 3  # fields on which the correction is tried


@dataclass
class Result:
    name: str
    lines: list[Exchange | None] = field(default_factory=list)  # None is a night
    cause: str = ""  # why it failed

    @property
    def passed(self) -> bool:
        return not self.cause

    @property
    def title(self) -> str:
        return str(TITLES[self.name])


class _Failed(Exception):
    pass


class _User:
    def __init__(self, sampler: Sampler, plan: Values, wording: int, result: Result) -> None:
        self.sampler, self.form, self.plan, self.wording, self.result = sampler, sampler.form, plan, wording, result
        self.rehearsal = Rehearsal(self.form, sampler.denylist)
        self.ticket: dict[str, Any] = {}

    @property
    def speech(self) -> Speech:
        return Speech(self.form, self.wording, self.sampler.now)

    def say(self, text: str, files: Sequence[str] = ()) -> None:
        exchange = self.rehearsal.say(text, self.sampler.now, files)
        shown = f"[{counted(files, self.form.language)}] {text}".strip()
        self.result.lines.append(replace(exchange, text=shown) if files else exchange)
        self.ticket = exchange.ticket or {}
        if not self.ticket or self.rehearsal.opened != 1 or self.ticket["state"] == State.FAILED:
            raise _Failed(_("“%s” did not open a ticket, or ended it.") % text)
        if self.ticket["state"] == State.HANDOFF:
            message = _("“%(text)s” sent the ticket to a person (%(reason)s).")
            raise _Failed(message % {"text": text, "reason": self.ticket["handoff_reason"]})

    def expect(self, keys: Iterable[str]) -> None:
        for key in keys:
            if (held := self.ticket["values"].get(key)) != self.plan.get(key):
                message = _(
                    "“%(label)s” should be “%(wanted)s”, but is “%(held)s”. Check whether its name or options"
                    " clash with another field's."
                )
                parts = {"label": self.form.by_key[key].label, "wanted": self.plan.get(key, ""), "held": held or ""}
                raise _Failed(message % parts)

    def tell(self, keys: list[str], *, opening: bool = False) -> None:
        in_order = sorted(keys, key=lambda key: self._runs_on(key, keys)) if self.wording > LABELLED else keys
        values = {key: self.plan[key] for key in in_order if not self.is_file(key)}
        if values or opening:
            self.say(self.speech.statement(values, self.speech.request() if opening else ""))
        for key in filter(self.is_file, keys):
            self.say(self.form.by_key[key].label, ids_in(self.plan[key]))
        self.expect(keys)

    def is_file(self, key: str) -> bool:
        return self.form.by_key[key].type is FieldType.FILE

    def _runs_on(self, key: str, keys: list[str]) -> bool:
        """Whether the field is a description, which takes what follows it too, and so is best said last."""
        texts = [each for each in keys if self.form.by_key[each].type is FieldType.TEXT]
        if key not in texts or len(texts) < 2:
            return False
        pair = {each: self.plan[each] for each in (key, next(each for each in texts if each != key))}
        read = offline.read(self.form, self.speech.statement(pair), Context(self.sampler.now))
        return Set(key, self.plan[key]) not in read.changes

    def answer(self) -> None:
        """Answers the pending question with the bare value."""
        key = self.ticket["asking"]
        skip = phrase(self.form.language, "button_skip")
        value = self.plan.get(key)
        if value and self.is_file(key):
            self.say("", ids_in(value))
        else:
            self.say(skip if value is None else spoken(self.form, self.form.by_key[key], value, self.sampler.now))
        self.expect([key])

    def answer_until(self, enough: Callable[[], bool]) -> None:
        for _turn in range(2 * len(self.form.fields)):
            if self.ticket["asking"] and not enough():
                self.answer()

    def finish(self) -> None:
        self.answer_until(lambda: False)
        self.expect(self.form.by_key)
        self.say(phrase(self.form.language, "button_confirm"))
        if self.ticket["state"] not in (State.DONE, State.EXECUTING):
            raise _Failed(_("The ticket was not submitted after the user confirmed it."))
        self.expect(self.form.by_key)


def _in_parts(count: int, user: _User) -> None:
    keys = list(user.sampler.given(user.plan))
    for part in range(count):
        # With fewer fields than parts, the request for the task is a part of its own.
        if (told := keys[len(keys) * part // count : len(keys) * (part + 1) // count]) or not part:
            user.tell(told, opening=not part)
    user.finish()


def _corrects(key: str, other: Values, user: _User) -> None:
    user.tell([], opening=True)
    user.answer_until(lambda: key in user.ticket["values"])
    user.expect([key])
    user.plan = other
    if user.is_file(key):
        user.say(WORDS[user.form.language]["other_file"].format(label=user.form.by_key[key].label), ids_in(other[key]))
    else:
        user.say(user.speech.correction(key, other[key]))
    user.expect([key])
    user.finish()


def _resumes(user: _User) -> None:
    words, given = WORDS[user.form.language], user.sampler.given(user.plan)
    user.tell([], opening=True)
    user.answer_until(lambda: 2 * len(user.sampler.given(user.ticket["values"])) >= len(given))
    before = list(user.sampler.given(user.ticket["values"]))  # a sum is not yet what it will be
    user.say(words["pause"])
    user.result.lines.append(None)
    user.sampler = Sampler(user.form, user.sampler.denylist, user.sampler.now + dt.timedelta(days=1))
    user.say(words["resume"])
    if Status.EXPIRED not in user.ticket["statuses"].values():  # which takes dependent fields with it
        user.expect(before)
    user.plan = user.sampler.plan(user.sampler.given(user.ticket["values"]))
    user.finish()


def _play(name: str, scripts: list[Callable[[_User], None]], sampler: Sampler, plan: Values) -> Result:
    """The first try that passes, or else the first that failed."""
    failures = []
    for script in scripts:
        for wording in range(WORDINGS):
            result = Result(name)
            try:
                script(_User(sampler, plan, wording, result))
            except (_Failed, Unfillable) as failure:
                result.cause = str(failure)
                failures.append(result)
            else:
                return result
    cause = _("No field has a second answer to change to.")
    return failures[0] if failures else Result(name, cause=cause)


def check(form: FormSpec, now: dt.datetime, denylist: Denylist = BUILT_IN) -> list[Result]:
    """The four results, in the order of `TITLES`. `now` is local time."""
    sampler = Sampler(replace(form, opens="", closes=""), denylist, now)  # it is tested before it opens, too
    try:
        plan = sampler.plan()
    except Unfillable as error:
        return [Result(name, cause=str(error)) for name in TITLES]
    changes = islice(sampler.alternatives(plan), MOST_CORRECTED)
    scripts: dict[str, list[Callable[[_User], None]]] = {
        "all_at_once": [partial(_in_parts, 1)],
        "three_parts": [partial(_in_parts, 3)],
        "correction": [partial(_corrects, key, other) for key, other in changes],
        "resume": [_resumes],
    }
    return [_play(name, tries, sampler, plan) for name, tries in scripts.items()]
