"""What many tests need: the example forms, the clock's start and the rule for missing programs."""

import datetime as dt
import json
import os
from pathlib import Path
from zoneinfo import ZoneInfo

import pytest

from slots.document import from_document

ROOT = Path(__file__).resolve().parents[1]
NOW = dt.datetime(2026, 3, 4, 10, 0, tzinfo=ZoneInfo("Asia/Shanghai"))  # a Wednesday


def example(slug):
    return from_document(json.loads((ROOT / "slots" / "examples" / f"{slug}.json").read_bytes()))


def missing(why):
    """Skips a test whose program is not installed. CI installs them all, so there it fails."""
    (pytest.fail if os.environ.get("CI") else pytest.skip)(why)


def as_param(case, name, fails=None):
    """A test case that is expected to fail if `fails` says why. Once it passes, the mark has to go."""
    return pytest.param(case, id=name, marks=[pytest.mark.xfail(reason=fails, strict=True)] if fails else [])
