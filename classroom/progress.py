"""What is left of a student's hour."""

import re
from dataclasses import dataclass

from classroom import diagram
from classroom.frozen import TRIALS, Frozen, form_of
from classroom.grading import Examiner, Finding, found

SHORTEST_ESSAY = 80


@dataclass(frozen=True)
class Progress:
    done: dict[str, bool]  # by step, in order
    form: list[Finding]
    trials: dict[str, Finding]
    flags: list[Finding]

    @property
    def count(self) -> int:
        return sum(self.done.values())


def length(essay: str) -> int:
    """Chinese characters, and words of any other script."""
    return len(re.findall(r"[\u3400-\u9fff]|[^\W\u3400-\u9fff]+(?:['’-][^\W\u3400-\u9fff]+)*", essay))


def guests(frozen: Frozen) -> list[str]:
    return sorted(name for name in frozen["talks"] if name not in TRIALS)


def progress(frozen: Frozen) -> Progress:
    if form := form_of(frozen):
        examiner = Examiner(form, frozen)
        about_form, flags = [examiner.size(), examiner.rule(), *examiner.questions()], list(examiner.flags())
        trials = {kind: examiner.trial(kind) for kind in TRIALS}
    else:
        about_form, flags = [found(False, "no_form", "form")], []
        trials = {kind: found(False, "not_tried", kind) for kind in TRIALS}
    done = {
        "form": all(finding["good"] for finding in about_form),
        "diagram": not diagram.faults(frozen["diagram"]),
        "trials": all(finding["good"] for finding in trials.values()),
        "guest": bool(guests(frozen) and frozen["stuck"] and frozen["fixed"]),
        "essay": length(frozen["essay"]) >= SHORTEST_ESSAY,
    }
    return Progress(done, about_form, trials, flags)
