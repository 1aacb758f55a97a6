"""How words sound, for finding a name that was typed with the wrong characters."""

import os
import re
from functools import cache


@cache
def readings(char: str) -> frozenset[str]:
    """A Chinese character's readings, without the differences that accents and input methods blur."""
    os.environ.setdefault("PYPINYIN_NO_PHRASES", "1")  # its phrase book would cost some 40 MiB
    from pypinyin import Style, pinyin

    found = pinyin(char, style=Style.NORMAL, heteronym=True)[0][:2]
    return frozenset(each.replace("h", "", each[1:2] == "h").removesuffix("g") for each in found)


def skeleton(word: str) -> str:
    """A folded Latin word as its first letter and its consonants, which "Jon Smyth" shares with "John Smith"."""
    word = word.replace("ph", "f").replace("c", "k").replace("z", "s").replace("v", "f")
    return re.sub(r"(\D)\1+", r"\1", word[:1] + re.sub("[aeiouhwy]", "", word[1:]))
