"""Getting into a class: by its code, or by the personal code of a place on its roster."""

from django.contrib.auth.models import User
from django.utils.translation import gettext as _

from classroom.models import Course, Student, personal_code
from slots.platform.access import Role, role_of, watched_forms
from slots.platform.database import writing
from slots.platform.refusals import Refused
from slots.text import fold

MOST_STUDENTS = 500


def identity(name: str, number: str) -> tuple[str, str]:
    return "".join(fold(name).split()), "".join(fold(number).split())


def place_for(code: str) -> Student | None:
    """The place that a personal code opens, or a new, unsaved one for a class code."""
    code = "".join(filter(str.isalnum, fold(code[:40]))).upper()
    if course := Course.objects.filter(code=code, joinable=True).first():
        return Student(course=course)
    student = Student.objects.filter(code=code).select_related("course", "user").first()
    return student if student and (student.user is None or may_reset(student)) else None


def may_reset(student: Student) -> bool:
    """A teacher's code sets the password only of an account that opens nothing but that teacher's classes."""
    user = student.user
    if user is None or not student.made_account or not user.is_active:
        return False
    elsewhere = Student.objects.filter(user=user).exclude(course__teacher=student.course.teacher_id)
    return role_of(user) is Role.MEMBER and not watched_forms(user).exists() and not elsewhere.exists()


def issue_code(student: Student) -> None:
    """A new personal code, for a place that is not taken yet or a student who forgot their password."""
    if student.user and not may_reset(student):
        raise Refused(
            _("This account is used outside your classes too, so only an administrator can reset its password.")
        )
    with writing():
        Student.objects.filter(pk=student.pk).update(code=personal_code())


def _listed(wanted: Student) -> Student:
    """The roster's place for someone who came by the class code, or else their new one."""
    name, number = identity(wanted.name, wanted.number)
    places = list(wanted.course.students.all())
    for place in places:
        listed_name, listed_number = identity(place.name, place.number)
        if place.user_id is None and listed_name == name and listed_number in (number, ""):
            place.number = place.number or wanted.number
            return place
        if number and listed_number == number:
            raise Refused(
                _(
                    "Someone in this class has this student number. If it is you, log in or ask your teacher "
                    "for a personal code."
                )
            )
    if len(places) >= MOST_STUDENTS:
        raise Refused(_("A class holds at most %d students.") % MOST_STUDENTS)
    return wanted


def join(place: Student, user: User) -> None:
    """Gives the place to the user, saving their account: a new one, or one with a new password. Raises `Refused`."""
    with writing():
        Course.objects.select_for_update().get(pk=place.course_id)
        if place.pk is None:
            place = _listed(place)
        elif not Student.objects.filter(pk=place.pk, code=place.code).exists():
            raise Refused(_("This code has just been used."))
        if user.pk is None:
            if User.objects.filter(username__iexact=user.username).exists():
                raise Refused(_("Someone has just taken this user name. Choose another."))
            place.made_account = True
            user.save()
        elif place.user_id:
            user.save(update_fields=["password"])
        else:
            place.made_account = False
        place.user, place.code = user, None
        place.save()
