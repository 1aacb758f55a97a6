"""What in the docs could drift from the code."""

import re
from urllib.parse import unquote

from conversations.engine import TRANSITIONS
from tests.support import ROOT

PAGES = [*ROOT.glob("README*.md"), *(ROOT / "docs").rglob("*.md")]


def test_the_state_diagram_shows_exactly_the_engines_moves():
    drawn = set(re.findall(r"(\w+) --> (\w+):", (ROOT / "docs" / "architecture.md").read_text("utf-8")))
    assert drawn == {(old, new) for old, targets in TRANSITIONS.items() for new in targets}


def test_every_link_and_picture_leads_to_a_file():
    links = [(page, link) for page in PAGES for link in re.findall(r"\]\(([^)#:\s]+)[)#]", page.read_text("utf-8"))]
    assert links
    assert [(page.name, link) for page, link in links if not (page.parent / unquote(link)).exists()] == []


def test_every_variable_that_the_settings_read_is_listed():
    sources = [path.read_text("utf-8") for path in (ROOT / "botadmin").glob("*.py")]
    read = {name for source in sources for name in re.findall(r'(?:environ\.get|_listed|_count)\("(\w+)"', source)}
    listed = set(re.findall(r"^\| `(\w+)`", (ROOT / "docs" / "settings.md").read_text("utf-8"), re.MULTILINE))
    assert "SLOTSHEET_HOME" in read
    assert read - listed == set()
