"""Which findings make up each point. Each of the five tests belongs to one point."""

from collections.abc import Iterator

from classroom.frozen import TRIALS, Frozen
from classroom.grading import remarks, rules
from classroom.grading.findings import Finding, Marks, Point, all_good, found, to_check
from classroom.grading.predictions import asked_fields
from classroom.grading.remarks import MOST_REQUIRED
from classroom.grading.trials import Trials
from slots.authoring.doubles import Asks, asks
from slots.spec import FormSpec

POINTS = ("table", "one_question", "overwrites", "carries", "tested")
FEWEST_REQUIRED = 4


class Examiner:
    def __init__(self, form: FormSpec, frozen: Frozen) -> None:
        self.form, self.frozen = form, frozen
        self.required = [field for field in asked_fields(form) if field.required]
        self.trials = Trials(form, frozen)
        self.tests = {kind: self.trials.findings(kind) for kind in TRIALS}

    def marks(self) -> Marks:
        findings = [
            [self.size(), *self.tests["all_at_once"]],
            [*self.questions(), *self.tests["three_parts"]],
            self.tests["correction"],
            self.tests["handoff"],
            [self.trials.tried_correcting(), *self.tests["resume"], self.trials.reached_a_person()],
        ]
        return {
            "points": [Point(point=point, findings=each) for point, each in zip(POINTS, findings, strict=True)],
            "flags": list(self.flags()),
            "placeholders": list(remarks.placeholders(self.form, self.frozen)),
            "steps": self.steps(),
        }

    def steps(self) -> dict[str, bool]:
        """Which steps of the homework are done."""
        done = {"form": all_good(self.about_form()), "trials": all(map(all_good, self.tests.values()))}
        return done | remarks.other_steps(self.frozen)

    def about_form(self) -> list[Finding]:
        return [self.size(), self.rule(), *self.questions()]

    def size(self) -> Finding:
        good = FEWEST_REQUIRED <= len(self.required) <= MOST_REQUIRED
        return found(good, "fields_ok" if good else "fields_wrong", "form", count=len(self.required))

    def rule(self) -> Finding:
        faults = [each for rule in self.form.handoff for each in rules.faults(self.form, rule).items()]
        if not faults:
            return found(False, "no_rule", "rules")
        if all(fault for _word, fault in faults):
            return found(False, faults[0][1], "rules", word=faults[0][0])
        return found(True, "rule_ok", "rules")

    def questions(self) -> list[Finding]:
        """A doubt costs no point, and is left to the teacher."""
        findings = []
        for field in asked_fields(self.form):
            parts = {"question": field.question or field.label, "label": field.label}
            if (verdict := asks(field)) is Asks.TWO:
                findings.append(found(False, "two_questions", f"field-{field.key}", **parts))
            elif verdict is Asks.UNSURE:
                findings.append(to_check(found(True, "maybe_two", f"field-{field.key}", **parts)))
        return findings or [found(True, "questions_ok", "form")]

    def trial(self, kind: str) -> Finding:
        """The first reason why the test does not count, or else what it showed."""
        return min(self.tests[kind], key=lambda finding: finding["good"])

    def flags(self) -> Iterator[Finding]:
        return remarks.over_collection(self.form, self.frozen)
