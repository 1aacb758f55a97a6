from typing import Any

from django.db import migrations, models


def name_kinds(apps: Any, schema_editor: Any) -> None:
    apps.get_model("tables", "Table").objects.exclude(spreadsheet="").update(kind="google")


class Migration(migrations.Migration):

    dependencies = [
        ('tables', '0003_key_to_vault'),
    ]

    operations = [
        migrations.AddField(
            model_name='table',
            name='kind',
            field=models.CharField(default='excel', max_length=20),
        ),
        migrations.RunPython(name_kinds, migrations.RunPython.noop),
    ]
