from django.db import migrations

from slots.platform import vault


class Migration(migrations.Migration):
    dependencies = [("tables", "0002_google_account"), ("platform", "0001_initial")]
    operations = [vault.moving("tables.googleaccount", "key"), migrations.RemoveField("googleaccount", "key")]
