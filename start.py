"""Runs Slotsheet from a checkout, with nothing installed but Python.

python3 start.py          serve
python3 start.py test     run the tests
python3 start.py X ...    any other command, such as import_form
"""

# This file must reach its version check on any Python 3, so it uses no newer syntax.
from __future__ import annotations

import hashlib
import os
import subprocess
import sys
import venv
from pathlib import Path

ROOT = Path(__file__).resolve().parent
VENV = ROOT / ".venv"
PYTHON = VENV / ("Scripts/python.exe" if os.name == "nt" else "bin/python")


def requirements(extras: list[str]) -> list[str]:
    import tomllib

    optional = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["project"]["optional-dependencies"]
    lines = (ROOT / "requirements.txt").read_text("utf-8").splitlines()
    wanted = [line for line in lines if line.strip() and not line.startswith("#")]
    return wanted + [line for extra in extras for line in optional[extra]]


def make_environment() -> None:
    """One without pip was left by an interrupted first run, and is made again."""
    if PYTHON.exists() and list(VENV.glob("**/site-packages/pip")):
        return
    try:
        venv.create(VENV, with_pip=True, clear=True, symlinks=os.name != "nt")
    except (OSError, subprocess.CalledProcessError) as error:
        sys.exit(f"Could not make {VENV}: {error}\nOn Debian or Ubuntu, install python3-venv first.")


def install(extras: list[str]) -> None:
    wanted = requirements(extras)
    marker = VENV / f"installed-{hashlib.sha256(' '.join(wanted).encode()).hexdigest()[:16]}"
    if marker.exists() and PYTHON.exists():
        return
    print("Installing what Slotsheet needs. This takes a minute or two, and only once.", file=sys.stderr)
    make_environment()
    pip = [str(PYTHON), "-m", "pip", "install", "--quiet", "--disable-pip-version-check"]
    if subprocess.call([*pip, *wanted], stdout=sys.stderr):
        sys.exit("pip could not install everything; its reason is above. Check the network and run this again.")
    marker.touch()


def main(args: list[str]) -> None:
    if sys.version_info < (3, 11):  # noqa: UP036
        sys.exit("Slotsheet needs Python 3.11 or later: https://www.python.org/downloads/")
    testing = args[:1] == ["test"]
    shared = bool(os.environ.get("DATABASE_URL") or os.environ.get("CELERY_BROKER_URL"))
    meaning = os.environ.get("SLOTSHEET_MEANING", "").strip().lower() not in ("", "off")
    install(["test", "server", "meaning"] if testing else ["server"] * shared + ["meaning"] * meaning)
    if testing:
        os.chdir(ROOT)
        command = [str(PYTHON), "-m", "pytest", *args[1:]]
    else:
        serving = not args or (args[0].startswith("--") and args[0] != "--help")
        command = [str(PYTHON), str(ROOT / "manage.py"), *(["serve"] if serving else []), *args]
    if os.name != "nt":
        os.execv(command[0], command)  # so that signals reach the server itself
    child = subprocess.Popen(command)
    while True:
        try:
            sys.exit(child.wait())
        except KeyboardInterrupt:  # the child got it too, and is finishing its turns
            continue


if __name__ == "__main__":
    main(sys.argv[1:])
