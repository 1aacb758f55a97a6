"""Which model is in use now."""

import os
import time

from conversations.turns.assist.models import ModelSetting
from slots.platform.database import writing
from understanding.model import Settings, from_environment

_FRESH = 1.0  # seconds until another process's change is seen
_cached: tuple[float, Settings | None] | None = None


def stored() -> ModelSetting:
    return ModelSetting.objects.filter(pk=1).first() or ModelSetting(pk=1)


def current() -> Settings | None:
    global _cached
    cached = _cached
    if cached is None or time.monotonic() - cached[0] > _FRESH:
        row = stored()
        cached = _cached = time.monotonic(), row.as_settings() if row.enabled else from_environment(os.environ)
    return cached[1]


def save(row: ModelSetting) -> None:
    with writing():
        row.save()
    forget_cached()


def forget_cached() -> None:
    global _cached
    _cached = None
