"""Whether a student's text says anything, or was typed only to fill a box."""

import re

from classroom import material
from slots.text import fold

_RUNS = ("abcdefghijklmnopqrstuvwxyz", "qwertyuiop", "asdfghjkl", "zxcvbnm")
_DIGITS = "01234567890 9876543210"


def length(essay: str) -> int:
    """Chinese characters, and words of any other script."""
    return len(re.findall(r"[\u3400-\u9fff]|[^\W\u3400-\u9fff]+(?:['’-][^\W\u3400-\u9fff]+)*", essay))


def says_enough(text: str, least: int = 1) -> bool:
    return length(text) >= least and not is_placeholder(text)


def is_placeholder(text: str) -> bool:
    """Such as aaa, asdf, 啊啊啊 or 测试1."""
    words = re.findall(r"[^\W_]+", text)
    return all(map(_is_filler, words)) or (len(words) > 2 and _repeats("".join(words)) > 2)


def _repeats(text: str) -> int:
    """How many times its shortest repeating part makes up the text."""
    return len(text) // (text + text).index(text, 1)


def _is_filler(word: str) -> bool:
    plain = fold(word)
    if plain.isdecimal():  # 111 and 123 are rooms too
        return len(plain) > 3 and (len(set(plain)) == 1 or plain in _DIGITS)
    stem = plain.rstrip("0123456789")
    if any(stem in material.load("homework", language)["placeholders"] for language in material.LANGUAGES):
        return True
    if _repeats(stem) > 2 or (_repeats(stem) == 2 and len(stem) >= (6 if stem.isascii() else 4)):  # not Coco or 丽丽
        return True
    if not (word.isascii() and word.islower()):  # capitals are block A, or HDMI
        return False
    typed_blind = re.fullmatch(r"([a-z])\1?|[^aeiouy\d]{4,}|.*[^aeiouy\d]{6}.*", plain)
    return bool(typed_blind) or (len(stem) > 2 and any(stem in run for run in _RUNS))
