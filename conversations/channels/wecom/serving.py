"""Which forms an app serves, and which app speaks for a form. An app's values are kept in one form, its **host**."""

from collections.abc import Callable, Iterator
from functools import partial

from django.db.models import Q

from conversations.channels.connections.incoming import Door, Incoming
from conversations.channels.connections.models import Serves, served
from conversations.channels.interface import Channel
from conversations.channels.wecom import api
from conversations.channels.wecom.models import Entrance, Setting
from conversations.models import Conversation
from slots import catalog
from slots.catalog import LiveForm
from slots.models import Form
from slots.spec import WeCom


def channel_name(kind: str, corp_id: str) -> str:
    """Two companies may each have a `zhangsan`, so the company is part of the channel's name."""
    return f"{kind}:{corp_id[:80]}"


def forms_of(host: LiveForm) -> list[LiveForm]:
    serves = Setting.objects.filter(form=host.id).values_list("serves", flat=True).first()
    if not serves:
        return [host]
    others = served(Q(listed=True) if serves == Serves.LISTED else Q(wecom_hosts=host.id))
    return [host, *(form for form in others if form.id != host.id)]


def door(channel: Channel, host: LiveForm, entered: Callable[[Conversation, Incoming], None] | None = None) -> Door:
    app = host.spec.wecom or WeCom()

    def note(conversation: Conversation, message: Incoming) -> None:
        if conversation.form_id == host.id:
            Entrance.objects.filter(conversation=conversation).delete()
        else:
            Entrance.objects.update_or_create(conversation=conversation, defaults={"host_id": host.id})
        if entered:
            entered(conversation, message)

    return Door(channel, channel_name(channel.kind, app.corp_id), forms_of(host), partial(api.download, app), note)


def hosts_of(slug: str) -> Iterator[LiveForm]:
    """The connected forms whose apps serve this one, beginning with itself."""
    wanted = Q(serves=Serves.CHOSEN, forms__slug=slug)
    if Form.objects.filter(slug=slug, listed=True, practice=False).exists():
        wanted |= Q(serves=Serves.LISTED)
    others = Setting.objects.filter(wanted).order_by("pk").values_list("pk", flat=True)
    for form in (catalog.by_slug(slug), *map(catalog.by_id, others)):
        if form and form.spec.wecom:
            yield form


def host_of(conversation: Conversation) -> LiveForm | None:
    """The host of the app that the user last wrote to. If that is disconnected, another of their company's."""

    def fits(form: LiveForm) -> bool:
        kind = conversation.channel.partition(":")[0]
        return form.spec.wecom is not None and conversation.channel == channel_name(kind, form.spec.wecom.corp_id)

    entrance = Entrance.objects.filter(conversation=conversation).values_list("host", flat=True).first()
    if fits(host := catalog.required(entrance or conversation.form_id)):
        return host
    return next(filter(fits, hosts_of(catalog.required(conversation.form_id).spec.slug)), None)
