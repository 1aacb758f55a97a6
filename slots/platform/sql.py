"""The simple statements that every turn makes, written once for each shape instead of compiled for each call.

The ORM spends ten times longer building such a query than SQLite spends running it. Columns and conversions still come
from the models, and values travel only as parameters. No model signal is sent. Use the ORM anywhere else.
"""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from functools import cache
from typing import Any, TypeVar

from django.db import DEFAULT_DB_ALIAS, connections
from django.db.backends.base.base import BaseDatabaseWrapper
from django.db.models import Field, Model

M = TypeVar("M", bound=Model)
Names = tuple[str, ...]
_Conversion = tuple[int, Callable[..., Any], Any]


def _execute(database: BaseDatabaseWrapper, statement: str, parameters: list[Any]) -> Any:
    """Returns the cursor. On SQLite, Django's wrapper around one costs as much as the statement."""
    if database.vendor == "sqlite" and database.connection is not None and not database.queries_logged:
        database.validate_no_broken_transaction()
        with database.wrap_database_errors:
            return database.connection.execute(statement.replace("%s", "?"), parameters)
    cursor = database.cursor()
    cursor.execute(statement, parameters)
    return cursor


def run(statement: str, *parameters: int | str) -> Any:
    """For a statement that is written out, in the SQL that SQLite and PostgreSQL share. Returns the cursor."""
    return _execute(connections[DEFAULT_DB_ALIAS], statement, list(parameters))


@cache
def _fields(model: type[Model]) -> dict[str, Field[Any, Any]]:
    return {field.attname: field for field in model._meta.concrete_fields}


def _column(model: type[Model], name: str) -> str:
    return f'"{_fields(model)[name].column}"'


def _shape(where: Mapping[str, object]) -> tuple[tuple[str, bool], ...]:
    return tuple((name, value is None) for name, value in where.items())


def _condition(model: type[Model], shape: tuple[tuple[str, bool], ...]) -> str:
    return " AND ".join(_column(model, name) + (" IS NULL" if null else " = %s") for name, null in shape)


@cache
def _select(
    model: type[Model], names: Names, shape: tuple[tuple[str, bool], ...], limit: int
) -> tuple[str, list[_Conversion]]:
    database, table = connections[DEFAULT_DB_ALIAS], model._meta.db_table
    conversions = []
    for index, name in enumerate(names):
        column = _fields(model)[name].get_col(table)
        converters = database.ops.get_db_converters(column) + column.get_db_converters(database)
        conversions += [(index, convert, column) for convert in converters]
    columns = ", ".join(_column(model, name) for name in names)
    order = f'"{model._meta.pk.column}" {"DESC" if limit < 0 else "ASC"} LIMIT {abs(limit)}'
    return f'SELECT {columns} FROM "{table}" WHERE {_condition(model, shape)} ORDER BY {order}', conversions


def values(model: type[Model], names: Names, limit: int = 1, /, **where: int | str | None) -> list[list[Any]]:
    """These columns of the first rows, by id, that equal `where`. A negative `limit` counts from the last."""
    database = connections[DEFAULT_DB_ALIAS]
    statement, conversions = _select(model, names, _shape(where), limit)
    found = _execute(database, statement, [value for value in where.values() if value is not None])
    rows = [list(row) for row in found.fetchall()]
    for row in rows:
        for index, convert, column in conversions:
            row[index] = convert(row[index], column, database)
    return rows


def select(model: type[M], limit: int, /, **where: int | str | None) -> list[M]:
    names = tuple(_fields(model))
    return [model.from_db(DEFAULT_DB_ALIAS, names, row) for row in values(model, names, limit, **where)]


def first(model: type[M], /, **where: int | str | None) -> M | None:
    return next(iter(select(model, 1, **where)), None)


@cache
def _update(model: type[Model], names: Names, shape: tuple[tuple[str, bool], ...]) -> str:
    assignments = ", ".join(f"{_column(model, name)} = %s" for name in names)
    return f'UPDATE "{model._meta.db_table}" SET {assignments} WHERE {_condition(model, shape)}'


def update(instance: Model, columns: Mapping[str, object], /, **where: int | str | None) -> bool:
    """Changes the instance and its row, but only if that row still equals `where`. Says whether it did."""
    database, model = connections[DEFAULT_DB_ALIAS], type(instance)
    where = {model._meta.pk.attname: instance.pk, **where}
    prepared = [_fields(model)[name].get_db_prep_save(value, database) for name, value in columns.items()]
    statement = _update(model, tuple(columns), _shape(where))
    if not _execute(database, statement, prepared + [value for value in where.values() if value is not None]).rowcount:
        return False
    for name, value in columns.items():
        setattr(instance, name, value)
    return True


@cache
def _insert(model: type[Model], count: int) -> tuple[str, list[Field[Any, Any]]]:
    fields = [field for field in _fields(model).values() if not field.primary_key]
    columns, row = ", ".join(f'"{field.column}"' for field in fields), f"({', '.join(['%s'] * len(fields))})"
    return f'INSERT INTO "{model._meta.db_table}" ({columns}) VALUES {", ".join([row] * count)}', fields


def _inserting(database: BaseDatabaseWrapper, instances: Sequence[Model]) -> tuple[str, list[Any]]:
    statement, fields = _insert(type(instances[0]), len(instances))
    return statement, [f.get_db_prep_save(f.pre_save(each, True), database) for each in instances for f in fields]


def insert(instance: Model) -> bool:
    """Stores a new instance and gives it its id. False if a unique constraint says that the row exists."""
    database = connections[DEFAULT_DB_ALIAS]
    statement, parameters = _inserting(database, [instance])
    returning = "" if database.vendor == "sqlite" else ' RETURNING "id"'  # SQLite has had that only since 3.35
    cursor = _execute(database, f"{statement} ON CONFLICT DO NOTHING{returning}", parameters)
    if not cursor.rowcount:
        return False
    instance.pk = cursor.fetchone()[0] if returning else cursor.lastrowid
    instance._state.adding, instance._state.db = False, DEFAULT_DB_ALIAS
    return True


def append(instances: Sequence[Model]) -> None:
    """Stores new instances of one model, which do not learn their ids."""
    database = connections[DEFAULT_DB_ALIAS]
    for start in range(0, len(instances), 20):  # a statement takes only so many parameters
        _execute(database, *_inserting(database, instances[start : start + 20]))
