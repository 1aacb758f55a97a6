"""A real server and a real browser, shared by the tests of this folder. Each test uses names of its own.

Playwright keeps an event loop running in the tests' thread, where Django then refuses every query. So a test here
reaches the database through `server`, never through pytest-django's fixtures.
"""

import os
import shutil

import pytest
from playwright.sync_api import expect, sync_playwright

from tests.server import Server
from tests.support import missing

# The headless shell comes first: it is the same engine, and opens a profile several times faster.
NAMES = ["chromium-headless-shell", "chromium", "chromium-browser", "google-chrome", "chrome", "msedge"]
QUIET = ["--disable-gpu", "--disable-quic", "--disable-background-networking", "--disable-component-update"]

expect.set_options(timeout=30_000)


@pytest.fixture(scope="package")
def server(tmp_path_factory):
    with Server(tmp_path_factory.mktemp("server")) as running:
        yield running


@pytest.fixture(scope="package", autouse=True)  # so that a test that breaks the rule above fails in any order
def browser():
    program = next(filter(None, map(shutil.which, [os.environ.get("TEST_BROWSER", ""), *NAMES])), None)
    if program is None:
        missing("No Chromium, Chrome or Edge is on PATH. Set TEST_BROWSER to one.")
    with sync_playwright() as playwright, playwright.chromium.launch(executable_path=program, args=QUIET) as running:
        yield running


@pytest.fixture
def new_page(browser, server):
    """Opens a page in a fresh profile. A script error or a breach of the security policy fails the test."""
    contexts, errors = [], []

    def open_page(locale="zh-CN", **options):
        options.setdefault("viewport", {"width": 1200, "height": 800})
        contexts.append(browser.new_context(base_url=server.url, locale=locale, **options))
        page = contexts[-1].new_page()
        page.on("pageerror", lambda error: errors.append(str(error)))
        page.on("console", lambda said: "Content Security Policy" in said.text and errors.append(said.text))
        return page

    yield open_page
    for context in contexts:
        context.close()
    assert errors == []


@pytest.fixture
def page(new_page):
    return new_page()
