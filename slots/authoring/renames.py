"""What a new version of a form calls by another name, so that its tickets can follow."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from slots.lines import lines_in
from slots.schema.parts import same_name
from slots.spec import FieldSpec, FieldType, FormSpec, join_lines, join_options, split_options


@dataclass(frozen=True)
class Renames:
    """From old names to new ones."""

    options: Mapping[str, Mapping[str, str]] = field(default_factory=dict)  # by the key of their field
    stages: Mapping[str, str] = field(default_factory=dict)
    keys: Mapping[str, str] = field(default_factory=dict)  # of fields that keep their label, and so their column

    def __bool__(self) -> bool:
        return bool(self.options or self.stages or self.keys)

    def value(self, old: FieldSpec, new: FieldSpec, value: str) -> str:
        """The value in the new names. It stays as it is if any of its options is gone."""
        names = self.options.get(old.key, {})
        lines = lines_in(value) if old.type is FieldType.ITEMS else dict.fromkeys(split_options(old, value), "")
        chosen = {names.get(option, option): number for option, number in lines.items()}
        if not chosen or not chosen.keys() <= {each.value for each in new.options}:
            return value
        return join_lines(new, chosen) if old.type is FieldType.ITEMS else join_options(new, set(chosen))


def stated_renames(old: FormSpec, new: FormSpec) -> Renames:
    """A file cannot show that a row was retyped. It renames an option by keeping the old name as its synonym."""
    options = {}
    for each in new.fields:
        gone = {option.value for option in old.by_key.get(each.key, each).options}
        gone -= {option.value for option in each.options}
        options[each.key] = {word: option.value for option in each.options for word in option.synonyms if word in gone}
    added = {same_name(each.label): each.key for each in new.fields if each.key not in old.by_key}
    removed = {same_name(each.label): each.key for each in old.fields if each.key not in new.by_key}
    keys = {key: added[label] for label, key in removed.items() if label in added}
    return Renames({key: names for key, names in options.items() if names}, keys=keys)
