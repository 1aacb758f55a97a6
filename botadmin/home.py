"""The data folder, and the secret key that is kept in it."""

import os
import secrets
import tempfile
from pathlib import Path


def data_folder() -> Path:
    home = Path(os.environ.get("SLOTSHEET_HOME") or Path.home() / "slotsheet-data").expanduser().resolve()
    try:
        home.mkdir(mode=0o700, parents=True, exist_ok=True)
    except OSError as error:
        raise SystemExit(f"Cannot use {home} as the data folder ({error.strerror}). Set SLOTSHEET_HOME.") from None
    return home


def secret_keys(home: Path) -> list[str]:
    """The key in use, and then those with which a stored secret may have been encrypted before."""
    given, old = (os.environ.get(f"SLOTSHEET_{name}") for name in ("SECRET_KEY", "OLD_SECRET_KEY"))
    kept = secret_key(home) if not given or (home / "secret_key").exists() else None
    return [key for key in (given, kept, old) if key]


def secret_key(home: Path) -> str:
    """The key made on the first run. Processes that start together all get the first one's."""
    path = home / "secret_key"
    if not path.exists():
        with tempfile.TemporaryDirectory(dir=home) as scratch:
            draft = Path(scratch) / "key"
            draft.touch(mode=0o600)
            draft.write_text(secrets.token_urlsafe(50), "ascii")
            try:
                # Neither call replaces an existing file, and neither shows a half-written one.
                (os.rename if os.name == "nt" else os.link)(draft, path)
            except FileExistsError:
                pass
            except OSError:  # a drive without hard links
                draft.replace(path)
    return path.read_text("ascii").strip()
