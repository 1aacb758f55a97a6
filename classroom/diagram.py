"""A student's state diagram: what is wrong with it, and its picture. A move is written `collecting-confirming`."""

import math
from collections.abc import Collection
from itertools import permutations
from typing import Any

from classroom import material
from conversations.engine import TRANSITIONS
from slots.editor.editor import page_language
from slots.vocabulary import STATE_NAMES, State

MOVES = {f"{start}-{end}": (start, end) for start, end in permutations(State, 2)}
# The engine makes these only to put back a finished ticket whose correction was called off. In a student's diagram
# they mean finishing without doing the work.
SHORT_CUTS = ("collecting-done", "confirming-done")
# On a ring, no arrow passes through a third state.
_PLACES = dict(zip(State, [(80, 190), (215, 45), (465, 45), (600, 190), (465, 335), (215, 335)], strict=True))
_HALF_WIDTH, _HALF_HEIGHT = 66, 24
_APART = 7  # between the line of centres and each of two opposite arrows


def _allowed(move: str) -> bool:
    start, end = MOVES[move]
    return end in TRANSITIONS[start] and move not in SHORT_CUTS


def faults(moves: Collection[str]) -> list[str]:
    """Each move that the engine never makes, then a hint at each needed one that is missing. Others are optional."""
    texts, names = material.load("homework")["diagram"], STATE_NAMES[page_language()]
    wrong = [
        f"{names[start]} → {names[end]}: {texts['wrong'].get(move) or texts['wrong'][end]}"
        for move, (start, end) in MOVES.items()
        if move in moves and not _allowed(move)
    ]
    drawn = {*moves, *(f"{MOVES[move][0]}-any" for move in moves)}
    return wrong + [hint for move, hint in texts["missing"].items() if move not in drawn]


def _arrow(start: State, end: State) -> str:
    (x1, y1), (x2, y2) = _PLACES[start], _PLACES[end]
    span = math.hypot(x2 - x1, y2 - y1)
    dx, dy = (x2 - x1) / span, (y2 - y1) / span
    inside = 10 + min(_HALF_WIDTH / (abs(dx) or 1e-9), _HALF_HEIGHT / (abs(dy) or 1e-9))
    ends = [(x1 + dx * along + dy * _APART, y1 + dy * along - dx * _APART) for along in (inside, span - inside)]
    return "M" + " L".join(f"{x:.0f} {y:.0f}" for x, y in ends)


def picture(moves: Collection[str]) -> dict[str, Any]:
    """For `classroom/diagram.svg`."""
    names = STATE_NAMES[page_language()]
    return {
        "boxes": [{"name": names[state], "x": x, "y": y} for state, (x, y) in _PLACES.items()],
        "arrows": [{"path": _arrow(*MOVES[move]), "allowed": _allowed(move)} for move in moves],
        "described": "; ".join(" → ".join(names[state] for state in MOVES[move]) for move in moves),
    }
