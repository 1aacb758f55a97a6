import django.db.models.deletion
from django.db import migrations, models


class Migration(migrations.Migration):

    initial = True

    dependencies = [
        ('conversations', '0004_staff_tokens_and_waits'),
        ('slots', '0002_form_practice'),
    ]

    operations = [
        migrations.CreateModel(
            name='Book',
            fields=[
                ('form', models.OneToOneField(on_delete=django.db.models.deletion.CASCADE, primary_key=True, related_name='+', serialize=False, to='slots.form')),
                ('tickets_for', models.CharField(blank=True, max_length=32)),
                ('rows_for', models.CharField(blank=True, max_length=32)),
            ],
        ),
        migrations.CreateModel(
            name='Place',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('name', models.CharField(max_length=32)),
                ('start', models.IntegerField()),
                ('end', models.IntegerField()),
                ('amount', models.IntegerField()),
                ('waiting', models.BooleanField(default=False)),
                ('form', models.ForeignKey(db_index=False, on_delete=django.db.models.deletion.CASCADE, related_name='+', to='slots.form')),
                ('ticket', models.ForeignKey(null=True, on_delete=django.db.models.deletion.CASCADE, related_name='places', to='conversations.ticketrecord')),
            ],
            options={
                'indexes': [models.Index(fields=['name', 'end', 'start', 'waiting', 'amount', 'ticket'], name='place_by_name'), models.Index(fields=['form', 'waiting'], name='place_by_form')],
            },
        ),
    ]
