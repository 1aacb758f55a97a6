"""A form with a few rows of its lists written into it, so that the self-test can plan answers as for any other."""

import datetime as dt
from dataclasses import replace
from graphlib import TopologicalSorter
from itertools import islice

from slots.lists.narrowing import with_options
from slots.spec import FieldSpec, FormSpec, Option
from slots.values import parse_value

MOST_ROWS = 12


def with_sample_rows(form: FormSpec, now: dt.datetime) -> FormSpec:
    if not form.list_fields:
        return form
    fields = dict(form.by_key)
    for key in TopologicalSorter({each.key: each.sources for each in form.fields}).static_order():
        field = fields[key]
        if field.derive and field.derive.column:
            pairs = _pairs(fields[field.derive.source], field, field.derive.column, now)
            field = replace(field, derive=replace(field.derive, pairs=pairs))
            fields[key] = with_options(field, values=dict(pairs).values()) if field.list else field
        elif directory := field.directory:
            alone = (name for name in directory if len(directory.rows(name)) == 1)  # a namesake is asked more
            fields[key] = replace(field, options=tuple(map(Option, [*islice(alone, MOST_ROWS)] or directory)))
    return replace(form, fields=tuple(fields.values()))


def _pairs(source: FieldSpec, field: FieldSpec, column: str, now: dt.datetime) -> tuple[tuple[str, str], ...]:
    directory = source.directory
    cells = {each.value: directory.rows(each.value)[0].get(column) for each in source.options} if directory else {}
    return tuple((name, value) for name, cell in cells.items() if cell and (value := parse_value(field, cell, now)))
