"""The five points. The engine behaves well by itself, so each rests on the student's own form and predictions."""

from classroom.grading.examiner import FEWEST_REQUIRED, MOST_REQUIRED, POINTS, Examiner
from classroom.grading.findings import Finding, Marks, Point, found, worded

__all__ = ["FEWEST_REQUIRED", "MOST_REQUIRED", "POINTS", "Examiner", "Finding", "Marks", "Point", "found", "worded"]
