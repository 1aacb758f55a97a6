"""A real server and a real browser, shared by the tests of this folder. Each test uses names of its own."""

import os
import shutil
from pathlib import Path

import pytest
from playwright.sync_api import expect, sync_playwright

from tests.server import Server
from tests.support import missing

QUIET = ["--disable-gpu", "--disable-quic", "--disable-background-networking", "--disable-component-update"]
expect.set_options(timeout=30_000)


@pytest.fixture(scope="package")
def server(tmp_path_factory):
    with Server(tmp_path_factory.mktemp("server")) as running:
        yield running


@pytest.fixture(scope="package")
def browser():
    names = (os.environ.get("TEST_BROWSER", "chromium"), "chromium-browser", "google-chrome", "chrome", "msedge")
    program = next(filter(None, map(shutil.which, names)), None)
    if program is None:
        missing("No Chromium, Chrome or Edge is on PATH. Set TEST_BROWSER to one.")
    with sync_playwright() as playwright:
        launched = playwright.chromium.launch(executable_path=str(Path(program)), args=QUIET)
        yield launched
        launched.close()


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
