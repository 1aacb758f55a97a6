"""Released names keep working."""

import json
import pkgutil
from pathlib import Path

import pytest

from slots.moved import MOVED
from tests.upgrade.names import stable_names

RELEASED = json.loads(Path(__file__).with_name("d0c0259.json").read_text("utf-8"))


@pytest.mark.parametrize("old", MOVED)
def test_an_old_path_gives_the_very_thing_of_the_new_one(old):
    assert pkgutil.resolve_name(old if ":" in old else f"{old}:") is pkgutil.resolve_name(MOVED[old])


def test_a_path_that_never_existed_is_still_an_error():
    with pytest.raises(ImportError):
        pkgutil.resolve_name("conversations.assist.nothing:")
    with pytest.raises(AttributeError):
        pkgutil.resolve_name("conversations.turns:nothing")


@pytest.mark.parametrize("kind", RELEASED)
def test_names_that_stored_data_refers_to_are_kept(kind):
    assert set(RELEASED[kind]) - set(stable_names()[kind]) == set()
