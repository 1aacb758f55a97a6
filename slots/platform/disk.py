"""Whether there is room to store anything."""

import shutil
import time

from django.conf import settings
from django.utils.translation import gettext as _

LEAST_FREE = 16 * 2**20  # bytes: less than the save of one large workbook needs
REMEMBERED = 60.0  # seconds
_refused = -REMEMBERED


def note(error: Exception) -> None:
    """Remembers a write that failed for want of room. A quota, or the database's own disk, shows in no other way."""
    global _refused
    cause = error.__cause__
    code = getattr(cause, "sqlite_errorname", None) or getattr(cause, "sqlstate", None)
    if code in ("SQLITE_FULL", "SQLITE_IOERR_WRITE", "53100"):
        _refused = time.monotonic()


def trouble() -> str:
    """A sentence for whoever watches the server, or nothing if all is well."""
    if time.monotonic() - _refused < REMEMBERED or shutil.disk_usage(settings.SLOTSHEET_HOME).free < LEAST_FREE:
        return _("The server's disk is full or nearly so, and new messages may be refused. Free some space on it.")
    return ""
