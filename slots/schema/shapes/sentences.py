"""Records that the editor shows as a sentence with inputs in it."""

import json
import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from slots.document import Document
from slots.schema.inputs import Reading, Row
from slots.schema.parts import Path
from slots.schema.setting import Group, Setting
from slots.schema.shapes.nested import Records


def belongs(setting: Setting, kind: str) -> bool:
    """Whether a record of this kind has the setting."""
    return kind in setting.when.get("kind", [kind])


@dataclass(frozen=True)
class Word:
    """Some words of a sentence, or the key of the setting that stands there."""

    text: str = ""
    key: str = ""
    when: str = ""  # as `Piece.when`


@dataclass(frozen=True)
class Worded(Group):
    """`sentences` has one for each kind of record, or one under "". {key} stands for a setting.

    An input is on the page only once, so several sentences share their first setting and no other.
    """

    sentences: Mapping[str, Any] = field(default_factory=dict)
    template: str = "editor/_sentence.html"

    def words(self) -> list[Word]:
        heads, tails = [], []
        for kind, sentence in self.sentences.items():
            when = json.dumps({"kind": [kind]}) if kind else ""
            head, first, *rest = (piece.strip() for piece in re.split(r"\{(\w+)\}", str(sentence)))
            heads.append(Word(head, when=when))
            tails += [Word(key=piece) if at % 2 else Word(piece, when=when) for at, piece in enumerate(rest)]
        return [word for word in (*heads, Word(key=first), *tails) if word.text or word.key]


@dataclass(frozen=True, kw_only=True)
class Sentences(Records):
    def from_row(self, row: Row, reading: Reading, path: Path) -> Document:
        """What was filled in for another kind of record is hidden, and so is left out."""
        reading.about = self.each % (int(path[-1]) + 1)
        return reading.read(row, path, [piece for piece in row.pieces if belongs(piece.setting, row.text("kind"))])
