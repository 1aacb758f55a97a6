"""A form with the few options of its lists that one message or one ticket needs. The rest are never looked at."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import replace

from slots.spec import FieldSpec, FieldType, FormSpec, Option, options_in


def with_options(field: FieldSpec, text: str = "", values: Iterable[str] = ()) -> FieldSpec:
    """The field with the options that the text names or these values hold. A brief list gives all of its own."""
    directory = field.directory
    if directory is None:
        names: dict[str, tuple[str, ...]] = {}
    else:
        names = dict.fromkeys(directory, ()) if directory.brief else directory.named_in(text)
    names = {name: () for value in values if value for name in options_in(field, value)} | names
    ordered = list(names) if directory is None else sorted(names, key=directory.rank)
    return replace(field, options=tuple(Option(name, names[name]) for name in ordered))


def own_row(field: FieldSpec, user: str) -> tuple[str, str] | None:
    """The name and the id in the row of the user whom a channel vouches for, if this field is to be that row."""
    directory = field.directory if user and field.asked and field.list and field.list.id_column else None
    return directory.person(user) if directory else None


def for_message(form: FormSpec, text: str, values: Mapping[str, str], user: str = "") -> FormSpec:
    """The form for a reader. `values` are the ticket's.

    A single choice that the message does not name is left out. Most turns then get the same form, and so find what
    the reader has worked out from it in its caches.
    """

    def narrow(field: FieldSpec) -> FieldSpec:
        held = [values.get(field.key, "")] if field.type is not FieldType.CHOICE else []
        field = with_options(field, text if field.asked else "", held)
        if own := own_row(field, user):  # another name is then meant for another field
            return replace(field, options=tuple(each for each in field.options if each.value == own[0]))
        return field

    return _narrowed(form, narrow)


def for_values(form: FormSpec, values: Callable[[str], Iterable[str]]) -> FormSpec:
    """The form for the engine. `values` gives, for a field's key, every value that a decision may have to handle."""
    return _narrowed(form, lambda field: with_options(field, values=values(field.key)))


def _narrowed(form: FormSpec, narrow: Callable[[FieldSpec], FieldSpec]) -> FormSpec:
    if not form.list_fields:
        return form
    return replace(form, fields=tuple(narrow(field) if field.list else field for field in form.fields))
