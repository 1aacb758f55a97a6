"""A text as weighted features: its words, parts of them, and the ideas that other words could also express."""

import math
import re
from collections.abc import Mapping
from functools import lru_cache
from itertools import pairwise
from pathlib import Path

from slots.text import fold
from slots.words import WordFiles

WORDS = WordFiles(Path(__file__).with_name("words"))
LONGEST = 300  # characters of a text that are compared
FILLER = "~"  # marks a feature that only tells how something is phrased

Features = Mapping[str, float]

_RUN = re.compile(r"([\u3400-\u9fff]+)|([^\W\d_\u3400-\u9fff]{2,})")
_ENDING = re.compile(r"(?<=\w{3})(?:ies|y?ing|y?ed|es|ly|y?(?<!s)s|e|y)$")
# The weights are beside a word's, which is 1.
_HAN, _PARTS, _PAIR, _FILLER = 0.6, 0.8, 0.3, 0.2
_KIND, _KINDS = 0.7, {"kinds.how": 0.3, "kinds.price": 1.0}


def is_han(text: str) -> bool:
    return "\u3400" <= text[:1] <= "\u9fff"


def terms(folded: str) -> list[str]:
    """The text's Chinese characters and the stems of its other words."""
    return [term for han, word in _RUN.findall(folded) for term in (han or [_stem(word)])]


def _stem(word: str) -> str:
    root = _ENDING.sub("", word)
    return root[:-1] if len(root) > 3 and root[-1] == root[-2] else root


@lru_cache(maxsize=512)
def features(text: str) -> Features:
    folded = fold(text[:LONGEST])
    found = {name: 1.0 for name in WORDS.names("ideas") if WORDS.pattern(name).search(folded)}
    for name in WORDS.names("kinds"):
        folded, count = WORDS.pattern(name).subn(" ", folded)
        if count:
            found[name] = _KINDS.get(name, _KIND)
    if "kinds.duration" in found:  # "how long until" and "when" are often the same question
        found.setdefault("kinds.when", _KIND / 2)
    found |= {FILLER + word: _FILLER for word in WORDS.pattern("filler").findall(folded)}
    stems = []
    for han, word in _RUN.findall(WORDS.pattern("filler").sub(" ", folded)):
        found |= dict.fromkeys([*han, *map("".join, pairwise(han))], _HAN)
        if word:
            stems.append(_stem(word))
            # Four letters at a time, so that "expires" meets "expiration" and a typo loses little.
            parts = [f"<{word}"[start : start + 4] for start in range(len(word) - 2)]
            found |= {f"#{part}": _PARTS / math.sqrt(len(parts)) for part in parts}
    return found | dict.fromkeys(stems, 1.0) | {f"{one} {two}": _PAIR for one, two in pairwise(stems)}
