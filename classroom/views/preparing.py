"""Before class: the reading and the quiz, and the teacher's changes to both."""

from django.contrib import messages
from django.contrib.auth.decorators import login_required
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.utils.translation import gettext as _

from classroom import material, quiz
from classroom.forms import QuestionForm, ReadingForm
from classroom.models import Course, Question
from classroom.views.reach import own_place, taught, taught_course
from slots.editor.editor import page_language
from slots.platform.database import writing


def _text(course: Course | None) -> str:
    return str((course and course.reading.get(page_language())) or material.load("reading")["text"])


def reading(request: HttpRequest, course: Course | None = None, change: ReadingForm | None = None) -> HttpResponse:
    ticket = material.load("reading")["ticket"]
    context = {
        "course": course,
        "change": change,
        "lines": [line.strip() for line in _text(course).split("\n") if line.strip()],
        "table": (ticket["headings"], [ticket["cells"]]),
    }
    return render(request, "classroom/reading.html", context)


@login_required
def class_reading(request: HttpRequest, course_id: int) -> HttpResponse:
    if (course := taught(request.user).filter(pk=course_id).first()) is None:
        return reading(request, own_place(request, course_id).course)
    change = ReadingForm(request.POST if request.method == "POST" else None, initial={"text": _text(course)})
    if not change.is_valid():
        return reading(request, course, change)
    course.reading[page_language()] = change.cleaned_data["text"]
    with writing():
        course.save(update_fields=["reading"])
    return redirect(request.path)


@login_required
def take_quiz(request: HttpRequest, course_id: int) -> HttpResponse:
    student = own_place(request, course_id)
    if request.method == "POST":
        if quiz.record(student, request.POST):
            messages.warning(request, _("Your teacher has just changed a question. Please answer it again."))
        return redirect(request.path)
    chosen, topics = dict(student.choices.values_list("question", "option")), material.load("quiz")["topics"]
    rows = [(each, topics[each.topic], chosen.get(each.pk)) for each in student.course.questions.all()]
    context = {
        "course": student.course,
        "rows": rows,
        "answered": len(chosen),
        "right": sum(question.answer == option for question, _topic, option in rows),
        "left": len(rows) - len(chosen),
    }
    return render(request, "classroom/quiz.html", context)


@login_required
def results(request: HttpRequest, course_id: int) -> HttpResponse:
    course = taught_course(request, course_id)
    tallies = quiz.tallies(course)
    context = {"course": course, "tallies": tallies, "worst": quiz.worst(tallies), "takers": len(quiz.scores(course))}
    return render(request, "classroom/results.html", context)


@login_required
def edit_question(request: HttpRequest, course_id: int, question_id: int | None = None) -> HttpResponse:
    course = taught_course(request, course_id)
    question = Question(course=course) if question_id is None else get_object_or_404(course.questions, pk=question_id)
    change = QuestionForm(question, request.POST if request.method == "POST" else None)
    if question.pk and "sure" in request.POST:
        with writing():
            question.delete()
    elif change.is_valid():
        quiz.save(question, change.moves, anew=change.cleaned_data.get("anew", False))
        right = {"number": question.answer + 1, "text": question.wording["options"][question.answer]}
        messages.success(request, _("Saved. The right option is number %(number)d: %(text)s") % right)
    else:
        return render(request, "classroom/question.html", {"course": course, "change": change})
    return redirect("classroom:results", course.pk)
