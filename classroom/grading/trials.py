"""The five test conversations. Each has a deciding message, which does what the test is named for."""

import datetime as dt
from collections.abc import Callable, Iterable

from classroom.frozen import TRIALS, Frozen, Step, label_of, steps_in, value_of
from classroom.grading import predictions, rules
from classroom.grading.effort import is_placeholder
from classroom.grading.findings import Finding, found
from classroom.grading.replay import replayed
from conversations.engine.ticket import OPEN
from conversations.engine.wording import listing, phrase
from slots.spec import FieldType, FormSpec
from slots.text import fold
from slots.vocabulary import State, Status
from understanding import changes as said
from understanding import offline


class Trials:
    def __init__(self, form: FormSpec, frozen: Frozen) -> None:
        self.form = form
        played = {kind: replayed(form, frozen["talks"].get(kind, [])) for kind in TRIALS}
        self.outdated = {kind for kind, talk in played.items() if talk is None}
        self.talks = {kind: list(steps_in(talk or [], kind)) for kind, talk in played.items()}

    def findings(self, kind: str) -> list[Finding]:
        """All are good if the deciding message worked, and the student knew what it would do."""
        talk = self.talks[kind]
        if not talk:
            return [self._absent(kind)]
        judge = self._judge(kind)
        outcomes = [judge(talk[:number], step) for number, step in enumerate(talk)]
        step, outcome = next((pair for pair in zip(talk, outcomes, strict=True) if pair[0].predicted), (None, None))
        if step and outcome and outcome["good"]:
            return [outcome, *predictions.judge(self.form, step)]
        if step and (misread := predictions.misreading(self.form, step)):
            return misread
        if outcome and outcome["code"] == "other_cell":
            return [outcome]
        if deciding := next((each for each in outcomes if each["good"]), None):
            return [found(False, "unpredicted", deciding["anchor"])]
        # A finding about one turn says more than one about the whole test.
        return [next((each for each in outcomes if each["anchor"] != kind), outcome or outcomes[-1])]

    def _judge(self, kind: str) -> Callable[[list[Step], Step], Finding]:
        return (self._at_once, self._in_parts, self._overwritten, self._resumed, self._carried)[TRIALS.index(kind)]

    def _absent(self, kind: str) -> Finding:
        return found(False, "outdated" if kind in self.outdated else "not_tried", kind)

    def _labels(self, keys: Iterable[str]) -> str:
        return listing(self.form.language, [label_of(self.form, key) for key in keys])

    def _complete(self, step: Step) -> bool:
        optional = {field.key for field in self.form.fields if not field.required}
        return bool(step.new) and set(step.after["missing"]) <= optional

    def _at_once(self, _earlier: list[Step], step: Step) -> Finding:
        if not step.old and self._complete(step):
            return found(True, "at_once_ok", step.anchor)
        return found(False, "at_once_short", "all_at_once")

    def _in_parts(self, earlier: list[Step], step: Step) -> Finding:
        same_row = [each for each in (*earlier, step) if each.after.get("id") == step.after.get("id")]
        adding = [each for each in same_row if each.new.keys() - each.old.keys()]
        if len(adding) >= 3 and adding[-1] is step and self._complete(step):
            return found(True, "parts_ok", step.anchor, count=len(adding))
        return found(False, "parts_short", "three_parts", count=len(adding))

    def _overwritten(self, earlier: list[Step], step: Step) -> Finding:
        # "I want to change the date" empties the cell a turn before it is filled.
        same_row = [each for each in earlier if each.after.get("id") == step.after.get("id")]
        held = {key: value for each in same_row for key, value in each.new.items()}
        fields = [field for field in predictions.asked_fields(self.form) if field.key in held]
        changed = [field for field in fields if step.new.get(field.key, held[field.key]) != held[field.key]]
        for field in changed:
            old, new = held[field.key], step.new[field.key]
            if not step.predicted or not predictions.same(field, step.expected.get(field.key, old), old):
                old, new = value_of(self.form, field.key, old), value_of(self.form, field.key, new)
                return found(True, "changed", step.anchor, label=field.label, old=old, new=new)
        if changed:
            return found(False, "other_cell", step.anchor, label=changed[0].label)
        return found(False, "unchanged", "correction")

    def _resumed(self, _earlier: list[Step], step: Step) -> Finding:
        if not (step.returned and step.old and step.before["state"] in OPEN):
            return found(False, "not_resumed", "resume")
        if not self._understood(step):
            return found(False, "not_understood", step.anchor, text=step.said["text"])
        kept = [key for key in step.old if key in step.new] or list(step.old)
        return found(True, "resumed", step.anchor, labels=self._labels(kept))

    def _understood(self, step: Step) -> bool:
        """A pending text field takes anything, so what it took must also mean something."""
        given = [field for field in self.form.fields if step.new.get(field.key) not in (None, step.old.get(field.key))]
        if given:
            return any(each.type is not FieldType.TEXT or not is_placeholder(step.new[each.key]) for each in given)
        before, after = step.before["statuses"], step.after["statuses"]
        invalid = any(status == Status.INVALID != before.get(key) for key, status in after.items())
        return not (step.said.get("missed") or invalid or is_placeholder(step.said["text"]))

    def _carried(self, _earlier: list[Step], step: Step) -> Finding:
        if not self.form.handoff:
            return found(False, "no_rule", "rules")
        reason, unnamed = step.after.get("handoff_reason"), phrase(self.form.language, "reason_rule")
        causes = {
            word: fault
            for rule in self.form.handoff
            if step.entered(State.HANDOFF) and reason == (rule.reason or unnamed)
            for word, fault in rules.faults(self.form, rule).items()
            if rule.condition or fold(word) in fold(step.said["text"])
        }
        if not causes:
            return found(False, "never_fired", "handoff")
        if all(causes.values()):
            word, fault = next(iter(causes.items()))
            return found(False, fault, step.anchor, word=word)
        code = "carried" if step.new else "empty_handed"
        return found(bool(step.new), code, step.anchor, reason=reason, labels=self._labels(step.new))

    def tried_correcting(self) -> Finding:
        """A correction that did not work has already cost its own point, and still counts as a test."""
        talk = self.talks["correction"]
        for number, step in enumerate(talk):
            context = said.Context(dt.datetime.fromisoformat(step.said["at"]))
            read = offline.read(self.form, step.said["text"], context).changes if step.old else ()
            meant = any(step.expected.get(key, value) != value for key, value in step.old.items())
            if (
                self._overwritten(talk[:number], step)["code"] != "unchanged"
                or any(isinstance(change, said.Correcting | said.Undo | said.Clear) for change in read)
                or (meant and predictions.misreading(self.form, step))
            ):
                return found(True, "correction_tried", step.anchor)
        return found(False, "no_correction", "correction") if talk else self._absent("correction")

    def reached_a_person(self) -> Finding:
        if step := next((step for step in self.talks["handoff"] if step.entered(State.HANDOFF)), None):
            return found(True, "handed_over", step.anchor)
        return found(False, "not_handed_over", "handoff") if self.talks["handoff"] else self._absent("handoff")
