"""The handoff webhook and the WeCom group robot each become one of their form's notices."""

import hashlib
from typing import Any

from django.db import migrations, models
from django.utils import timezone

from slots.platform.vault import seal

ROBOT = "https://qyapi.weixin.qq.com/cgi-bin/webhook/send?key="


def move(apps: Any, editor: Any) -> None:
    def join(form_id: int, notice: dict[str, str], secrets: dict[str, str], kind: str, content: Any) -> None:
        forms = apps.get_model("slots", "Form").objects.filter(pk=form_id)
        definition = forms.get().definition
        place = len(definition.setdefault("notify", []))
        definition["notify"].append({"on": ["handoff"], **notice})
        forms.update(definition=definition, updated_at=timezone.now())
        for key, value in secrets.items():
            if value:
                name = f"form:{form_id}:notify.{place}.{key}"
                apps.get_model("platform", "Secret").objects.create(name=name, sealed=seal(value), form_id=form_id)
        for delivery in apps.get_model("conversations", "Delivery").objects.filter(kind=kind, conversation__form=form_id):
            delivery.payload = {"place": place, "mark": "", "on": ["handoff"], "message": content(delivery.payload)}
            delivery.save()

    for hook in apps.get_model("actions", "HandoffNotice").objects.all():
        join(hook.form_id, {"via": "webhook", "to": hook.url}, {"secret": hook.secret}, "handoff", lambda old: {"data": old})
    for setting in apps.get_model("wecom", "Setting").objects.exclude(robot_key=""):
        address = ROBOT + setting.robot_key
        masked = "****" + hashlib.sha256(address.encode()).hexdigest()[:8]
        join(setting.form_id, {"via": "wecom_group", "to": masked}, {"to": address}, "wecom-group", lambda old: {"subject": old["text"]})
        apps.get_model("actions", "MailSetting").objects.update_or_create(pk=1, defaults={"site_url": setting.site_url})


class Migration(migrations.Migration):
    dependencies = [
        ("actions", "0001_initial"),
        ("conversations", "0002_pending_question"),
        ("platform", "0002_forms_secrets"),
        ("wecom", "0002_token_to_vault"),
    ]
    operations = [
        migrations.CreateModel(
            name="MailSetting",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("host", models.CharField(blank=True, max_length=200, verbose_name="mail server")),
                ("security", models.CharField(choices=[("ssl", "SSL (usually port 465)"), ("starttls", "STARTTLS (usually port 587)"), ("none", "None (usually port 25)")], default="ssl", max_length=10, verbose_name="encryption")),
                ("port", models.PositiveIntegerField(blank=True, null=True, verbose_name="port")),
                ("sender", models.CharField(blank=True, max_length=254, verbose_name="sender's address")),
                ("user", models.CharField(blank=True, max_length=254, verbose_name="login name")),
                ("site_url", models.CharField(blank=True, max_length=300, verbose_name="this server's address")),
            ],
        ),
        migrations.RunPython(move),
        migrations.DeleteModel("HandoffNotice"),
    ]
