"""The changes of a model that only assists, joined with the offline reader's.

The model fills gaps. Where the two disagree the offline reading stands, so a poor model costs little accuracy.
"""

from collections.abc import Sequence

from slots.spec import FieldType, FormSpec
from slots.text import fold
from understanding import changes as said
from understanding.changes import Change

# With these the message is about the ticket itself, and no value is looked for in what is left of it.
_COMMANDS = (said.Cancel, said.Undo, said.Clear)


def merged(form: FormSpec, text: str, offline: Sequence[Change], proposed: Sequence[Change]) -> list[Change]:
    changes = list(offline)
    if any(isinstance(change, _COMMANDS) for change in offline):
        return changes
    for change in proposed:
        if isinstance(change, said.Set) and any(_is_open_question(each, change.words) for each in offline):
            change = said.Suggest(change.field, change.value, words=change.words)
        replaced = [each for each in changes if each in offline and _gives_way(form, text, each, change)]
        others = [each for each in changes if each not in replaced]
        if not any(_clashes(each, change) for each in others) and _has_free_words(text, others, change):
            changes = [*others, change]
    return changes


def with_doubts(offline: Sequence[Change], changes: Sequence[Change]) -> list[Change]:
    """Whatever stands beside a yes stops it from executing, and no model may lift that."""
    if said.Yes() not in offline:
        return list(changes)
    answered = {_field(change) for change in changes} - {None}
    return list(dict.fromkeys([*changes, *(each for each in offline if _field(each) not in answered)]))


def _field(change: Change) -> str | None:
    return getattr(change, "field", None)


def _is_open_question(change: Change, words: str) -> bool:
    """Whether the offline reader took these words for a question that it cannot answer. The user settles it."""
    return change == said.Question(None) and fold(words) in fold(change.words)


def _gives_way(form: FormSpec, text: str, old: Change, new: Change) -> bool:
    if isinstance(old, said.Unclear) or old == said.SmallTalk("other"):
        return True
    if isinstance(new, said.Suggest) and _is_open_question(old, new.words):
        return True
    if isinstance(new, said.Question):
        return old == said.Question(None) or isinstance(old, said.Invalid)
    if isinstance(old, said.Invalid):
        return _field(old) == _field(new) or fold(new.words) in fold(old.words)
    if isinstance(old, said.Suggest):
        return isinstance(new, said.Set) and old.field == new.field
    # A pending text field took the whole message, and the model picks the answer out of it.
    return _took_all(form, text, old) and _field(old) == _field(new) and old != new


def _took_all(form: FormSpec, text: str, change: Change) -> bool:
    is_text = isinstance(change, said.Set) and form.by_key[change.field].type is FieldType.TEXT
    return is_text and getattr(change, "value", "").strip(" .。!！") == text.strip(" .。!！")


def _clashes(old: Change, new: Change) -> bool:
    if isinstance(new, said.Question):
        return isinstance(old, said.Question)
    opposite = {type(old), type(new)} == {said.Add, said.Remove}
    return _field(old) == _field(new) and not opposite


def _has_free_words(text: str, changes: Sequence[Change], new: Change) -> bool:
    """Whether the words occur in the message more often than the other changes have used them."""
    if isinstance(new, said.Question):
        return True
    words = fold(new.words)
    used = {fold(each.words) for each in changes if _field(each) or isinstance(each, said.Question)}
    return fold(text).count(words) > sum(each.count(words) for each in used)
