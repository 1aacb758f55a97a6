"""Getting into a class: by its code, or by the personal code of a place on its roster. And mending a place."""

from django.contrib.auth.models import User
from django.utils.translation import gettext as _

from classroom import homework
from classroom.models import Course, Student, Work, personal_code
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
    places = list(wanted.course.enrolled)
    namesakes = {place: identity("", place.number)[1] for place in places if identity(place.name, "")[0] == name}
    free = [place for place in namesakes if place.user_id is None]
    fitting = [place for place in free if namesakes[place] == number] or [
        place for place in free if not (number and namesakes[place])
    ]
    if not number and any(namesakes.values()) and len(fitting) != 1:
        raise Refused(_("This name is in the class already. Give your student number too, or log in if it is you."))
    if not (fitting and namesakes[fitting[0]] == number) and _holder(wanted):
        raise Refused(
            _(
                "Someone in this class has this student number. If it is you, log in or ask your teacher "
                "for a personal code."
            )
        )
    if fitting:
        fitting[0].number = fitting[0].number or wanted.number
        return fitting[0]
    if len(places) >= MOST_STUDENTS:
        raise Refused(_("A class holds at most %d students.") % MOST_STUDENTS)
    return wanted


def _holder(student: Student) -> Student | None:
    """Whoever else in the class has this student's number."""
    number = identity("", student.number)
    others = (each for each in student.course.enrolled if each.pk != student.pk)
    return next((each for each in others if student.number and identity("", each.number) == number), None)


def join(place: Student, user: User) -> None:
    """Gives the place to the user, saving their account: a new one, or one with a new password. Raises `Refused`."""
    with writing():
        Course.objects.select_for_update().get(pk=place.course_id)
        if user.pk:
            end_preview(place.course, user.pk)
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


def correct(student: Student) -> None:
    """Saves a changed name or number. Raises `Refused`."""
    with writing():
        if holder := _holder(student):
            raise Refused(_("%s has this number. If they are the same person, merge the two.") % holder.name)
        student.save(update_fields=["name", "number"])


def merge(double: Student, kept: Student) -> None:
    """Makes one student of two, with the name and number of `kept` and the work of both. Raises `Refused`.

    The account is that of `double`, if it has one.
    """
    with writing():
        for work in double.works.all():
            other = kept.works.filter(assignment=work.assignment_id).first()
            if other and other.begun and work.begun:
                message = _("Both have work on “%s”, so nothing was merged. Remove the one that is not needed.")
                raise Refused(message % work.assignment.title)
            if other:
                (work if other.begun else other).delete()
        double.works.update(student=kept)
        for choice in double.choices.all():  # the first answer stands
            kept.choices.filter(question=choice.question_id, pk__gt=choice.pk).delete()
        double.choices.exclude(question__in=kept.choices.values("question")).update(student=kept)
        for result in double.lab_results.all():  # the latest stands
            kept.lab_results.filter(lab=result.lab, saved_at__lt=result.saved_at).delete()
        double.lab_results.exclude(lab__in=kept.lab_results.values("lab")).update(student=kept)
        if double.user_id:
            kept.user_id, kept.made_account, kept.code = double.user_id, double.made_account, None
        kept.number = kept.number or double.number
        double.delete()
        kept.save()


def remove(student: Student) -> None:
    with writing():
        homework.remove_forms(Work.objects.filter(student=student))
        student.delete()


def end_preview(course: Course, user_id: int) -> None:
    for student in course.students.filter(preview=True, user=user_id):
        remove(student)
