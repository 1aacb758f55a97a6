"""The first page, and joining a class."""

from django.contrib import auth, messages
from django.contrib.auth.forms import SetPasswordForm, UserCreationForm
from django.contrib.auth.models import User
from django.core.exceptions import PermissionDenied
from django.forms import BaseForm
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.utils.translation import gettext as _
from django.views.decorators.cache import never_cache

from classroom import enrolment, material, quiz
from classroom.forms import CourseForm, StudentForm
from classroom.labs import LABS
from classroom.models import Course, LabResult, Student, Submission
from classroom.views.reach import may_teach, own_places, taught
from slots.platform import throttle
from slots.platform.database import writing
from slots.platform.refusals import Refused

# Both are for one address, behind which a whole lecture hall may sit.
WRONG_CODES = "300/15 minutes"
NEW_ACCOUNTS = "600/hour"


def home(request: HttpRequest) -> HttpResponse:
    new = CourseForm(request.POST if request.method == "POST" else None)
    if new.is_bound and not may_teach(request.user):
        raise PermissionDenied
    if new.is_valid():
        return redirect("classroom:course", _make_course(request, new.cleaned_data["name"]).pk)
    places = own_places(request)
    submissions = Submission.objects.filter(work__student__in=places).select_related("work").defer("frozen")
    latest = {submission.work.assignment_id: submission for submission in submissions}
    context = {
        "new": new if may_teach(request.user) else None,
        "taught": taught(request.user),
        "places": [(each, [(set_, latest.get(set_.pk)) for set_ in each.course.assignments.all()]) for each in places],
        "labs": {name: material.load("labs")[name] for name in LABS},
        "labs_done": set(LabResult.objects.filter(student__in=places).values_list("lab", flat=True)),
    }
    return render(request, "classroom/home.html", context)


def _make_course(request: HttpRequest, name: str) -> Course:
    """A double click, or a name that the teacher has used, gives the class that is there."""
    with writing():
        teacher = User.objects.select_for_update().get(username=request.user.get_username())
        if course := Course.objects.filter(teacher=teacher, name=name).first():
            messages.info(request, _("This is your class of that name. For another class, choose another name."))
            return course
        course = Course.objects.create(name=name, teacher=teacher)
        quiz.install(course)
    return course


def _no_place(request: HttpRequest, cause: str, status: int) -> HttpResponse:
    return render(request, "classroom/join.html", {"cause": cause, "code": request.GET.get("code", "")}, status=status)


@never_cache
def join(request: HttpRequest) -> HttpResponse:
    code, address = request.GET.get("code"), throttle.address(request)
    if not code:
        return _no_place(request, "", 200)
    wait = _("There have been too many tries from this network. Wait a while and try again.")
    if throttle.exhausted("class code", address, WRONG_CODES):
        return _no_place(request, wait, 429)
    if (place := enrolment.place_for(code)) is None:
        throttle.allow("class code", address, WRONG_CODES)
        return _no_place(
            request,
            _("This code opens no class. Check it with your teacher. If you have joined before, just log in."),
            404,
        )
    if not place.user and own_places(request).filter(course=place.course).exists():
        messages.info(request, _("You are in this class already."))
        return redirect("classroom:home")
    data = request.POST if request.method == "POST" else None
    inputs: list[BaseForm] = [] if place.pk else [StudentForm(data, instance=place)]
    account = _account_inputs(request, place)
    inputs += [account] if account else []
    context = {"place": place, "inputs": inputs}
    if data is not None and all(each.is_valid() for each in inputs):
        if account and not throttle.allow("class account", address, NEW_ACCOUNTS):
            return _no_place(request, wait, 429)
        user = account.save(commit=False) if account else request.user  # the slow hash, outside the transaction
        assert isinstance(user, User)
        try:
            enrolment.join(place, user)
        except Refused as refused:
            return render(request, "classroom/join.html", context | {"cause": str(refused)})
        auth.login(request, user)
        return redirect("classroom:home")
    return render(request, "classroom/join.html", context)


def _account_inputs(request: HttpRequest, place: Student) -> UserCreationForm | SetPasswordForm | None:
    data = request.POST if request.method == "POST" else None
    account: UserCreationForm | SetPasswordForm
    if place.user:
        account = SetPasswordForm(place.user, data, label_suffix="")
    elif request.user.is_authenticated:
        return None
    else:
        account = UserCreationForm(data, initial={"username": place.number}, label_suffix="")
        account.fields["username"].help_text = _("To log in with next time. No spaces.")
        account.fields["username"].widget.attrs.pop("autofocus", None)
    return account
