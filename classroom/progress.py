"""What is left of a student's hour."""

from dataclasses import dataclass, field

from classroom.frozen import TRIALS, Frozen, form_of
from classroom.grading import Examiner, Finding, found, remarks

STEPS = ("form", "diagram", "trials", "guest", "essay")


@dataclass(frozen=True)
class Progress:
    done: dict[str, bool]  # by step, in order
    form: list[Finding]
    trials: dict[str, Finding]
    flags: list[Finding]
    placeholders: list[Finding] = field(default_factory=list)

    @property
    def count(self) -> int:
        return sum(self.done.values())


def progress(frozen: Frozen) -> Progress:
    undone = dict.fromkeys(STEPS, False)
    if (form := form_of(frozen)) is None:
        untried = {kind: found(False, "not_tried", kind) for kind in TRIALS}
        return Progress(undone | remarks.other_steps(frozen), [found(False, "no_form", "form")], untried, [])
    examiner = Examiner(form, frozen)
    return Progress(
        undone | examiner.steps(),
        examiner.about_form(),
        {kind: examiner.trial(kind) for kind in TRIALS},
        list(examiner.flags()),
        list(remarks.placeholders(form, frozen)),
    )
