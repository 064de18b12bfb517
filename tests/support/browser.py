"""Playwright on the system's Chromium."""

import os
import shutil
from contextlib import contextmanager

import pytest

from tests.support.installation import ADMIN, PASSWORD
from tests.support.programs import require

NO_BACKGROUND_NETWORKING = [
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--disable-quic",
    "--disable-gpu",
    "--no-first-run",
    "--no-proxy-server",
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1, EXCLUDE localhost",
]
WIDE = {"width": 1280, "height": 900}
NARROW = {"width": 390, "height": 844}


@contextmanager
def chromium():
    from playwright.sync_api import sync_playwright

    program = shutil.which("chromium-browser") or require("chromium")
    with sync_playwright() as playwright:
        launched = playwright.chromium.launch(
            executable_path=program, args=NO_BACKGROUND_NETWORKING
        )
        yield launched
        launched.close()


def open_page(browser, **options):
    """A page whose `errors` lists script errors, policy violations and failed loads."""
    page = browser.new_context(**{"viewport": WIDE, **options}).new_page()
    page.set_default_timeout(60_000)
    page.errors = []
    page.on("pageerror", lambda error: page.errors.append(str(error)))
    page.on("console", lambda line: line.type == "error" and page.errors.append(line.text))
    return page


def sign_in(page, url, username=ADMIN, password=PASSWORD):
    """Open a page that needs a sign-in, and come back to it signed in."""
    page.goto(url)
    page.fill("input[name=username]", username)
    page.fill("input[name=password]", password)
    with page.expect_navigation():
        page.press("input[name=password]", "Enter")


@pytest.fixture(scope="module")
def browser():
    """Closed after each module: Playwright's event loop would be in the way of async tests."""
    with pytest.MonkeyPatch.context() as patch, chromium() as launched:
        # That loop also makes Django take this thread for an asynchronous one.
        patch.setitem(os.environ, "DJANGO_ALLOW_ASYNC_UNSAFE", "1")
        yield launched


@pytest.fixture
def page(browser):
    opened = open_page(browser)
    yield opened
    opened.context.close()
