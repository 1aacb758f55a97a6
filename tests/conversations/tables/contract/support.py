from conversations.tables.models import KeptRevision, Notice


def kept_text():
    return str([*KeptRevision.objects.values(), *Notice.objects.values()])
