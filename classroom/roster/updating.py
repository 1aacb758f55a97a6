"""Bringing a class into line with a roster: who is new, and whose name or number was wrong."""

from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, field
from difflib import SequenceMatcher

from django.utils.translation import gettext as _

from classroom.enrolment import MOST_STUDENTS, identity
from classroom.models import Course, Student, personal_code
from slots.files.rows import refusal
from slots.platform.database import writing

Entry = tuple[str, str]  # a name and a number


@dataclass
class Update:
    added: int = 0
    # Each is a student as the class had them, and as the file has them.
    mended: list[tuple[str, str]] = field(default_factory=list)
    unclear: list[tuple[str, str]] = field(default_factory=list)  # perhaps two people, so nothing was changed


def _pairs(students: list[Student], entries: list[Entry]) -> dict[Entry, Student]:
    """The student that each entry seems to be: by both name and number, else by the name, else by the number."""
    pairs: dict[Entry, Student] = {}
    keys: list[Callable[[Entry], object]] = [lambda each: each, lambda each: each[0], lambda each: each[1]]
    for key in keys:
        taken = set(pairs.values())
        held = [(key(identity(each.name, each.number)), each) for each in students if each not in taken]
        listed = [(key(identity(*each)), each) for each in entries if each not in pairs]
        in_class, in_file = Counter(each for each, _student in held), Counter(each for each, _entry in listed)
        by_key = dict(held)
        pairs |= {entry: by_key[each] for each, entry in listed if each and in_class[each] == in_file[each] == 1}
    return pairs


def _same_person(student: Student, entry: Entry, *, again: bool) -> bool:
    """In a file that is not the class's roster `again`, a shared name or number may be someone else's."""
    (old_name, old_number), (name, number) = identity(student.name, student.number), identity(*entry)
    if old_name == name:
        return again or not (old_number and number) or old_number.lstrip("0") == number.lstrip("0")
    alike = SequenceMatcher(None, old_name, name).ratio()  # a half may be only a shared surname
    return alike > 0.5 or (again and (alike == 0.5 or student.user_id is None))


def update(course: Course, entries: list[Entry]) -> Update:
    """Adds the new students and mends the others. Removes nobody. Raises FormError if there is no room."""
    with writing():
        Course.objects.select_for_update().get(pk=course.pk)
        students, result = list(course.enrolled), Update()
        pairs, names = _pairs(students, entries), {identity(each.name, "") for each in students}
        again = 2 * len(names & {identity(name, "") for name, _number in entries}) >= len(names)
        sure = {student: entry for entry, student in pairs.items() if _same_person(student, entry, again=again)}
        # The numbers that stay where they are. Those that move may be swapped.
        holders = {
            identity("", each.number): each for each in students if each.number and not sure.get(each, ("", ""))[1]
        }
        new = []
        for name, number in entries:
            student, holder = pairs.get((name, number)), holders.get(identity("", number))
            if other := holder or (None if student in sure else student):
                result.unclear.append((_named(other.name, other.number), _named(name, number)))
                if student and student.number:
                    holders[identity("", student.number)] = student
            elif student and (name, number or student.number) != (student.name, student.number):
                result.mended.append((_named(student.name, student.number), _named(name, number or student.number)))
                student.name, student.number = name, number or student.number
                student.save(update_fields=["name", "number"])
            elif not student and (number or identity(name, "") not in names):
                new.append(Student(course=course, name=name, number=number, code=personal_code()))
        if len(students) + len(new) > MOST_STUDENTS:
            raise refusal(_("A class holds at most %d students.") % MOST_STUDENTS)
        result.added = len(Student.objects.bulk_create(new))
    return result


def _named(name: str, number: str) -> str:
    return f"{name} {number}".strip()


def add(course: Course, entries: list[Entry]) -> int:
    """`update`, saying only how many were added."""
    return update(course, entries).added
