"""Dialogues in which another system asks the questions, several at once or none, as `evaluate` plays them.

They are model-written and model-labelled.
"""

from pathlib import Path

import pytest

from conversations.trials.evaluation.folder import load
from conversations.trials.evaluation.predicting import Predictor
from slots.denylist import BUILT_IN

DIALOGUES = load(Path(__file__).parent, BUILT_IN).dialogues


def plain(state):
    return {key: value.lower().removeprefix("the ").partition(",")[0] for key, value in state.items()}


@pytest.mark.parametrize("dialogue", DIALOGUES, ids=lambda dialogue: dialogue.id)
def test_dialogue(dialogue):
    for turn, state in zip(dialogue.turns, Predictor(BUILT_IN).states(dialogue), strict=True):
        assert plain(state) == plain(turn.state), turn.user
