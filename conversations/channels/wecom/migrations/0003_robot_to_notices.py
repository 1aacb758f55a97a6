from django.db import migrations


class Migration(migrations.Migration):
    dependencies = [("wecom", "0002_token_to_vault"), ("actions", "0002_notices_in_forms")]
    operations = [
        migrations.RemoveField("setting", "robot_key"),
        migrations.RemoveField("setting", "site_url"),
        migrations.DeleteModel("Employee"),  # it held only the last minute's sending times
    ]
