"""The reading of a model that leads. It may work values out, and where it differs from the offline reader it wins."""

from collections.abc import Sequence
from dataclasses import replace

from slots.spec import LISTED, NUMERIC, TEMPORAL, FieldSpec, FieldType, FormSpec
from slots.text import CUT, fold
from slots.values import allows_past, find_values, parse_value
from understanding import changes as said
from understanding.changes import Change, Context
from understanding.model import evidence
from understanding.model.prompt import COMMAND
from understanding.model.proposals import Proposal

# No model says yes or no for the user, and the bot asks before it ends a ticket on a model's word.
_COMMANDS: dict[str, Change] = {
    "cancel": said.Cancel(unsure=True),
    "restart": said.Restart(unsure=True),
    "pause": said.Pause(),
    "resume": said.Resume(),
    "human": said.Human(),
    "progress": said.AskProgress(),
    "correct": said.Correcting(),
}
_VALUES = (said.Set, said.Add, said.Remove)
_TRIES = (said.Suggest, said.Undecided, said.Invalid, said.Unknown, said.Refuse, said.Decline)


def trusted(proposal: Proposal, form: FormSpec, text: str, context: Context) -> Change | None:
    """The proposal as a change, unless its quote is not in the message or speaks against it."""
    if not (words := proposal.words_in(text)):
        return None
    if proposal.action == COMMAND:
        return replace(_COMMANDS[proposal.value], words=words) if proposal.value in _COMMANDS else None
    listing = proposal.field in form.by_key and form.by_key[proposal.field].type is FieldType.ITEMS
    if proposal.action == "faq" or listing:
        return evidence.supported(proposal, form, text, context)
    if (parsed := evidence.parsed_value(proposal, form, context) or _half(proposal, form, context)) is None:
        return None
    (field, value), kind = parsed, evidence.KINDS[proposal.action]
    if field.type is FieldType.TEXT:
        place = evidence.place_of(value, text) if CUT not in value else None
        return place and said.Set(field.key, own := text[place.start() : place.end()], words=own)
    if field.type in LISTED:
        fits = kind is said.Remove or _could_mean(field, value, words, text, context)
    elif field.type in (*NUMERIC, *TEMPORAL):
        fits = _could_follow(field, value, words, text, context)
    else:  # a phone number, an address or a value of any other type is copied, never worked out
        fits = field.type is FieldType.BOOLEAN or _is_copied(field, value, words, context)
    return kind(field.key, value, words=words) if fits else None


def _half(proposal: Proposal, form: FormSpec, context: Context) -> tuple[FieldSpec, str] | None:
    """Only the date or only the time of a field that needs both. The engine holds it, and asks for the rest."""
    field = form.by_key.get(proposal.field)
    if field is None or field.type is not FieldType.DATETIME:
        return None
    halves = (replace(form, fields=(replace(field, type=half),)) for half in (FieldType.DATE, FieldType.TIME))
    return next(filter(None, (evidence.parsed_value(proposal, each, context) for each in halves)), None)


def _could_mean(field: FieldSpec, value: str, words: str, text: str, context: Context) -> bool:
    """False if the words deny the option, or are just the name of another."""
    if named := evidence.naming(field, value, fold(words), text):
        return not evidence.is_denied(named, text)
    return parse_value(field, words, context.now) in (None, value) and not evidence.place_of(value, words)


def _could_follow(field: FieldSpec, value: str, words: str, text: str, context: Context) -> bool:
    """False if the words are one plain value of this kind, and the parser reads another from them."""
    start = text.index(words)
    end = start + len(words)
    for found in find_values(text, context.now, past=allows_past(field)):
        if found.start <= start < found.end and fold(text[found.end : end]).strip() in ("", found.unit):
            own = evidence.readings(field, found, text[found.start : found.end], context) - {None}
            if not found.valid:  # 2月30日 is asked again, and not put right on a guess
                return field.type in NUMERIC
            return not own or value in own or value == found.until
    return True


def _is_copied(field: FieldSpec, value: str, words: str, context: Context) -> bool:
    parts = [words, *(words[found.start : found.end] for found in find_values(words, context.now))]
    return any(parse_value(field, part, context.now) == value for part in parts)


def led(offline: Sequence[Change], proposed: Sequence[Change], doubted: set[str], context: Context) -> list[Change]:
    """The model's changes, with what it has no say in. `doubted` are the fields whose proposal was dropped."""
    if any(isinstance(change, said.Cancel | said.Restart | said.Undo | said.Clear) for change in offline):
        return list(offline)
    spared = doubted | _worked_out(offline, proposed)
    kept = [change for change in offline if not _gives_way(change, proposed, spared, context)]
    return list(dict.fromkeys([*kept, *proposed])) or [said.Unclear()]


def _worked_out(offline: Sequence[Change], proposed: Sequence[Change]) -> set[str]:
    """Fields that the offline reader filled from a value which the model confirms: the days of 3.16-3.20."""
    given = {change.field: change.value for change in proposed if isinstance(change, said.Set)}
    values = [change for change in offline if isinstance(change, said.Set)]
    if any(given.get(each.field, each.value) != each.value and each.value[:1].isdigit() for each in values):
        return set()
    confirmed = {each.words for each in values if each in proposed}
    return {each.field for each in values if each.words in confirmed}


def _gives_way(old: Change, proposed: Sequence[Change], spared: set[str], context: Context) -> bool:
    answered = {change.field for change in proposed if isinstance(change, _VALUES)}
    used = any(_overlap(old.words, change.words) for change in proposed)
    if isinstance(old, _VALUES):
        # Silence on the pending question is the model's doubt, and no reason to lose the answer.
        awaited = old.field in context.asked and not used
        return old.field in answered or not (awaited or old.field in spared)
    if isinstance(old, _TRIES):
        return old.field in answered or used
    if isinstance(old, said.Question):
        return any(isinstance(change, said.Question) for change in proposed) or (old.faq is None and used)
    return bool(proposed) and old in (said.Unclear(), said.SmallTalk("other"))


def _overlap(one: str, other: str) -> bool:
    return bool(one and other) and (fold(one) in fold(other) or fold(other) in fold(one))
