from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.urls import path

from conversations.outgoing.notices import acting, mail_page
from slots.editor.tabs import setup_page
from slots.models import Form


@setup_page
def _to_the_editor(request: HttpRequest, form: Form) -> HttpResponse:
    """The handoff notice had a page of its own, and is now one of the form's notices."""
    return redirect("admin:slots_form_change", form.pk)


urlpatterns = [
    path("act/<str:token>/", acting.page, name="act"),  # the slash keeps mail programs from cutting a last `-` off
    path("act/<str:token>/files/<str:name>", acting.file, name="act_file"),
    path("admin/mail/", mail_page.page, name="mail"),
    path("admin/handoff-notice/<str:slug>/", _to_the_editor, name="handoff_notice"),
]
