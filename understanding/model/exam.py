"""A short exam that tells a model which may lead from one that may only assist. The messages are made up."""

import datetime as dt
import tomllib
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path
from typing import Any

from slots.document import from_document
from slots.spec import FormSpec
from understanding.changes import Add, Context, Reading, Set
from understanding.model.client import Cause, ModelError
from understanding.model.reading import consult
from understanding.model.servers import Role, Settings

PASS_MARK = 0.85
_NOW = dt.datetime(2026, 6, 10, 9, tzinfo=dt.UTC)  # a Wednesday
_POOR_ANSWERS = (Cause.REFUSED, Cause.UNREADABLE)


@dataclass(frozen=True)
class Task:
    form: FormSpec
    message: str
    values: dict[str, str]


@dataclass(frozen=True)
class Score:
    right: int
    total: int

    @property
    def role(self) -> Role:
        return Role.LEAD if self.right >= PASS_MARK * self.total else Role.ASSIST


@cache
def tasks() -> list[Task]:
    paper: dict[str, Any] = tomllib.loads(Path(__file__).with_name("exam.toml").read_text("utf-8"))
    return [
        Task(from_document(part["form"]), each["message"], each["values"])
        for part in paper.values()
        for each in part["tasks"]
    ]


def examine(settings: Settings) -> Score:
    """Raises `ModelError` if the server fails, or if the model gives no answer that can be read."""
    right, failures = 0, []
    for task in tasks():
        leading = replace(settings, role=Role.LEAD)
        result = consult(leading, task.form, task.message, Context(_NOW), Reading((), sure=False), list)
        if result.failure:
            failures.append(result.failure)
            if result.failure not in _POOR_ANSWERS or len(failures) == len(tasks()):
                raise ModelError(result.failure)
            continue
        got = {each.field: each.value for each in result.reading.changes if isinstance(each, Set | Add)}
        right += got == task.values
    return Score(right, len(tasks()))
