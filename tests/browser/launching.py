import os
import shutil
from contextlib import contextmanager

from playwright.sync_api import sync_playwright

from tests.support import missing

# The headless shell comes first: it is the same engine, and opens a profile several times faster.
NAMES = ["chromium-headless-shell", "chromium", "chromium-browser", "google-chrome", "chrome", "msedge"]
QUIET = ["--disable-gpu", "--disable-quic", "--disable-background-networking", "--disable-component-update"]


@contextmanager
def launched():
    program = next(filter(None, map(shutil.which, [os.environ.get("TEST_BROWSER", ""), *NAMES])), None)
    if program is None:
        missing("No Chromium, Chrome or Edge is on PATH. Set TEST_BROWSER to one.")
    with sync_playwright() as playwright, playwright.chromium.launch(executable_path=program, args=QUIET) as browser:
        yield browser
