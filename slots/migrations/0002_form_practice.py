from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [("slots", "0001_initial")]

    operations = [
        migrations.AddField(model_name="form", name="practice", field=models.BooleanField(default=False, editable=False)),
    ]
