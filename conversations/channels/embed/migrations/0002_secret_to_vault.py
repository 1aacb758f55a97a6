from django.db import migrations

from slots.platform import vault


class Migration(migrations.Migration):
    dependencies = [("embed", "0001_initial"), ("platform", "0001_initial")]
    operations = [vault.moving("embed.site", "secret"), migrations.RemoveField("site", "secret")]
