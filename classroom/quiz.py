"""A class's own copy of the quiz, its students' answers and their error rates."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from difflib import SequenceMatcher

from classroom import material
from classroom.models import Choice, Course, Question, Student
from slots.platform.database import writing

WORST = 5
REWORDED = 0.6  # how alike two texts are, at least, if one was made from the other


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


def record(student: Student, posted: Mapping[str, object]) -> int:
    """Stores the options posted as `q<id>`. A first answer stands, since the explanation gives the right one away.

    Leaves out the answers to questions whose options changed while the page was open, and says how many.
    """
    with writing():
        choices = [
            Choice(question=question, student=student, option=option)
            for question in student.course.questions.all()
            for option in range(len(question.wording["options"]))
            if posted.get(f"q{question.pk}") == str(option)
        ]
        current = [each for each in choices if posted.get(f"v{each.question.pk}") in (None, each.question.stamp)]
        Choice.objects.bulk_create(current, ignore_conflicts=True)
    return len(choices) - len(current)


def moves(old: Sequence[str], new: Sequence[str]) -> dict[int, int]:
    """The new place of each old option that is left. A reworded one is the most alike, or else the nearest."""
    pairs = [(before, after) for before in range(len(old)) for after in range(len(new))]

    def likeness(pair: tuple[int, int]) -> tuple[float, int]:
        ratio = SequenceMatcher(None, old[pair[0]], new[pair[1]]).ratio()
        return ratio if ratio >= REWORDED else 0, -abs(pair[0] - pair[1])

    found: dict[int, int] = {}
    for before, after in sorted(pairs, key=likeness, reverse=True):
        if before not in found and after not in found.values():
            found[before] = after
    return found


def save(question: Question, moved: Mapping[int, int], *, anew: bool) -> None:
    """Each answer given stays with its option, unless the class is to answer again."""
    with writing():
        question.save()
        if anew:
            question.choices.all().delete()
        choices = list(question.choices.all())
        for choice in choices:
            choice.option = moved.get(choice.option, choice.option)
        Choice.objects.bulk_update(choices, ["option"])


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
