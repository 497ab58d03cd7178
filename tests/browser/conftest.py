"""Chromium against real gunicorn. A console error or a request to another host fails the test."""

from urllib.parse import urlsplit

import pytest
from playwright.sync_api import expect, sync_playwright

from analysis.store import open_results
from tests.support import chromium
from tests.support.processes import serving

PATIENCE_MS = 30_000
expect.set_options(timeout=PATIENCE_MS)


def site(results):
    with serving(results) as server:
        yield server.url
        assert "Traceback" not in server.log, server.log


@pytest.fixture(scope="session")
def demo_site(demo_results):
    """The address, with no slash at the end."""
    yield from site(demo_results)


@pytest.fixture(scope="session")
def speaker(demo_results):
    return open_results(demo_results).speakers["demo"]


@pytest.fixture(scope="session")
def toy_site(toy_results):
    yield from site(toy_results)


@pytest.fixture(scope="session")
def sparse_site(sparse_results):
    yield from site(sparse_results)


@pytest.fixture(scope="session")
def browser():
    with sync_playwright() as playwright, chromium.launch(playwright) as launched:
        yield launched


@pytest.fixture
def faults():
    """What went wrong in the browser. A test that provokes a fault checks it, then clears this."""
    found = []
    yield found
    assert not found


@pytest.fixture
def context_options():
    """Override to pass options to Playwright's `new_context`."""
    return {}


@pytest.fixture
def page(browser, faults, context_options):
    def on_console(message):
        if message.type == "error":
            faults.append(f"console: {message.text} ({message.location['url']})")

    def on_request(request):
        address = urlsplit(request.url)
        if address.scheme not in ("data", "blob") and address.hostname != "127.0.0.1":
            faults.append(f"another host: {request.url}")

    with browser.new_context(**{"viewport": chromium.VIEWPORT, **context_options}) as context:
        context.set_default_timeout(PATIENCE_MS)
        context.on("console", on_console)
        context.on("request", on_request)
        context.on("weberror", lambda event: faults.append(f"uncaught: {event.error.stack}"))
        yield context.new_page()
