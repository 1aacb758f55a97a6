from collections.abc import Callable
from contextlib import nullcontext
from typing import Any

from django.contrib import admin
from django.http import HttpRequest

from slots.database import writing


def _queued(view: Callable[..., Any], request: HttpRequest, *args: Any, **kwargs: Any) -> Any:
    with writing() if request.method == "POST" else nullcontext():
        return view(request, *args, **kwargs)


class QueuedWrites(admin.ModelAdmin):
    """The stock views open a transaction of their own. Joining the writers' queue only inside it could deadlock."""

    def add_view(self, *args: Any, **kwargs: Any) -> Any:
        return _queued(super().add_view, *args, **kwargs)

    def change_view(self, *args: Any, **kwargs: Any) -> Any:
        return _queued(super().change_view, *args, **kwargs)

    def delete_view(self, *args: Any, **kwargs: Any) -> Any:
        return _queued(super().delete_view, *args, **kwargs)
