from typing import Any

from django.db import migrations, models
from django.utils import timezone


def date_old_tickets(apps: Any, schema_editor: Any) -> None:
    """The journal knows when each ticket first became done."""
    TicketRecord = apps.get_model('conversations', 'TicketRecord')
    tickets = TicketRecord.objects.using(schema_editor.connection.alias)
    tickets.filter(state__in=['done', 'failed']).update(finished_at=models.F('state_since'))
    moves = apps.get_model('conversations', 'JournalEntry').objects.using(schema_editor.connection.alias)
    first = dict(moves.filter(kind='moved', new='done').values_list('ticket').annotate(at=models.Min('at')))
    ids = sorted({*first, *tickets.filter(state='done').values_list('pk', flat=True)})
    for start in range(0, len(ids), 200):
        batch = list(tickets.filter(pk__in=ids[start:start + 200]))
        for record in batch:
            record.submitted_at = first.get(record.pk, record.state_since)
            record.data['submitted_at'] = timezone.localtime(record.submitted_at).isoformat()
            if record.state == 'done' or (record.state == 'handoff' and record.data.get('result') == 'done'):
                record.data['in_force'] = True
        tickets.bulk_update(batch, ['submitted_at', 'data'])


class Migration(migrations.Migration):

    dependencies = [
        ('conversations', '0002_pending_question'),
        ('slots', '0002_form_practice'),
    ]

    operations = [
        migrations.AddField(
            model_name='ticketrecord',
            name='finished_at',
            field=models.DateTimeField(null=True),
        ),
        migrations.AddField(
            model_name='ticketrecord',
            name='stage',
            field=models.CharField(blank=True, max_length=200),
        ),
        migrations.AddField(
            model_name='ticketrecord',
            name='submitted_at',
            field=models.DateTimeField(null=True),
        ),
        migrations.AddIndex(
            model_name='ticketrecord',
            index=models.Index(fields=['form', 'stage'], name='ticket_by_stage'),
        ),
        migrations.AddIndex(
            model_name='ticketrecord',
            index=models.Index(fields=['conversation', 'state'], name='ticket_of_user'),
        ),
        migrations.RunPython(date_old_tickets, migrations.RunPython.noop),
    ]
