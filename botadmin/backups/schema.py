"""The tables as they were after some migrations, which may be fewer than this release has."""

from collections.abc import Iterable

from django.db import connection
from django.db.migrations.loader import MigrationLoader
from django.db.models import Model

Migration = tuple[str, str]
_LEFT_OUT = ("conversations.lease", "sessions.session")  # they belong to running processes and open browsers


def applied() -> set[Migration]:
    return set(MigrationLoader(connection).applied_migrations or ())


def unknown(migrations: Iterable[Migration]) -> set[Migration]:
    return set(migrations) - set(MigrationLoader(None).graph.nodes)


def latest(migrations: set[Migration]) -> list[Migration]:
    """The last of each app."""
    nodes = MigrationLoader(None).graph.node_map
    return [
        each
        for each in sorted(migrations)
        if not any(child.key in migrations and child.key[0] == each[0] for child in nodes[each].children)
    ]


def models_after(migrations: Iterable[Migration]) -> dict[str, type[Model]]:
    apps = MigrationLoader(None).graph.make_state(nodes=sorted(migrations)).apps
    return {
        model._meta.label_lower: model
        for model in apps.get_models(include_auto_created=True)
        if model._meta.managed and not model._meta.proxy and model._meta.label_lower not in _LEFT_OUT
    }
