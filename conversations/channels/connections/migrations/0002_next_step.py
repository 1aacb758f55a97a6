from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [("connections", "0001_initial")]

    operations = [migrations.AddField("connection", "next_step", models.JSONField(default=dict))]
