from typing import Any

from django.db import migrations, models


def write_again(apps: Any, schema_editor: Any) -> None:
    """Existing tables get the new columns, as if their forms had changed."""
    apps.get_model("tables", "Table").objects.update(form_version=0)


class Migration(migrations.Migration):
    dependencies = [("tables", "0004_back_ends")]

    operations = [
        migrations.RemoveField("keptrevision", "undoable"),
        migrations.AddField("keptrevision", "sources", models.JSONField(null=True)),
        migrations.AddField("table", "twins", models.JSONField(default=dict)),
        migrations.RunPython(write_again, migrations.RunPython.noop),
    ]
