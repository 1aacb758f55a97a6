"""A real server and a real browser, shared by the tests of this folder. Each test uses names of its own."""

import pytest
from playwright.sync_api import expect

from tests.browser.launching import launched
from tests.server import Server

expect.set_options(timeout=30_000)


@pytest.fixture(scope="package")
def server(tmp_path_factory):
    with Server(tmp_path_factory.mktemp("server")) as running:
        yield running


@pytest.fixture(scope="package")
def browser():
    with launched() as running:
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
