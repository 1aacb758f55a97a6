"""Dialogues in which another system asks the questions, several at once or none, as `evaluate` plays them.

They are model-written and model-labelled.
"""

from pathlib import Path

import pytest

from conversations.trials.evaluation.folder import load
from conversations.trials.evaluation.predicting import Predictor
from slots.denylist import BUILT_IN
from tests.support import as_param

DIALOGUES = load(Path(__file__).parent, BUILT_IN).dialogues
FAILING = {
    "car-search-1": "the option is said in other words",
    "city-sights-2": "the field's question has no blank that a name could stand in",
    "film-search-1": "the option is said in other words",
    "film-search-5": "the verb of the question is taken for a part of the name",
    "pc-search-4": "the option is said in other words",
    "ride-2": "the no is said in other words",
    "stay-search-7": "a town is taken for a venue",
    "town-hotel-zh-6": "the label is said in other words",
}


def plain(state):
    return {key: value.lower().removeprefix("the ").partition(",")[0] for key, value in state.items()}


@pytest.mark.parametrize("dialogue", [as_param(each, each.id, FAILING.get(each.id)) for each in DIALOGUES])
def test_dialogue(dialogue):
    for turn, state in zip(dialogue.turns, Predictor(BUILT_IN).states(dialogue), strict=True):
        assert plain(state) == plain(turn.state), turn.user
