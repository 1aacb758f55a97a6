import django.db.models.deletion
from django.db import migrations, models


class Migration(migrations.Migration):
    initial = True
    dependencies = [("slots", "0002_form_practice")]
    operations = [
        migrations.CreateModel(
            name="Secret",
            fields=[
                ("name", models.CharField(max_length=200, primary_key=True, serialize=False)),
                ("sealed", models.TextField()),
                ("expires_at", models.DateTimeField(null=True)),
                ("form", models.ForeignKey(null=True, on_delete=django.db.models.deletion.CASCADE, related_name="+", to="slots.form")),
            ],
        ),
    ]
