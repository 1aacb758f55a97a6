"""Updates the Chinese catalogue from the source and compiles it. Needs GNU gettext.

Lists the messages that still lack a translation. With a JSON file of `{"English": "中文"}`, fills those in first.
"""

import json
import subprocess
import sys
from pathlib import Path

import polib

ROOT = Path(__file__).resolve().parents[1]
CATALOGUE = Path("botadmin/locale/zh_Hans/LC_MESSAGES/django.po")


def extract(root: Path) -> polib.POFile:
    """Rewrites the catalogue under `root` to hold exactly the messages of the source there."""
    ignored = [f"--ignore={folder}" for folder in ("tests", "benchmarks", "docs", "tools", "static")]
    options = ["--locale=zh_Hans", "--no-location", "--no-obsolete", "--no-wrap", "--verbosity=0", *ignored]
    subprocess.run([sys.executable, "manage.py", "makemessages", *options], cwd=root, check=True)
    return polib.pofile(str(root / CATALOGUE), wrapwidth=0)


def main(files: list[str]) -> int:
    given = {english: chinese for file in files for english, chinese in json.loads(Path(file).read_bytes()).items()}
    catalogue = extract(ROOT)
    for entry in catalogue:
        if entry.msgid in given or entry.fuzzy:  # a fuzzy entry is gettext's guess from another message
            entry.fuzzy, entry.previous_msgid, entry.previous_msgid_plural = False, None, None
            entry.previous_msgctxt = None
            if entry.msgid_plural:
                entry.msgstr_plural = {0: given.get(entry.msgid, "")}
            else:
                entry.msgstr = given.get(entry.msgid, "")
    catalogue.sort(key=lambda entry: (entry.msgid, entry.msgctxt or ""))
    catalogue.metadata.pop("POT-Creation-Date", None)
    catalogue.save()
    catalogue.save_as_mofile(str((ROOT / CATALOGUE).with_suffix(".mo")))
    lacking = {entry.msgid: "" for entry in catalogue.untranslated_entries()}
    if lacking:
        print(json.dumps(lacking, ensure_ascii=False, indent=1))
    return 1 if lacking else 0


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
