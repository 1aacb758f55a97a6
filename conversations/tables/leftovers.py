"""The workbooks that a deleted form left behind. A new form of the same short name must not inherit their rows."""

import glob
from typing import Any

from django.utils import timezone

from conversations.tables.models import Table
from conversations.tables.places import default_path
from slots.catalog import LiveForm
from slots.spec import FormSpec


def set_aside(form: LiveForm, before: FormSpec | None, **_sent: Any) -> None:
    """Renames them. If Excel holds one open, the new form's workbook gets another name instead."""
    if before is not None:
        return
    path, stamp = default_path(form.spec.slug), f"{timezone.localtime():%Y%m%d-%H%M%S}"
    try:
        for left in sorted(path.parent.glob(f"{glob.escape(path.stem)}.*xlsx")):
            left.rename(left.with_name(f"{path.stem} (deleted {stamp}){left.name.removeprefix(path.stem)}"))
    except OSError:
        Table.objects.create(form_id=form.id, path=str(path.with_stem(f"{path.stem} ({stamp})")))
