"""The admin's pages for named lists."""

from typing import Any

from django import forms
from django.contrib import admin, messages
from django.contrib.auth.models import User
from django.core.exceptions import PermissionDenied
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import path
from django.utils.translation import gettext as _

from botadmin.admin.pages import require_author
from conversations.lists import following, sources, standing
from conversations.lists.doubts import doubts_of
from slots import catalog
from slots.checks import FormError
from slots.files.kept import MAX_BYTES, KeptTable, read_table
from slots.files.rows import MIB, refusal
from slots.lists import keeping, store
from slots.lists.models import NamedList
from slots.lists.uses import usable_lists, uses_of
from slots.models import Form
from slots.platform.access import Role, editable_forms, is_administrator
from slots.platform.database import writing
from slots.privacy import store as denylists
from slots.schema.parts import page_language
from slots.schema.sheet import plain_heading
from slots.text import clean

Source = NamedList.Source


def _typed(request: HttpRequest, name: str) -> str:
    return clean(request.POST.get(name, ""))[:2000]


def _page(request: HttpRequest, template: str, title: str, **context: Any) -> HttpResponse:
    context |= {"title": title, "administrator": is_administrator(request.user), "sent": request.POST}
    too_large = _("The file is larger than %d MB. Remove pictures and other sheets.") % (MAX_BYTES // MIB)
    context |= {"most_bytes": str(MAX_BYTES), "too_large": too_large}
    return render(request, f"admin/lists/{template}.html", admin.site.each_context(request) | context)


def _forms_using(name: str) -> list[Form]:
    real = Form.objects.filter(practice=False)
    return [form for form in real if any(use.name == name for use in uses_of(catalog.live(form).spec))]


def _may_change(request: HttpRequest, named: NamedList) -> bool:
    """To be given a list is not to be given its contents: others' forms may send approvals to its addresses."""
    return is_administrator(request.user) or (named.owner_id == request.user.pk and named.source == Source.UPLOAD)


def _uploaded(request: HttpRequest, named: NamedList | None) -> tuple[str, KeptTable]:
    if (file := request.FILES.get("file")) is None:
        raise refusal(_("Choose a file first."))
    name = file.name or ""
    return name, read_table(name, file.read(MAX_BYTES + 1), _typed(request, "sheet"), list(named.used) if named else ())


def _columns(headings: list[str], named: NamedList | None) -> list[dict[str, object]]:
    """Each column, with whether it is used or stored, and the names of the denied details that it holds."""
    denylist = denylists.current()
    used = {plain_heading(each) for each in named.used} if named else set()
    stored = {plain_heading(each): cells for each, cells in named.cells.items()} if named else {}
    return [
        {
            "name": heading,
            "used": plain_heading(heading) in used,
            "stored": plain_heading(heading) in stored,
            "first": next(filter(None, stored.get(plain_heading(heading), ())), ""),
            "denied": [denylist.name(kind, page_language()) for kind in keeping.denied_kinds(heading, denylist)],
        }
        for heading in headings
        if heading
    ]


def _offer_columns(request: HttpRequest, named: NamedList | None) -> HttpResponse:
    """For the file that has just been chosen. Nothing of it is kept."""
    try:
        table = _uploaded(request, named)[1]
    except FormError as error:
        return render(request, "admin/lists/_columns.html", {"refusal": str(error)})
    context = {"columns": _columns(list(table.headings), named), "count": len(table.rows), "sheet": table.sheet}
    return render(request, "admin/lists/_columns.html", context)


def _fill(request: HttpRequest, name: str, named: NamedList | None) -> NamedList:
    """Gives the list the source that the page names. Raises FormError."""
    source = _typed(request, "source")
    if source == Source.UPLOAD:
        file_name, table = _uploaded(request, named)
        ticked = [heading for heading in request.POST.getlist("columns") if heading in table.headings]
        return following.upload(name, file_name, table, ticked)
    # A path reaches any file on the server, and the server's keys open every online table that is shared with them.
    if not is_administrator(request.user):
        raise PermissionDenied
    if source == Source.TAB:
        return following.start(name, Source.TAB, *sources.tab_at(_typed(request, "address")))
    return following.start(name, Source.PATH, sources.whole_path(_typed(request, "path")), _typed(request, "sheet"))


def _add(request: HttpRequest) -> NamedList:
    name = " ".join(_typed(request, "name").split())
    awaited = not is_administrator(request.user) and set(_forms_using(name)) - set(editable_forms(request.user))
    if awaited or NamedList.objects.filter(name=name).exists():
        raise refusal(_("The name “%s” is taken. Open that list to replace its rows, or choose another name.") % name)
    named = _fill(request, name, None)
    with writing():
        NamedList.objects.filter(pk=named.pk).update(owner=request.user.pk)
        named.authors.add(*User.objects.filter(username=request.user.get_username(), is_superuser=False))
    return named


def _read(request: HttpRequest, named: NamedList) -> HttpResponse:
    messages.success(request, _("The list “%(name)s” has %(count)d rows.") % {"name": named.name, "count": named.count})
    return redirect("list", named.pk)


def index(request: HttpRequest) -> HttpResponse:
    require_author(request)
    cause = ""
    if "offer" in request.POST:
        return _offer_columns(request, None)
    if request.method == "POST":
        try:
            return _read(request, _add(request))
        except FormError as error:
            cause = str(error)
    lists = [(each, standing.fault_of(each.name, each, each.used)) for each in usable_lists(request.user)]
    return _page(request, "index", _("Lists"), lists=lists, refusal=cause)


class _Authors(forms.Form):
    authors = forms.ModelMultipleChoiceField(
        User.objects.filter(groups__name=Role.AUTHOR).order_by("username"),
        widget=forms.CheckboxSelectMultiple,
        required=False,
    )


def _act(request: HttpRequest, named: NamedList) -> HttpResponse:
    if "offer" in request.POST:
        return _offer_columns(request, named)
    if "delete" in request.POST:
        if _forms_using(named.name):
            raise refusal(_("Forms still use this list. Take it out of them first."))
        with writing():
            named.delete()
        store.refresh()
        messages.success(request, _("The list “%s” is deleted.") % named.name)
        return redirect("lists")
    if "give" in request.POST:
        if not is_administrator(request.user):
            raise PermissionDenied
        if (chosen := _Authors(request.POST)).is_valid():
            with writing():
                named.authors.set(chosen.cleaned_data["authors"])
            messages.success(request, _("It is saved who may use the list."))
        return redirect("list", named.pk)
    return _read(request, _fill(request, named.name, named))


def one(request: HttpRequest, pk: int) -> HttpResponse:
    require_author(request)
    named, cause = get_object_or_404(usable_lists(request.user), pk=pk), ""
    if request.method == "POST":
        if not _may_change(request, named):
            raise PermissionDenied
        try:
            return _act(request, named)
        except FormError as error:
            cause = str(error)
    using = _forms_using(named.name)
    return _page(
        request,
        "list",
        named.name,
        named=named,
        refusal=cause,
        fault=standing.fault_of(named.name, named, named.used),
        doubts=doubts_of(named),
        location=sources.location(named) if _may_change(request, named) else "",
        columns=_columns(named.headings, named),
        forms=editable_forms(request.user).filter(pk__in=[form.pk for form in using]),
        in_use=bool(using),
        may_change=_may_change(request, named),
        authors=_Authors(initial={"authors": named.authors.all()})["authors"],
    )


urlpatterns = [
    path("", admin.site.admin_view(index), name="lists"),
    path("<int:pk>/", admin.site.admin_view(one), name="list"),
]
