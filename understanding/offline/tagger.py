"""Chinese words and their parts of speech, by jieba. Its dictionary is loaded when Chinese first needs it."""

from functools import lru_cache
from typing import NamedTuple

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


def words(text: str, *, guessing: bool = True) -> list[Word]:
    """With `guessing`, characters that make no known word are joined into a likely one."""
    import rjieba

    found, start = [], 0
    for word, tag in rjieba.tag(text, guessing):
        found.append(Word(start, start + len(word), word, tag))
        start += len(word)
    return found


@lru_cache(maxsize=4096)
def tag_of(word: str) -> str:
    """The part of speech that the dictionary gives, or empty text for what is no word."""
    found = words(word, guessing=False)
    return found[0].tag if len(found) == 1 else ""
