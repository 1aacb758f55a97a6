"""A class's own copy of the quiz, its students' answers and their error rates."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass

from classroom import material
from classroom.models import Choice, Course, Question, Student
from slots.platform.database import writing

WORST = 5


def install(course: Course) -> None:
    in_each_language = zip(*(material.load("quiz", each)["questions"] for each in material.LANGUAGES), strict=True)
    Question.objects.bulk_create(
        Question(
            course=course,
            topic=versions[0]["topic"],
            answer=versions[0]["answer"],
            wordings={
                language: {part: version[part] for part in ("text", "options", "why")}
                for language, version in zip(material.LANGUAGES, versions, strict=True)
            },
        )
        for versions in in_each_language
    )


def record(student: Student, posted: Mapping[str, object]) -> None:
    """Stores the options posted as `q<id>`. A first answer stands, since the explanation gives the right one away."""
    choices = [
        Choice(question=question, student=student, option=option)
        for question in student.course.questions.all()
        for option in range(len(question.wording["options"]))
        if posted.get(f"q{question.pk}") == str(option)
    ]
    with writing():
        Choice.objects.bulk_create(choices, ignore_conflicts=True)


@dataclass(frozen=True)
class Tally:
    number: int
    question: Question
    counts: Counter[int]  # by option

    @property
    def answered(self) -> int:
        return self.counts.total()

    @property
    def wrong(self) -> int:
        return self.answered - self.counts[self.question.answer]

    @property
    def percent(self) -> int:
        return round(100 * self.wrong / (self.answered or 1))

    @property
    def options(self) -> list[tuple[str, int, bool]]:
        texts = enumerate(self.question.wording["options"])
        return [(text, self.counts[option], option == self.question.answer) for option, text in texts]


def tallies(course: Course) -> list[Tally]:
    return [
        Tally(number, question, Counter(choice.option for choice in question.choices.all()))
        for number, question in enumerate(course.questions.prefetch_related("choices"), 1)
    ]


def worst(all_tallies: list[Tally]) -> list[Tally]:
    return sorted((each for each in all_tallies if each.wrong), key=lambda each: -each.wrong / each.answered)[:WORST]


def scores(course: Course) -> dict[int, tuple[int, int]]:
    """By student: how many answers were right, and how many were given."""
    choices = Choice.objects.filter(question__course=course).values_list("student", "option", "question__answer")
    given = Counter(student for student, _option, _answer in choices)
    right = Counter(student for student, option, answer in choices if option == answer)
    return {student: (right[student], count) for student, count in given.items()}
