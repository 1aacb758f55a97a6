import gettext
import shutil

import polib

from tests.support import ROOT, missing
from tools.translate import CATALOGUE, extract


def test_every_message_of_the_source_has_its_chinese(tmp_path):
    if not shutil.which("xgettext"):
        missing("GNU gettext is not installed.")
    copy = shutil.copytree(ROOT, tmp_path / "copy", ignore=shutil.ignore_patterns(".*", "__pycache__", "docs", "tests"))
    assert [entry.msgid for entry in extract(copy) if not entry.translated()] == []


def test_the_compiled_catalogue_is_up_to_date():
    with (ROOT / CATALOGUE).with_suffix(".mo").open("rb") as file:
        compiled = gettext.GNUTranslations(file)
    singular = [entry for entry in polib.pofile(str(ROOT / CATALOGUE)) if entry.msgstr and not entry.msgctxt]
    assert singular
    assert [entry.msgid for entry in singular if compiled.gettext(entry.msgid) != entry.msgstr] == []
