"""Keys for the fields that an author adds. Tickets hold their values by key, and the table has its columns by name."""

from collections.abc import Callable, Iterable, Mapping
from functools import cached_property

from slots.authoring.suggest import new_key
from slots.schema.parts import same_name
from slots.spec import FormSpec


class Keys:
    """`in_use` holds the keys that the edited form has already. `former` gives its earlier fields' labels by key."""

    def __init__(self, stored: FormSpec, in_use: Iterable[str], former: Callable[[], Mapping[str, str]]) -> None:
        self._stored, self._in_use, self._former = stored, set(in_use), former

    @cached_property
    def _labels(self) -> dict[str, str]:
        present = {field.key: field.label for field in self._stored.fields}
        return present | {key: label for key, label in self._former().items() if key not in present}

    def for_label(self, label: str) -> str:
        """The key of an earlier field of this name, with its answers. Else a key that no field has ever had."""
        same = (key for key, old in self._labels.items() if same_name(old) == same_name(label))
        key = next((key for key in same if key not in self._in_use), None)
        key = key or new_key(label, {*self._in_use, *self._labels})
        self._in_use.add(key)
        return key
