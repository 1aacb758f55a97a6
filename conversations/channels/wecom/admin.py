"""The admin's page that connects a form to WeCom, and tests the connection."""

from dataclasses import replace

from django.contrib import messages
from django.db.models import Q
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.urls import reverse
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from conversations.channels.links import is_only_here, public_url
from conversations.channels.wecom import api, errors, serving
from conversations.channels.wecom.errors import WeComError
from conversations.channels.wecom.forms import AppForm, ChoicesForm, ServesForm
from conversations.channels.wecom.models import Account, Setting
from conversations.models import Turn
from slots import catalog
from slots.editor import links
from slots.editor.tabs import setup_page, show
from slots.models import Form
from slots.platform.database import writing
from slots.spec import WeCom

links.register(gettext_lazy("WeCom"), "wecom_setup", administrators_only=True)


@setup_page
def setup(request: HttpRequest, form: Form) -> HttpResponse:
    setting = Setting.objects.filter(form=form).first() or Setting(form=form)
    action, app = request.POST.get("action"), catalog.live(form).spec.wecom
    values = AppForm(form, request.POST if action == "values" else None)
    choices = ChoicesForm(request.POST if action == "choices" else None, initial={"handoff": setting.handoff})
    serves = ServesForm(setting, request.POST if action == "serves" else None)
    if values.save(request.user.get_username()):
        messages.success(request, _("The values are saved. Now give WeCom the callback address."))
    elif choices.is_valid():
        setting.handoff = choices.cleaned_data["handoff"]
        with writing():
            setting.save()
        messages.success(request, _("The handoff settings are saved."))
    elif serves.is_valid():
        serves.save()
        messages.success(request, _("The choice of forms is saved."))
    elif action == "test":
        _test(request, app or WeCom())
    elif action == "disconnect":
        _disconnect(request, form)
    else:
        address = public_url(request, reverse("wecom", args=[form.slug]))
        through = Q(conversation__form=form) | Q(conversation__wecom_entrance__host=form)
        turns = Turn.objects.filter(through, conversation__channel__regex="^wecom(-kf)?:", speaker="user")
        troubled = Account.objects.filter(form=form).values_list("trouble", flat=True)
        context = {
            "app": app,
            "values": values,
            "choices": choices,
            "entries": serves,
            "host": None if app else next(serving.hosts_of(form.slug), None),
            "address": address,
            "local": is_only_here(address),
            "last_message": turns.order_by("-id").values_list("received_at", flat=True).first(),
            "troubles": [WeComError(code).cause for code in set(troubled) if code is not None],
            "codes": [(code, errors.CAUSES[code]) for code in errors.COMMON],
        }
        return show(request, "wecom/setup.html", _("WeCom"), form, **context)
    return redirect(request.path)


def _test(request: HttpRequest, app: WeCom) -> None:
    """A token alone proves little: WeCom gives one to any address, and checks the address on the next call."""
    try:
        if not (app.token and app.aes_key and app.agent_id):
            raise WeComError(errors.INCOMPLETE)
        api.renew(app)
        name = api.call(app, "agent/get", agentid=app.agent_id).get("name", "")
    except WeComError as error:
        messages.error(request, _("The test failed. %(cause)s") % {"cause": error.cause})
        return
    messages.success(request, _("Connected to the app “%s”. Send it a message in WeCom to try the rest.") % name)
    try:
        accounts = api.call(app, "kf/account/list", {"offset": 0, "limit": 100})["account_list"]
    except WeComError as error:
        messages.warning(request, _("Only if you use 微信客服: %s") % error.cause)
        return
    if names := [account["name"] for account in accounts if account.get("manage_privilege", True)]:
        messages.success(request, _("The bot also answers these 微信客服 accounts: %s") % ", ".join(names))
    else:
        messages.warning(request, _("Only if you use 微信客服: %s") % errors.CAUSES[48007])


def _disconnect(request: HttpRequest, form: Form) -> None:
    with writing():
        spec = catalog.live(Form.objects.select_for_update().get(pk=form.pk)).spec
        catalog.save_form(replace(spec, wecom=None), request.user.get_username())
        Account.objects.filter(form=form).delete()
    messages.success(request, _("The app is disconnected, and its values are deleted. The tickets are kept."))
