"""Marks as they are stored. Stored ones must stay readable, so a finding's code keeps its sentence and its parts."""

from collections.abc import Iterable
from typing import Literal, NotRequired, TypedDict

from classroom import material


class Finding(TypedDict):
    good: bool
    code: str  # names its sentence in the material, so that each reader sees it in their own language
    parts: dict[str, str]
    anchor: str  # the id of its evidence on the report page
    tone: NotRequired[Literal["check", "tip"]]  # for the teacher to check, or advice for the student


class Point(TypedDict):
    point: str
    findings: list[Finding]  # the point is earned if all are good


class Marks(TypedDict):
    points: list[Point]
    flags: list[Finding]  # of over-collection, which cost no point
    placeholders: NotRequired[list[Finding]]  # nor do these
    steps: NotRequired[dict[str, bool]]  # which steps of the homework were done


def found(good: bool, code: str, anchor: str, **parts: object) -> Finding:
    return {"good": good, "code": code, "parts": {name: str(part) for name, part in parts.items()}, "anchor": anchor}


def to_check(finding: Finding) -> Finding:
    return {**finding, "tone": "check"}


def all_good(findings: Iterable[Finding]) -> bool:
    return all(finding["good"] for finding in findings)


def worded(finding: Finding) -> str:
    texts = material.load("homework")
    trial = texts["trials"].get(finding["anchor"].partition("-")[0], {}).get("title")
    return str(texts["findings"][finding["code"]].format(trial=trial, **finding["parts"]))
