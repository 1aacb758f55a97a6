"""The page behind a notice's link. Opening it changes nothing, since mail programs open links to scan them."""

from typing import Any

from django import forms
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.utils.translation import gettext as _
from django.views.decorators.cache import never_cache
from django.views.decorators.csrf import csrf_exempt
from django.views.decorators.http import require_http_methods

from conversations import tickets
from conversations.engine import Actor
from conversations.engine.wording import shown
from conversations.models import TicketRecord
from conversations.outgoing import outbox
from conversations.outgoing.notices import links
from conversations.outgoing.notices.readers import Reader
from conversations.tickets import editing
from slots import catalog
from slots.platform.database import writing
from slots.platform.refusals import Refused
from slots.spec import JOINER, NO, YES, FieldSpec, FieldType, FormSpec, Via, split_options
from slots.text import MAX_MESSAGE


class StaffFields(forms.Form):
    """Each input carries what it first showed, so that only what the reader changed is saved."""

    def __init__(self, form: FormSpec, values: dict[str, str], data: Any) -> None:
        super().__init__(data, prefix="field", label_suffix="")
        for field in form.fields:
            if field.staff:
                self.fields[field.key] = _input(form, field, values.get(field.key, ""))

    def changed(self) -> dict[str, str]:
        if not self.is_valid():
            raise Refused(" ".join(f"{each.label}: {error}" for each in self for error in each.errors))
        typed = {key: self.cleaned_data[key] for key in self.changed_data}
        return {key: JOINER.join(value) if isinstance(value, list) else value for key, value in typed.items()}


def _input(form: FormSpec, field: FieldSpec, value: str) -> forms.Field:
    common: dict[str, Any] = {"label": field.label, "required": False, "show_hidden_initial": True, "initial": value}
    options = [YES, NO] if field.type is FieldType.BOOLEAN else [option.value for option in field.options]
    choices = [(option, shown(form.language, field, option)) for option in options]
    if field.type is FieldType.MULTICHOICE:
        common["initial"] = split_options(field, value) if value else []
        return forms.MultipleChoiceField(choices=choices, widget=forms.CheckboxSelectMultiple, **common)
    if choices:
        return forms.ChoiceField(choices=[("", ""), *choices], **common)
    widget = forms.Textarea({"rows": 2}) if field.type is FieldType.TEXT else forms.TextInput()
    return forms.CharField(max_length=MAX_MESSAGE, widget=widget, **common)


@csrf_exempt  # the link is the only credential, and a chat app's own browser may keep no cookie
@never_cache
@require_http_methods(["GET", "HEAD", "POST"])
def page(request: HttpRequest, token: str) -> HttpResponse:
    try:
        record = TicketRecord.objects.filter(number=links.ticket_number(token)).first()
        if record is None:
            raise Refused(_("This ticket has been deleted."), 410)
    except Refused as refused:
        return _closed(request, refused)
    form = catalog.required(record.form_id).spec
    with outbox.in_language_of(form):
        try:
            return _open(request, token, form, record)
        except Refused as refused:
            return _closed(request, refused)


def _closed(request: HttpRequest, refused: Refused) -> HttpResponse:
    return render(request, "notices/act.html", {"refusal": refused.cause}, status=refused.status)


def _open(request: HttpRequest, token: str, form: FormSpec, record: TicketRecord) -> HttpResponse:
    links.holder(token, form, record)
    values, refusal = record.ticket.values(form), ""
    fields = StaffFields(form, values, request.POST if request.method == "POST" else None)
    if fields.is_bound:
        try:
            _save(token, form, record, fields.changed(), request.POST.get("stage"), request.POST.get("seen", ""))
            return redirect(f"{request.path}?saved")
        except Refused as refused:
            if refused.status == 410:
                raise
            refusal = refused.cause
    context = {
        "form": form,
        "record": record,
        "lines": [
            (each.label, shown(form.language, each, values[each.key]))
            for each in form.fields
            if each.key in values and not each.staff
        ],
        "fields": fields,
        "stages": form.stages if record.ticket.in_force else (),
        "saved": "saved" in request.GET and not refusal,
        "refusal": refusal,
    }
    return render(request, "notices/act.html", context, status=400 if refusal else 200)


def _save(token: str, form: FormSpec, seen: TicketRecord, texts: dict[str, str], stage: str | None, was: str) -> None:
    with writing():  # checked again under the lock, or a change by the user at this moment would be approved unseen
        record = TicketRecord.objects.select_for_update().get(pk=seen.pk)
        reader = links.holder(token, form, record)
        if stage and record.stage not in (was, stage):
            raise Refused(_("Somebody has just set the stage to “%s”. Press again to change it.") % record.stage)
        editing.edit(record, texts, stage, tickets.Origin(Actor.STAFF, "notice", _author(form, reader)))


def _author(form: FormSpec, reader: Reader) -> str:
    """For the timeline. A robot's or a webhook's address is a secret, so its notice is named by its number."""
    if reader.notice.via in (Via.EMAIL, Via.CHAT):
        return (_("The reader of the notice to %s") % reader.address)[:150]
    names = {
        Via.WECOM_GROUP: _("WeCom group"),
        Via.FEISHU_GROUP: _("Feishu group"),
        Via.DINGTALK_GROUP: _("DingTalk group"),
        Via.WEBHOOK: "Webhook",
    }
    place = {"number": form.notify.index(reader.notice) + 1, "way": names[reader.notice.via]}
    return _("A reader of notice %(number)d (%(way)s)") % place
