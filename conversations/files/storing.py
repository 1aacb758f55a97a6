"""Files in Django's storage: taking them in, tying them to a message and a ticket, and erasing those that are free."""

import datetime as dt
import errno
import hashlib
import logging
import shutil
import zipfile
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from pathlib import Path

from django.conf import settings
from django.core.files.base import ContentFile
from django.core.files.storage import default_storage
from django.db.models import Count, Q, QuerySet, Sum
from django.utils import timezone
from django.utils.translation import gettext as _

from conversations.files.judging import Judged, judge
from conversations.files.models import SentFile
from conversations.models import TicketRecord, Turn
from slots.fieldtypes.attachments import MOST_FILES, new_id
from slots.platform import sql
from slots.platform.database import after_commit, writing
from slots.platform.refusals import Refused

logger = logging.getLogger(__name__)
DAILY_FILES, DAILY_BYTES = 100, 300 * 2**20  # for one user, over all forms
RESERVE = 200 * 2**20  # files stop before the disk is full, so that conversations and tables go on
ARRIVAL = dt.timedelta(minutes=10)  # a file that has no message by then was dropped by a crash


def place_of(name: str, *, small: bool = False) -> str:
    """The name in storage of a file, or of its thumbnail."""
    return f"{name[:2]}/{name}{'.small.jpg' * small}"


def take_in(channel: str, user: str, contents: Sequence[bytes]) -> list[str]:
    """Stores all the files or none, and gives their ids, for `attach`. Raises `Refused`. Use no transaction."""
    if len(contents) > MOST_FILES:
        raise Refused(too_many())
    _check_quota(channel, user, contents)
    judged = {new_id(each.ending): each for each in _judged(contents)}
    if _is_short_of_room(sum(len(each.content) for each in judged.values())):
        raise Refused(_no_room(), 503)
    rows = [
        SentFile(name=name, size=len(each.content), digest=hashlib.sha256(each.content).hexdigest())
        for name, each in judged.items()
    ]
    with writing():
        SentFile.objects.bulk_create(rows)
    try:
        for name, each in judged.items():
            _save(name, each)
    except OSError as error:
        logger.error("A file could not be stored: %s", error.strerror)
        let_go(list(judged))
        full = error.errno in (errno.ENOSPC, errno.EDQUOT)
        raise Refused(_no_room() if full else _("The server cannot store files just now. Tell staff."), 503) from None
    return list(judged)


def too_many() -> str:
    return _("One message may have at most %d files.") % MOST_FILES


def _judged(contents: Sequence[bytes]) -> Iterator[Judged]:
    for place, content in enumerate(contents, 1):
        try:
            yield judge(content)
        except Refused as refusal:
            which = _("File %(place)d: %(cause)s") % {"place": place, "cause": refusal.cause}
            raise Refused(which if len(contents) > 1 else refusal.cause, refusal.status) from None


def _no_room() -> str:
    return _("The server's disk is full, so the file was not kept. Your answers are safe. Send it again later.")


def _check_quota(channel: str, user: str, contents: Sequence[bytes]) -> None:
    since = timezone.now() - dt.timedelta(days=1)
    theirs = SentFile.objects.filter(conversation__channel=channel, conversation__user=user, created_at__gt=since)
    used = theirs.aggregate(count=Count("pk"), size=Sum("size", default=0))
    if used["count"] + len(contents) > DAILY_FILES or used["size"] + sum(map(len, contents)) > DAILY_BYTES:
        cause = _("One person may send %(count)d files or %(size)d MB in 24 hours. Send this one tomorrow.")
        raise Refused(cause % {"count": DAILY_FILES, "size": DAILY_BYTES // 2**20}, 413)


def trouble() -> str:
    """A sentence for staff while files are being refused for want of room."""
    if Path(settings.MEDIA_ROOT).exists() and _is_short_of_room(0):
        return _("The server's disk is nearly full, so photos and PDFs are refused. Free some space on it.")
    return ""


def _is_short_of_room(wanted: int) -> bool:
    folder = Path(settings.MEDIA_ROOT)
    nearest = next(each for each in (folder, *folder.parents) if each.exists())
    return shutil.disk_usage(nearest).free - wanted < RESERVE


def _save(name: str, judged: Judged) -> None:
    default_storage.save(place_of(name), ContentFile(judged.content))
    if judged.thumbnail:
        default_storage.save(place_of(name, small=True), ContentFile(judged.thumbnail))


def attach(names: Sequence[str], turn: Turn) -> None:
    """Call it in the transaction that stores the message."""
    SentFile.objects.filter(name__in=names).update(turn=turn, conversation=turn.conversation_id, arriving=False)


def of_turn(turn: Turn) -> tuple[str, ...]:
    return tuple(name for (name,) in sql.values(SentFile, ("name",), MOST_FILES, turn_id=turn.pk))


def digests(turn: Turn) -> dict[str, str]:
    """Those of the message's files, and of the conversation's other files with the same content, by id."""
    sent = SentFile.objects.filter(turn=turn).exclude(digest="").values("digest")
    alike = SentFile.objects.filter(conversation=turn.conversation_id, digest__in=sent)
    return dict(alike.values_list("name", "digest"))


def settle(names: Sequence[str], kept: Mapping[str, str], record: TicketRecord | None) -> None:
    """What a turn made of its files. `kept` has, for each that stays, its field's key, or none if it is for staff."""
    for name, key in kept.items():
        if key:
            SentFile.objects.filter(name=name).update(ticket=record, field=key)
    if unwanted := [name for name in names if name not in kept]:
        let_go(unwanted)


def let_go(names: Sequence[str]) -> None:
    with writing():
        SentFile.objects.filter(name__in=names).update(turn=None, conversation=None, arriving=False)
        after_commit(erase_unused)


def in_use() -> QuerySet[SentFile]:
    return SentFile.objects.exclude(turn=None, ticket=None)


def copy_to(archive: zipfile.ZipFile, place: str, entry: str) -> None:
    """Adds what storage has at `place`, unless it was erased meanwhile. Pictures and PDFs are compressed already."""
    with suppress(FileNotFoundError), default_storage.open(place) as file:
        archive.writestr(entry, file.read(), zipfile.ZIP_STORED)


def erase_unused() -> bool:
    """Erases the files that neither a message nor a ticket holds. Says whether it could erase them all."""
    given_up = Q(arriving=False) | Q(created_at__lt=timezone.now() - ARRIVAL)
    unused = dict(SentFile.objects.filter(given_up, turn=None, ticket=None).values_list("pk", "name"))
    erased = [pk for pk, name in unused.items() if _erased(name)]
    for start in range(0, len(erased), 500):
        with writing():
            SentFile.objects.filter(pk__in=erased[start : start + 500]).delete()
    return len(erased) == len(unused)


def _erased(name: str) -> bool:
    try:
        default_storage.delete(place_of(name))
        default_storage.delete(place_of(name, small=True))
    except OSError as error:  # on Windows, a file that is being read; the next sweep tries again
        logger.warning("A file could not be erased: %s", error.strerror)
        return False
    return True
