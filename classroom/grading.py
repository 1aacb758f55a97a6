"""The five points. The engine behaves well by itself, so each rests on the student's own form and conversations."""

import datetime as dt
import re
from collections.abc import Iterable, Iterator
from typing import TypedDict

from classroom import material
from classroom.frozen import TRIALS, Frozen, Step, label_of, steps, value_of
from conversations.engine.ticket import OPEN, applies
from conversations.engine.wording import listing, phrase
from sheets.row import TICKET
from slots.authoring.doubles import asks_twice
from slots.spec import FieldSpec, FieldType, FormSpec
from slots.text import fold
from slots.vocabulary import State
from understanding import changes as said
from understanding import offline

POINTS = ("table", "one_question", "overwrites", "carries", "tested")
FEWEST_REQUIRED, MOST_REQUIRED = 4, 6


class Finding(TypedDict):
    good: bool
    code: str  # names its sentence in the material, so that each reader sees it in their own language
    parts: dict[str, str]
    anchor: str  # the id of its evidence on the report page


class Point(TypedDict):
    point: str
    findings: list[Finding]  # the point is earned if all are good


class Marks(TypedDict):
    points: list[Point]
    flags: list[Finding]  # of over-collection, which cost no point


def found(good: bool, code: str, anchor: str, **parts: object) -> Finding:
    return {"good": good, "code": code, "parts": {name: str(part) for name, part in parts.items()}, "anchor": anchor}


def worded(finding: Finding) -> str:
    texts = material.load("homework")
    trial = texts["trials"].get(finding["anchor"], {}).get("title")
    return str(texts["findings"][finding["code"]].format(trial=trial, **finding["parts"]))


