"""The model that SLOTSHEET_MEANING names, loaded once and in a thread, so that no turn awaits a download."""

import logging
import os
import re
import threading
import time
from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from understanding.meaning.likeness import Space

VARIABLE = "SLOTSHEET_MEANING"
RECOMMENDED = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
FILES = ["config.json", "tokenizer.json", "model.safetensors", "1_Pooling/config.json"]
PATIENCE = 15.0  # seconds from the start of loading in which messages wait for it. A model on disk needs a few.
RETRY = 300.0  # seconds until a download that failed is tried again
_HUB_NAME = re.compile(r"[A-Za-z0-9][\w.-]*/[\w.-]+", re.ASCII)

logger = logging.getLogger(__name__)


class State(StrEnum):
    OFF = "off"
    LOADING = "loading"
    READY = "ready"
    NOT_INSTALLED = "not_installed"
    NOT_FETCHED = "not_fetched"
    NO_FILES = "no_files"
    UNUSABLE = "unusable"


class _Load(threading.Thread):
    def __init__(self, source: str) -> None:
        super().__init__(name="meaning", daemon=True)
        self.source, self.state, self.began = source, State.LOADING, time.monotonic()
        self.space: Space | None = None

    def run(self) -> None:
        try:
            self.state = self._loaded()
        except ImportError:
            self.state = State.NOT_INSTALLED
        except Exception:  # each of the libraries has errors of its own for a file that is damaged or of another kind
            self.state = State.UNUSABLE
        if self.state is not State.READY:
            logger.warning("The model in %s is not in use: %s", VARIABLE, self.state)

    def _loaded(self) -> State:
        # Seconds and hundreds of MiB, which a server without the setting never spends.
        from huggingface_hub import cached_assets_path

        from understanding.meaning.encoder import Encoder
        from understanding.meaning.likeness import Space

        folder: Path | None = Path(self.source).expanduser()
        if folder and not folder.is_dir() and _HUB_NAME.fullmatch(self.source):
            folder = _from_hub(self.source, local=True) or _from_hub(self.source, local=False)
        if folder is None or not _is_whole(folder):
            return State.NO_FILES if folder else State.NOT_FETCHED
        self.space = Space(Encoder(folder, cached_assets_path("slotsheet", "meaning")))
        return State.READY


def _from_hub(name: str, *, local: bool) -> Path | None:
    from huggingface_hub import snapshot_download

    try:
        folder = Path(snapshot_download(name, allow_patterns=FILES, local_files_only=local))
    except Exception:  # the hub's, its HTTP library's and the disk's
        return None
    return folder if not local or _is_whole(folder) else None


def _is_whole(folder: Path) -> bool:
    return all((folder / name).is_file() for name in FILES)


_loads: dict[str, _Load] = {}
_starting = threading.Lock()


def source() -> str:
    """A hub model or a folder, or empty. `set` in a Windows console keeps the quotes around a path."""
    named = os.environ.get(VARIABLE, "").strip().strip('"')
    return {"on": RECOMMENDED, "off": ""}.get(named.lower(), named)


def _load() -> _Load | None:
    if not (named := source()):
        return None
    with _starting:
        load = _loads.get(named)
        if load is None or (load.state is State.NOT_FETCHED and time.monotonic() - load.began > RETRY):
            load = _loads[named] = _Load(named)
            load.start()
        return load


def state() -> State:
    """Starts the loading if that is due, and does not wait."""
    return load.state if (load := _load()) else State.OFF


def wait_for_model() -> State:
    """For a measurement, which must not begin without the model."""
    if load := _load():
        load.join()
    return state()


def current() -> "Space | None":
    if (load := _load()) is None:
        return None
    load.join(max(0.0, load.began + PATIENCE - time.monotonic()))
    return load.space
