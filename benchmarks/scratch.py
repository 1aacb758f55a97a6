"""A database that is thrown away, for the benchmarks that run inside one process."""

import json
import os
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

ROOT = Path(__file__).resolve().parents[1]


@contextmanager
def django_on_sqlite() -> Iterator[None]:
    sys.path[0] = str(ROOT)  # in place of this folder, whose file names would hide the product's packages
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as home:
        os.environ.update(SLOTSHEET_HOME=home, DJANGO_SETTINGS_MODULE="botadmin.settings")
        os.environ.update(DATABASE_URL="", CELERY_BROKER_URL="", OPENAI_API_KEY="", OPENAI_BASE_URL="")
        import django

        django.setup()
        from slots.platform.database import migrate

        migrate()
        yield


def example(slug: str) -> Any:
    from slots.document import from_document

    return from_document(json.loads((ROOT / "slots" / "examples" / f"{slug}.json").read_bytes()))
