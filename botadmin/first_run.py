"""What a new data folder needs before anybody can use it."""

import os
import secrets

from django.conf import settings
from django.contrib.auth.models import User

from slots.examples import load_examples

_PASSWORD_LETTERS = "abcdefghjkmnpqrstuvwxyz23456789"


def load_examples_once() -> None:
    """An example that the administrator deletes stays deleted."""
    marker = settings.SLOTSHEET_HOME / "examples-loaded"
    if not marker.exists():
        load_examples()
        marker.touch()


def ensure_administrator() -> str:
    """Creates `admin` if there is no administrator. Returns the line that says how to log in."""
    name = User.objects.filter(is_superuser=True, is_active=True).values_list("username", flat=True).first()
    if name is not None:
        return f"{name}  (to set a new password / 重设密码: changepassword {name})"
    given = os.environ.get("SLOTSHEET_ADMIN_PASSWORD")
    password = given or "".join(secrets.choice(_PASSWORD_LETTERS) for _ in range(14))
    name = "admin" if not User.objects.filter(username="admin").exists() else f"admin-{secrets.token_hex(2)}"
    User.objects.create_superuser(name, password=password)
    return f"{name} / " + ("(SLOTSHEET_ADMIN_PASSWORD)" if given else f"{password}  (shown only once / 只显示这一次)")
