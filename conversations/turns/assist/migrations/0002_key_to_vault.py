from django.db import migrations

from slots.platform import vault


class Migration(migrations.Migration):
    dependencies = [("assist", "0001_initial"), ("platform", "0001_initial")]
    operations = [vault.moving("assist.modelsetting", "api_key"), migrations.RemoveField("modelsetting", "api_key")]
