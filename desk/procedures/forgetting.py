"""Staff download or forget what is held about a ticket's user, on the forms that they watch."""

from django.contrib import messages
from django.db.models import Count
from django.http import HttpResponse, HttpResponseBase
from django.shortcuts import redirect
from django.utils.translation import gettext as _
from django.views.decorators.http import require_http_methods, require_safe

from conversations.forgetting.erasing import Asker, forget_user
from conversations.forgetting.export import as_download, held_about
from conversations.forgetting.models import Forgetting
from conversations.models import Conversation
from desk.views.pages import Request, logged_in, my_forms, page, ticket_at


@logged_in
@require_safe
def download(request: Request, number: str) -> HttpResponseBase:
    who = ticket_at(request, number)[1].conversation
    return as_download(held_about(who.channel, who.user, my_forms(request)), f"user-of-{number}")


@logged_in
@require_http_methods(["GET", "POST"])
def forget(request: Request, number: str) -> HttpResponse:
    form, record = ticket_at(request, number)
    who, reached = record.conversation, my_forms(request)
    if request.POST.get("sure"):
        count = forget_user(who.channel, who.user, Asker(Forgetting.By.STAFF, request.user.get_username()), reached)
        messages.success(request, _("The user is forgotten. Tickets deleted: %d.") % count)
        return redirect("desk:board", form.spec.slug)
    theirs = Conversation.objects.filter(channel=who.channel, user=who.user, form__in=reached).order_by("form")
    held = theirs.values_list("form__title").annotate(Count("tickets"))
    return page(request, "forget", form, folder="procedures", record=record, held=held)
