"""A sentence encoder, run by CTranslate2 on one core."""

import hashlib
import json
from collections.abc import Sequence
from pathlib import Path

import ctranslate2
import numpy as np
from filelock import FileLock
from numpy.typing import NDArray
from tokenizers import Tokenizer, Truncation

from understanding.meaning.converting import convert

Vectors = NDArray[np.float32]

MOST_TOKENS = 32  # the time grows with them, and a message says what it is about long before
_BATCH = 32


class Encoder:
    """Loads a model as it is published. Its converted copy is made once, and kept in the folder `cache`."""

    def __init__(self, published: Path, cache: Path) -> None:
        weights = (published / "model.safetensors").resolve(strict=True)
        version = f"{weights} {weights.stat().st_size} {weights.stat().st_mtime_ns}"
        converted = cache / hashlib.sha256(version.encode(errors="replace")).hexdigest()[:16]
        self._first_token = json.loads((published / "1_Pooling/config.json").read_bytes()).get("pooling_mode_cls_token")
        self._tokenizer = Tokenizer.from_str((published / "tokenizer.json").read_text("utf-8")).compile()
        with FileLock(converted.with_suffix(".lock")):
            if not converted.exists():
                convert(published, converted)
        self._model = ctranslate2.Encoder(str(converted), intra_threads=1)

    def encode(self, texts: Sequence[str]) -> Vectors:
        """One row of length 1 for each text. The product of two rows tells how alike the texts are."""
        return np.concatenate([self._batch(texts[start : start + _BATCH]) for start in range(0, len(texts), _BATCH)])

    def _batch(self, texts: Sequence[str]) -> Vectors:
        tokens = self._tokenizer.encode_batch(
            [text[: 10 * MOST_TOKENS] for text in texts], padding=None, truncation=Truncation(MOST_TOKENS)
        )
        ids = [list(each.ids) for each in tokens]
        states = np.array(self._model.forward_batch(ids).last_hidden_state)
        counted = [1 if self._first_token else len(each) for each in ids]
        pooled = np.array([rows[:count].sum(0) for rows, count in zip(states, counted, strict=True)])
        return pooled / np.linalg.norm(pooled, axis=1, keepdims=True)
