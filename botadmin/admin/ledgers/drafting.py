"""A new form from a ledger: a proposal for each column, the author's changes to it, and the form that results."""

from collections import Counter
from dataclasses import dataclass, field
from enum import StrEnum

from django.http import QueryDict
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from conversations.tables.ledger import matching
from conversations.tables.ledger.sources import Opened
from sheets.cells import UNREADABLE
from sheets.ledger import is_serial
from sheets.row import SUBMITTED, heading_name
from slots import tabular
from slots.authoring import ledgers
from slots.authoring.suggest import new_key, question_for
from slots.checks import checked
from slots.denylist import Denylist
from slots.document import Document
from slots.editor.editor import page_language
from slots.files.rows import refusal
from slots.schema.parts import type_title
from slots.spec import LISTED, NUMERIC, FieldType, FormSpec, Language
from slots.text import clean
from slots.vocabulary import HEADINGS

TYPES = [each for each in FieldType if each is not FieldType.ITEMS]  # whose options a column does not show
MOST_OPTIONS = 100  # of a column that the author made a choice
_RESERVED = {heading_name(name) for names in HEADINGS.values() for name in names.values()}


class Role(StrEnum):
    ASKED = "asked"
    OPTIONAL = "optional"
    STAFF = "staff"
    SUBMITTED = "submitted"
    OWN = "own"


ROLE_NAMES = {
    Role.ASKED: gettext_lazy("The bot asks for it"),
    Role.OPTIONAL: gettext_lazy("The bot asks, but it may be skipped"),
    Role.STAFF: gettext_lazy("Staff fill it in"),
    Role.SUBMITTED: gettext_lazy("The bot writes the time of submitting"),
    Role.OWN: gettext_lazy("The bot leaves it alone"),
}


@dataclass
class Proposal:
    """For one column. Without a `document`, it cannot be a field, and `why` says so."""

    place: int
    heading: str
    samples: list[str]
    why: str = ""
    role: Role = Role.OWN
    document: Document = field(default_factory=dict)
    options: list[str] = field(default_factory=list)  # if it is, or is made, a choice


def type_choices() -> list[tuple[str, str]]:
    return [(each.value, str(type_title(each))) for each in TYPES]


def samples_of(opened: Opened, place: int, denylist: Denylist) -> list[str]:
    """The latest three different values, as they may be shown."""
    values = reversed(opened.values(place)[-ledgers.SAMPLE :])
    latest = dict.fromkeys(value for value in values if value not in ("", UNREADABLE))
    return [denylist.redact(value[:200]).text[:30] for value in list(latest)[:3]]


def proposals(opened: Opened, task: str, denylist: Denylist) -> list[Proposal]:
    table, language = opened.table, ledgers.language_of(opened.table.headings)
    found = [_proposal(opened, place, language, denylist) for place, name in enumerate(table.headings) if name]
    labels = Counter(heading_name(each.document["label"]) for each in found if each.document)
    for each in found:
        if each.document and labels[heading_name(each.document["label"])] > 1:
            each.document["label"] = each.heading
        if each.document and heading_name(each.document["label"]) in _RESERVED:
            each.document["label"] = tabular.joined([task or _("Ledger"), each.document["label"]])
    for each in [each for each in found if each.role is Role.SUBMITTED][1:]:
        each.role = Role.ASKED
    return found


def _proposal(opened: Opened, place: int, language: Language, denylist: Denylist) -> Proposal:
    heading, path, values = opened.table.headings[place], opened.table.paths[place], opened.values(place)
    if kind := ledgers.denied_kind(heading, values, denylist):
        why = _("Left out, since it is on the denylist (%s). It stays in your file, and the bot never asks for it.")
        return Proposal(place, heading, [], why % denylist.name(kind, page_language()))
    made = Proposal(place, heading, samples_of(opened, place, denylist))
    if place == matching.ticket_column(opened.table):
        made.why = _("New rows get their ticket number here.")
    elif is_serial(heading):
        made.why = _("New rows get the next number.")
    else:
        name = ledgers.name_of(heading, path)
        offered = opened.sheet.drop_downs.get(place, ())
        guess = ledgers.guess(name, values, language, serial_dates=bool(opened.place.spreadsheet), offered=offered)
        made.document = guess.field
        common = (value for value, _count in Counter(filter(None, values)).most_common(MOST_OPTIONS))
        options = [each["value"] for each in guess.field.get("options", ())] or [*dict.fromkeys((*offered, *common))]
        made.options = [option for option in options if not denylist.redact(option[:200]).kinds]
        if opened.is_formula(place):
            made.why = _("It has a formula, which a new row gets too if the bot leaves it alone.")
        else:
            asked = Role.ASKED if guess.field.get("required", True) else Role.OPTIONAL
            made.role = Role.SUBMITTED if guess.recorded else Role.STAFF if guess.for_staff else asked
    return made


def take_changes(found: list[Proposal], sent: QueryDict) -> None:
    for each in found:
        role, kind = sent.get(f"role-{each.place}"), sent.get(f"type-{each.place}")
        if each.document and role in list(Role):
            each.role = Role(role)
            each.document["label"] = clean(str(sent.get(f"label-{each.place}", each.document["label"])))
            each.document["type"] = kind if kind in TYPES else each.document["type"]


def form_of(
    slug: str, title: str, found: list[Proposal], language: Language, denylist: Denylist
) -> tuple[FormSpec, dict[str, int]]:
    """The checked form, and the column of each of its fields. Raises FormError."""
    fields, choice = [], {}
    for each in found:
        if each.role is Role.SUBMITTED:
            if SUBMITTED in choice:
                raise refusal(_("Only one column can take the time of submitting."))
            choice[SUBMITTED] = each.place
        elif each.role is not Role.OWN:
            fields.append(_field(each, new_key(each.document["label"], choice), language))
            choice[fields[-1]["key"]] = each.place
    if all(each.get("staff") for each in fields):
        raise refusal(_("Let the bot ask for at least one column."))
    document = {"slug": slug, "title": title, "language": language, "triggers": [title] * bool(title), "fields": fields}
    return checked(document, denylist), choice


def _field(proposal: Proposal, key: str, language: Language) -> Document:
    label, kind = proposal.document["label"], FieldType(proposal.document["type"])
    made: Document = {"key": key, "label": label, "type": kind.value}
    if kind in LISTED:
        made["options"] = [{"value": option} for option in proposal.options]
    if kind in NUMERIC and "unit" in proposal.document:
        made["unit"] = proposal.document["unit"]
    if proposal.role is Role.STAFF:
        return made | {"staff": True}
    return made | {"question": question_for(label, kind, language), "required": proposal.role is Role.ASKED}
