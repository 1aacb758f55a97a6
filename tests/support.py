"""What many tests need: the example forms, the clock's start and the rule for missing programs."""

import csv
import datetime as dt
import json
import os
from dataclasses import replace
from functools import cache
from pathlib import Path
from zoneinfo import ZoneInfo

import pytest

from slots.document import from_document
from slots.lists.directory import Directory

ROOT = Path(__file__).resolve().parents[1]
NOW = dt.datetime(2026, 3, 4, 10, 0, tzinfo=ZoneInfo("Asia/Shanghai"))  # a Wednesday


def example(slug):
    return from_document(json.loads((ROOT / "slots" / "examples" / f"{slug}.json").read_bytes()))


@cache
def _sample_list(source, joined, people):
    with (ROOT / "slots" / "examples" / "lists" / f"{source.name}.csv").open(encoding="utf-8") as file:
        cells = {column[0]: column[1:] for column in zip(*csv.reader(file), strict=True)}
    return Directory(cells, source.column, source.id_column, joined, people)


def with_sample_lists(form):
    """An example that can look into the lists which it brings, with no database."""
    fields = (replace(e, list=replace(e.list, look_up=_sample_list)) if e.list else e for e in form.fields)
    return replace(form, fields=tuple(fields))


def missing(why):
    """Skips a test whose program is not installed. CI installs them all, so there it fails."""
    (pytest.fail if os.environ.get("CI") else pytest.skip)(why)


def as_param(case, name, fails=None):
    """A test case that is expected to fail if `fails` says why. Once it passes, the mark has to go."""
    return pytest.param(case, id=name, marks=[pytest.mark.xfail(reason=fails, strict=True)] if fails else [])
