"""What students keep of a lab: its result, and their answer to its one question."""

from collections.abc import Iterable, Mapping

from classroom import material
from classroom.labs import LABS
from classroom.models import Course, LabResult, Student
from slots.platform.database import writing


def keep(places: Iterable[Student], lab: str, result: Mapping[str, object], answer: str) -> None:
    with writing():
        for student in places:
            student.lab_results.update_or_create(lab=lab, defaults={"result": result, "answer": answer})


def worded(kept: LabResult) -> str:
    return str(material.load("labs")[kept.lab]["result"].format(**kept.result))


def by_student(course: Course) -> list[tuple[Student, list[LabResult | None]]]:
    """Each student of the class, with their result or None for each lab."""
    kept = {(each.student_id, each.lab): each for each in LabResult.objects.filter(student__course=course)}
    return [(student, [kept.get((student.pk, lab)) for lab in LABS]) for student in course.enrolled]