class Examiner:
    def __init__(self, form: FormSpec, frozen: Frozen) -> None:
        self.form, self.frozen = form, frozen
        self.required = [field for field in form.fields if field.required and not field.derive]
        self.talks = {name: list(steps(frozen, name)) for name in (*TRIALS, *frozen["talks"])}

    def marks(self) -> Marks:
        attempts = [self._tried_correcting(), self.trial("resume"), self._reached_a_person()]
        findings = [
            [self.size(), self._full_row()],
            [*self.questions(), self._asked_in_turn()],
            [self.trial("correction")],
            [self.trial("handoff")],
            attempts,
        ]
        points = [Point(point=point, findings=each) for point, each in zip(POINTS, findings, strict=True)]
        return {"points": points, "flags": list(self.flags())}

    def size(self) -> Finding:
        good = FEWEST_REQUIRED <= len(self.required) <= MOST_REQUIRED
        return found(good, "fields_ok" if good else "fields_wrong", "form", count=len(self.required))

    def rule(self) -> Finding:
        return found(bool(self.form.handoff), "rule_ok" if self.form.handoff else "no_rule", "rules")

    def questions(self) -> list[Finding]:
        double = [field for field in self.form.fields if not field.derive and asks_twice(field)]
        faults = [found(False, "two_questions", _anchor(each), question=each.question or each.label) for each in double]
        return faults or [found(True, "questions_ok", "form")]

    def trial(self, kind: str) -> Finding:
        """Whether the test conversation did what it is named for."""
        judges = (self._at_once, self._in_parts, self._overwritten, self._resumed, self._carried)
        talk = self.talks[kind]
        return judges[TRIALS.index(kind)](talk) if talk else found(False, "not_tried", kind)

    def flags(self) -> Iterator[Finding]:
        if len(self.required) > MOST_REQUIRED:
            yield found(False, "too_many", "form", count=len(self.required))
        words = [word for language in material.LANGUAGES for word in material.load("homework", language)["personal"]]
        personal = re.compile("|".join(rf"\b{word}\b" for word in words if word.isascii()), re.ASCII)
        for field in self.form.fields:
            text = fold(f"{field.label} {field.question}")
            if personal.search(text) or any(word in text for word in words if not word.isascii()):
                yield found(False, "personal", _anchor(field), label=field.label)
        ways = (FieldType.PHONE, FieldType.EMAIL)
        contacts = [field.key for field in self.required if field.type in ways and not field.ask_if]
        if len(contacts) > 1:
            yield found(False, "two_contacts", "form", labels=self._labels(contacts))
        if cut := next((step for talk in self.talks.values() for step in talk if step.said["withheld"]), None):
            yield found(False, "withheld", cut.anchor)

    def _labels(self, keys: Iterable[str]) -> str:
        return listing(self.form.language, [label_of(self.form, key) for key in keys])

    def _complete(self, step: Step) -> bool:
        """By the form as it was during the conversation: improving it afterwards must not undo a test."""
        optional = {field.key for field in self.form.fields if not field.required}
        return bool(step.new) and set(step.after["missing"]) <= optional

    def _full_row(self) -> Finding:
        completed = {step.after["id"] for talk in self.talks.values() for step in talk if self._complete(step)}
        for row in self.frozen["rows"]:
            asked = [field for field in self.required if applies(self.form, field, {})]
            if row[TICKET] in completed or (asked and all(row.get(field.key) for field in asked)):
                return found(True, "row_ok", f"row-{row[TICKET]}", number=row[TICKET])
        return found(False, "no_row", "table")

    def _asked_in_turn(self) -> Finding:
        for kind in TRIALS:
            asked = dict.fromkeys(step.after["asking"] for step in self.talks[kind] if step.after.get("asking"))
            if len(asked) > 1:
                return found(True, "asked_ok", kind, labels=self._labels(asked))
        return found(False, "never_asked", "three_parts")

    def _at_once(self, talk: list[Step]) -> Finding:
        if whole := next((step for step in talk if not step.old and self._complete(step)), None):
            return found(True, "at_once_ok", whole.anchor)
        return found(False, "at_once_short", "all_at_once")

    def _in_parts(self, talk: list[Step]) -> Finding:
        count = sum(bool(step.new.keys() - step.old.keys()) for step in talk)
        good = count >= 3 and any(map(self._complete, talk))
        return found(good, "parts_ok" if good else "parts_short", "three_parts", count=count)

    def _overwritten(self, talk: list[Step]) -> Finding:
        earlier: dict[tuple[str, str], str] = {}  # "I want to change the date" empties it a turn before it is filled
        for step in talk:
            for key, value in step.new.items():
                if (old := earlier.setdefault((step.after["id"], key), value)) != value:
                    old, new = value_of(self.form, key, old), value_of(self.form, key, value)
                    return found(True, "changed", step.anchor, label=label_of(self.form, key), old=old, new=new)
        return found(False, "unchanged", "correction")

    def _tried_correcting(self) -> Finding:
        """A correction that did not work has already cost its own point, and still counts as a test."""
        outcome = self.trial("correction")
        if outcome["code"] != "unchanged":
            return found(True, "correction_tried", outcome["anchor"]) if outcome["good"] else outcome
        for step in self.talks["correction"]:
            context = said.Context(dt.datetime.fromisoformat(step.said["at"]))
            read = offline.read(self.form, step.said["text"], context).changes if step.old else ()
            if any(isinstance(change, said.Correcting | said.Undo | said.Clear) for change in read):
                return found(True, "correction_tried", step.anchor)
        return found(False, "no_correction", "correction")

    def _resumed(self, talk: list[Step]) -> Finding:
        for step in talk:
            if step.returned and step.old and step.before["state"] in OPEN:
                kept = [key for key in step.old if key in step.new] or list(step.old)
                return found(True, "resumed", step.anchor, labels=self._labels(kept))
        return found(False, "not_resumed", "resume")

    def _carried(self, talk: list[Step]) -> Finding:
        reasons = {rule.reason or phrase(self.form.language, "reason_rule") for rule in self.form.handoff}
        fired = [step for step in talk if step.entered(State.HANDOFF) and step.after["handoff_reason"] in reasons]
        if not fired:
            return found(False, "never_fired" if reasons else "no_rule", "handoff" if reasons else "rules")
        step = max(fired, key=lambda each: len(each.new))
        parts = {"reason": step.after["handoff_reason"], "labels": self._labels(step.new)}
        return found(bool(step.new), "carried" if step.new else "empty_handed", step.anchor, **parts)

    def _reached_a_person(self) -> Finding:
        if step := next((step for step in self.talks["handoff"] if step.entered(State.HANDOFF)), None):
            return found(True, "handed_over", step.anchor)
        return found(False, "not_handed_over" if self.talks["handoff"] else "not_tried", "handoff")


def _anchor(field: FieldSpec) -> str:
    return f"field-{field.key}"
