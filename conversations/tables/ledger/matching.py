"""Which of a ledger's columns holds which field."""

from collections import Counter
from collections.abc import Mapping

from django.utils.translation import gettext as _

from sheets.layout import TICKET_NAMES
from sheets.ledger import Match, apart_heading
from sheets.row import MISSING, REASON, REVISION, STAGE, SUBMITTED, TICKET, Column, columns_of, heading_name
from slots.files.kept import KeptTable
from slots.files.rows import refusal
from slots.schema.parts import shown
from slots.spec import FormSpec

Choice = Mapping[str, int]  # a ledger's column for each key that has one


def matchable(form: FormSpec) -> dict[str, Column]:
    """The fields, and the two columns of ours for which a ledger may have one of its own."""
    return {key: column for key, column in columns_of(form).items() if column.field or key in (STAGE, SUBMITTED)}


def sought(form: FormSpec, before: Match | None) -> list[str]:
    """The headings by which the right sheet, and its row of headings, are known."""
    return [*(before.theirs.values() if before else ()), *(field.label for field in form.fields)]


def ticket_column(table: KeptTable) -> int | None:
    """A ledger's own column of ticket numbers takes ours too. Its numbers are not ours, so their rows stay staff's."""
    return next((place for place, name in enumerate(table.headings) if heading_name(name) in TICKET_NAMES), None)


def has_our_columns(form: FormSpec, table: KeptTable) -> bool:
    """Whether it has been a table of ours before."""
    headings = set(map(heading_name, table.headings))
    names = (columns_of(form)[key].heading for key in (MISSING, REASON, REVISION))
    return all({heading_name(name), heading_name(apart_heading(form, name))} & headings for name in names)


def open_columns(form: FormSpec, table: KeptTable) -> dict[int, str]:
    """The headings of the columns that a field may take, by place."""
    ours = set()
    for key, column in columns_of(form).items() if has_our_columns(form, table) else ():
        if key not in matchable(form):
            apart = table.column(apart_heading(form, column.heading), exactly=True)
            ours.add(table.column(column.heading, exactly=True) if apart is None else apart)
    taken = {ticket_column(table), *ours}
    return {place: name for place, name in enumerate(table.headings) if name and place not in taken}


def by_heading(form: FormSpec, table: KeptTable, given: Mapping[str, str], before: Match | None) -> dict[str, int]:
    """The columns as `given`, else as matched `before`, else those of the fields' labels. Raises FormError.

    An empty heading asks for a new column.
    """
    keys = {name: key for key in matchable(form) for name in (key.lstrip("#"), key)}
    keys |= {field.label: field.key for field in form.fields} | {key: key for key in form.by_key}
    if unknown := [name for name in given if name not in keys]:
        message = _("The form has no field “%(key)s”. Its fields are: %(keys)s.")
        raise refusal(message % {"key": shown(unknown[0]), "keys": ", ".join(form.by_key)})
    choice = {keys[name]: table.required(heading) for name, heading in given.items() if heading}
    earlier = [(key, heading) for key, heading in (before.theirs if before else {}).items() if key in matchable(form)]
    labels = [(f.key, apart_heading(form, f.label)) for f in form.fields if before and f.key in before.apart]
    labels += [(field.key, field.label) for field in form.fields]
    settled, free = {keys[name] for name in given}, open_columns(form, table).keys() - choice.values()
    for key, heading in (*earlier, *labels):
        if key not in settled and (place := table.column(heading)) is not None and place in free:
            choice[key] = place
            settled.add(key)
            free.remove(place)
    return choice


def with_likely(form: FormSpec, table: KeptTable, choice: Choice) -> dict[str, int]:
    """Also a field's other names, and the one heading that contains its label. Only for a person to check."""
    likely, headings = dict(choice), {at: heading_name(name) for at, name in open_columns(form, table).items()}
    for field in form.fields:
        names = [heading_name(name) for name in (field.label, *field.aliases)]
        found = [
            place
            for place, heading in headings.items()
            if len(heading) > 1 and place not in likely.values()
            if any(name in heading or heading in name for name in names if len(name) > 1)
        ]
        if field.key not in likely and len(found) == 1:
            likely[field.key] = found[0]
    return likely


def match_for(form: FormSpec, table: KeptTable, choice: Choice) -> Match:
    """Raises FormError if the choice cannot work."""
    if not choice.keys() & form.by_key.keys():
        message = _("No field has a column in this ledger, whose headings are: %s. Match at least one.")
        raise refusal(message % ", ".join(map(shown, filter(None, table.headings))))
    numbers = ticket_column(table)
    for place, count in Counter(choice.values()).items():
        if place not in open_columns(form, table):
            raise refusal(_("“%s” is one of the bot's own columns, so it cannot hold a field.") % table.headings[place])
        if count > 1:
            raise refusal(_("“%s” is chosen twice. A column holds one field.") % table.headings[place])
    theirs = {key: table.headings[place] for key, place in choice.items()}
    theirs |= {} if numbers is None else {TICKET: table.headings[numbers]}
    used = {heading_name(name) for name in (*table.headings, *(path[-1] for path in table.paths if path))}
    ours_before = has_our_columns(form, table)
    apart = [
        key
        for key, column in columns_of(form).items()
        if key not in theirs
        and heading_name(apart_heading(form, column.heading) if ours_before and not column.field else column.heading)
        in used
    ]
    return Match(len(table.heading_rows), theirs, apart)
