"""The two normal forms of users' text: clean for storing, folded for matching."""

import re
import unicodedata
from functools import cache

import opencc

MAX_MESSAGE = 4000
CUT = "███"  # stands where the denylist removed something

# Controls, lone surrogates, non-characters, zero-width spaces and direction overrides. They ruin files or hide text.
_UNSAFE = re.compile(
    "[\x00-\x08\x0b\x0c\x0e-\x1f\x7f-\x9f\u00ad\u200b\u202a-\u202e\u2060-\u2069\ud800-\udfff\ufeff\ufffe\uffff]"
)


def clean(text: str) -> str:
    """The text as typed, less what no page, database or workbook can hold."""
    return _UNSAFE.sub("", text).replace("\r\n", "\n").replace("\r", "\n").strip()


@cache
def _simplifier() -> opencc.OpenCC:
    return opencc.OpenCC("t2s")


class _Folds(dict[int, str]):
    def __missing__(self, code: int) -> str:
        char = chr(code)
        folded = unicodedata.normalize("NFKC", char).lower()
        if folded >= "\u3400" and len(folded) == 1 and folded.isalpha():
            folded = _simplifier().convert(folded)
        self[code] = folded if len(folded) == 1 else char
        return self[code]


_FOLDS = _Folds({ord("’"): "'", ord("‘"): "'", ord("“"): '"', ord("”"): '"'})


def fold(text: str) -> str:
    """Lower case, half width and simplified characters, with every character in its place.

    A span found in the folded text is therefore the same span in the original.
    """
    return text.translate(_FOLDS)
