"""Chinese words and their parts of speech, by jieba. Its dictionary is loaded when Chinese first needs it."""

from functools import lru_cache
from typing import NamedTuple

from understanding.offline.lexicon import is_han

_RARE = 3000  # of the dictionary's 60 million words
_GRAMMAR = ("r", "p", "c", "u", "d", "y", "e", "o", "t")  # pronouns, particles, adverbs, times and the like
_PROPER = ("nr", "ns", "nt", "nz")  # people, places, organisations and others. The tagger often confuses the four.


class Word(NamedTuple):
    start: int
    end: int
    text: str
    tag: str

    @property
    def grammatical(self) -> bool:
        return self.tag.startswith(_GRAMMAR) and self.tag != "eng"

    @property
    def proper(self) -> bool:
        return self.tag.startswith(_PROPER)

    @property
    def verb(self) -> bool:
        return self.tag.startswith("v") and self.tag != "vn"


def words(text: str) -> list[Word]:
    """Only words of the dictionary. A name that it lacks comes as single characters."""
    import rjieba

    found, start = [], 0
    for word, tag in rjieba.tag(text, False):
        found.append(Word(start, start + len(word), word, tag))
        start += len(word)
    return found


@lru_cache(maxsize=4096)
def tag_of(word: str) -> str:
    """The part of speech that the dictionary gives, or empty text for what is no word."""
    return found[0].tag if len(found := words(word)) == 1 else ""


def is_a_name(text: str) -> bool:
    """Whether the tagger's own model takes the text for one person's name."""
    import rjieba

    return [tag[:2] for _, tag in rjieba.tag(text)] == ["nr"]


def is_rare(char: str) -> bool:
    """A character that seldom stands alone mostly keeps its meaning in the words that it is part of."""
    import rjieba

    return is_han(char) and tag_of(char)[:1] in ("n", "s") and rjieba.suggest_freq(char) < _RARE
