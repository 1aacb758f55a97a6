"""Which model is in use now."""

import os
import time
from dataclasses import replace

from conversations.turns.assist.models import Exam, ModelSetting
from slots.platform.database import writing
from understanding.model import Role, Settings, from_environment
from understanding.model.exam import Score
from understanding.model.servers import role_in

_FRESH = 1.0  # seconds until another process's change is seen
_cached: tuple[float, Settings | None] | None = None


def stored() -> ModelSetting:
    return ModelSetting.objects.filter(pk=1).first() or ModelSetting(pk=1)


def current() -> Settings | None:
    global _cached
    cached = _cached
    if cached is None or time.monotonic() - cached[0] > _FRESH:
        cached = _cached = time.monotonic(), _in_use(stored())
    return cached[1]


def _in_use(row: ModelSetting) -> Settings | None:
    if (settings := row.as_settings() if row.enabled else from_environment(os.environ)) is None:
        return None
    score = score_of(settings)
    earned = score.role if score else Role.ASSIST
    return replace(settings, role=role_in(os.environ) or (Role(row.role) if row.role else earned))


def score_of(settings: Settings) -> Score | None:
    exam = Exam.objects.filter(base_url=settings.base_url, model=settings.model).first()
    return exam.score if exam else None


def save_score(settings: Settings, score: Score) -> None:
    with writing():
        Exam.objects.update_or_create(
            base_url=settings.base_url, model=settings.model, defaults={"right": score.right, "total": score.total}
        )
    forget_cached()


def save(row: ModelSetting) -> None:
    with writing():
        row.save()
    forget_cached()


def forget_cached() -> None:
    global _cached
    _cached = None
