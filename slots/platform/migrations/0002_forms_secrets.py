from typing import Any

from django.contrib.sessions.backends.db import SessionStore
from django.db import migrations

from slots.platform.vault import seal

SECRETS = [("action", "secret"), ("wecom", "secret"), ("wecom", "token"), ("wecom", "aes_key")]


def take_out(definition: dict[str, Any]) -> dict[str, str]:
    taken = {f"{part}.{key}": (definition.get(part) or {}).pop(key, "") for part, key in SECRETS}
    return {path: value for path, value in taken.items() if value}


def move(apps: Any, editor: Any) -> None:
    forms, versions = (apps.get_model("slots", name).objects for name in ("Form", "FormVersion"))
    for pk, definition in list(forms.values_list("pk", "definition")):
        for path, value in take_out(definition).items():
            apps.get_model("platform", "Secret").objects.create(name=f"form:{pk}:{path}", sealed=seal(value), form_id=pk)
            forms.filter(pk=pk).update(definition=definition)
    # History was always meant to have none, and a program may have put some there.
    for pk, definition in versions.values_list("pk", "definition").iterator():
        if take_out(definition):
            versions.filter(pk=pk).update(definition=definition)
    # A form file that awaits its import lies in a session, with its secrets.
    sessions = apps.get_model("sessions", "Session").objects
    for session in list(sessions.all()):
        if any(isinstance(value, dict) and "document" in value for value in SessionStore().decode(session.session_data).values()):
            session.delete()


class Migration(migrations.Migration):
    dependencies = [("platform", "0001_initial"), ("sessions", "0001_initial")]
    operations = [migrations.RunPython(move)]
