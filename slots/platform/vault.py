"""The one place for secrets. They are encrypted with the server's secret key, which is never in the database.

A secret that the key cannot open reads as missing. It is kept until somebody replaces it, since the key may turn up.
"""

import base64
import datetime as dt
import hmac
import json
from collections.abc import Iterator
from copy import deepcopy
from functools import lru_cache
from typing import TYPE_CHECKING, Any

from django.conf import settings
from django.db.migrations import RunPython
from django.db.models import Model, signals
from django.utils import timezone
from django.utils.translation import gettext as _

from slots.platform.database import writing
from slots.platform.models import Secret

if TYPE_CHECKING:
    from cryptography.fernet import MultiFernet
    from django_stubs_ext import StrOrPromise

Document = dict[str, Any]
_titles: dict[str, "StrOrPromise"] = {}


@lru_cache(maxsize=2)
def _cipher(*keys: str) -> "MultiFernet":
    from cryptography.fernet import Fernet, MultiFernet

    # The key also signs logins, so the cipher gets one of its own that is derived from it.
    derived = (hmac.digest(key.encode(), b"slotsheet vault", "sha256") for key in keys)
    return MultiFernet([Fernet(base64.urlsafe_b64encode(key)) for key in derived])


def seal(value: object) -> str:
    return _cipher(settings.SECRET_KEY, *settings.SLOTSHEET_OLD_KEYS).encrypt(json.dumps(value).encode()).decode()


def unseal(sealed: str) -> Any:
    """None if no key of this server opens it."""
    from cryptography.fernet import InvalidToken

    try:
        return json.loads(_cipher(settings.SECRET_KEY, *settings.SLOTSHEET_OLD_KEYS).decrypt(sealed))
    except InvalidToken:
        return None


def get(name: str) -> Any:
    found = Secret.objects.filter(name=name).exclude(expires_at__lte=timezone.now()).first()
    return unseal(found.sealed) if found else None


def put(name: str, value: object, *, form_id: int | None = None, expires_at: dt.datetime | None = None) -> None:
    """Keeps any JSON value. An empty one removes the secret."""
    with writing():
        Secret.objects.filter(expires_at__lte=timezone.now()).delete()
        if value:
            columns = {"sealed": seal(value), "form_id": form_id, "expires_at": expires_at}
            Secret.objects.update_or_create(name=name, defaults=columns)
        else:
            Secret.objects.filter(name=name).delete()


def unreadable(form_id: int | None = None) -> list[str]:
    """What the secrets that this server's key cannot open are for, in words for an administrator."""
    lasting = Secret.objects.filter(expires_at=None, **({"form": form_id} if form_id else {})).order_by("name")
    found = []
    for name, sealed, form in lasting.values_list("name", "sealed", "form__title"):
        kind, place = name.partition(":")[0], name.rpartition(":")[2]
        if unseal(sealed) is None:
            found.append(f"{form} ({place})" if form else str(_titles.get(kind, kind)))
    return found


def warning() -> str:
    """Empty while the secret key opens every stored secret."""
    lost = unreadable()
    words = _(
        "This server's secret key cannot open these secrets: %s. Put back the file secret_key or the setting "
        "SLOTSHEET_SECRET_KEY that it had before, and restart. If that key is lost, enter these secrets again."
    )
    return words % ", ".join(lost) if lost else ""


def reseal() -> None:
    """Encrypts with the present key whatever an old one opens, so that the old one can be thrown away."""
    with writing():
        for secret in Secret.objects.select_for_update():
            if (value := unseal(secret.sealed)) is not None:
                Secret.objects.filter(pk=secret.pk).update(sealed=seal(value))


class Kept(property):
    """A model's attribute that lives in the vault. It is written when the row is saved, and goes with the row."""

    def __init__(self, title: "StrOrPromise") -> None:
        super().__init__(self._read, self._write)
        self._title = title

    def contribute_to_class(self, model: type[Model], attribute: str) -> None:
        self._kind = f"{model._meta.label_lower}.{attribute}"
        _titles[self._kind] = self._title
        setattr(model, attribute, self)
        signals.post_save.connect(self._save, model)
        signals.post_delete.connect(self._delete, model)

    def _read(self, instance: Model) -> Any:
        if self._kind in vars(instance):
            return vars(instance)[self._kind]
        return get(f"{self._kind}:{instance.pk}") or ""

    def _write(self, instance: Model, value: object) -> None:
        vars(instance)[self._kind] = value

    def _save(self, instance: Model, **kwargs: Any) -> None:
        if self._kind in vars(instance):
            put(f"{self._kind}:{instance.pk}", vars(instance).pop(self._kind))

    def _delete(self, instance: Model, **kwargs: Any) -> None:
        put(f"{self._kind}:{instance.pk}", None)


def moving(label: str, column: str) -> RunPython:
    """The step of a migration that fills a `Kept` attribute from the column that it replaces."""

    def move(apps: Any, editor: Any) -> None:
        for pk, value in apps.get_model(label).objects.values_list("pk", column):
            if value:
                apps.get_model("platform.secret").objects.create(name=f"{label}.{column}:{pk}", sealed=seal(value))

    return RunPython(move)


def keep_for_form(form_id: int, before: Document, public: Document, whole: Document) -> None:
    """Keeps what `whole` has beyond `public`. `before` is the public document that this one replaces."""
    found = dict(_beyond(public, whole))
    for secret in Secret.objects.filter(form=form_id):
        path = secret.name.rpartition(":")[2]
        if unseal(secret.sealed) is not None or _holder(before, path) != _holder(public, path):
            secret.delete()
    for path, value in found.items():
        put(f"form:{form_id}:{path}", value, form_id=form_id)


def with_secrets(form_id: int, public: Document) -> Document:
    """The form's whole document."""
    whole = public
    for name, sealed in Secret.objects.filter(form=form_id).values_list("name", "sealed"):
        whole, path = deepcopy(public) if whole is public else whole, name.rpartition(":")[2]
        if (value := unseal(sealed)) and (holder := _holder(whole, path)) is not None:
            holder[path.rpartition(".")[2]] = value
    return whole


def _beyond(public: Any, whole: Any, path: str = "") -> Iterator[tuple[str, object]]:
    """Each text of `whole` that `public` lacks or masks, under a path such as `notify.0.secret`."""
    for key, value in enumerate(whole) if isinstance(whole, list) else whole.items():
        if isinstance(value, dict | list):
            yield from _beyond(public[key], value, f"{path}{key}.")
        elif value != (public.get(key) if isinstance(public, dict) else public[key]):
            yield f"{path}{key}", value


def _holder(document: Any, path: str) -> Document | None:
    try:
        for step in path.split(".")[:-1]:
            document = document[int(step) if step.isdecimal() else step]
    except LookupError:
        return None
    return document
