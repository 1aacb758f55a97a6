"""How long a class of 50 takes to import, grade, show and export. Run `python -m benchmarks.grading`.

Each student has a form of four fields and five test conversations, typed through the pages. The data is thrown away.
"""

import os
import time
from collections.abc import Iterator
from contextlib import contextmanager

import django

STUDENTS = 50


@contextmanager
def timed(what: str) -> Iterator[None]:
    wall, cpu = time.perf_counter(), time.process_time()
    yield
    print(f"{what}: {time.perf_counter() - wall:.2f} s, of which CPU {time.process_time() - cpu:.2f} s")


def main() -> None:
    os.environ["DJANGO_SETTINGS_MODULE"] = "tests.settings"
    django.setup()
    from django.conf import settings

    from botadmin.celery import app
    from classroom import homework, roster
    from slots.platform.database import migrate
    from tests.classroom.school import RULES, School, form

    settings.ALLOWED_HOSTS.append("testserver")
    app.conf.task_always_eager = True
    migrate()
    names = "学号,姓名\n" + "".join(f"{number},学生{number}\n" for number in range(STUDENTS))
    other, school = School("other").course, School()
    with timed(f"Import a roster of {STUDENTS}"):
        assert roster.add(other, roster.read("roster.csv", names.encode())) == STUDENTS
    works = [school.enrol(f"s{number}").do().work for number in range(STUDENTS)]
    url = f"/classroom/assignments/{school.assignment.pk}/"
    with timed("The class at a glance, with nobody submitted"):
        assert school.teacher.get(url).status_code == 200
    for work in works:
        homework.save_form(work, form(rules=[rule | {"reason": "改过"} for rule in RULES]), "")
    with timed("The same, with every form changed, so that every test is replayed"):
        assert school.teacher.get(url).status_code == 200
    with timed(f"Replay, freeze, grade and store {STUDENTS} submissions"):
        assert [homework.submit(work).score for work in works] == [5] * STUDENTS
    with timed("The class at a glance, with all submitted"):
        assert school.teacher.get(url).status_code == 200
    with timed("Export the grade book"):
        assert school.teacher.get(f"{url}grades/").status_code == 200


if __name__ == "__main__":
    main()
