"""Open a local page in headless Chromium, and record what it should not do."""

import shutil
import threading
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import pytest

DESKTOP = {"width": 1280, "height": 800}
PHONE = {"width": 390, "height": 700}
_LOCAL = ("file:", "data:", "blob:")
_QUIET = [
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
]


@dataclass
class Visit:
    """A playwright page, its console errors and exceptions, and the requests that were stopped."""

    page: object
    errors: list[str] = field(default_factory=list)
    outside_requests: list[str] = field(default_factory=list)

    def scrolls_sideways(self):
        return self.page.evaluate("document.documentElement.scrollWidth > window.innerWidth")


@contextmanager
def open_page(path, viewport=DESKTOP, **context_options):
    """Yield a Visit to an HTML file, or an address from `serving`. Options go to its context."""
    sync_api = pytest.importorskip("playwright.sync_api")
    if not (chromium := shutil.which("chromium") or shutil.which("chromium-browser")):
        pytest.skip("chromium is not on PATH")
    with sync_api.sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=chromium, args=_QUIET)
        try:
            context = browser.new_context(viewport=viewport, **context_options)
            visit = Visit(context.new_page())
            address = path if str(path).startswith("http:") else Path(path).resolve().as_uri()
            _watch(context, visit, (*_LOCAL, address))
            visit.page.goto(address)
            yield visit
        finally:
            browser.close()


@contextmanager
def serving(folder):
    """Yield the address of a folder, for pages that fetch their own files."""
    handler = partial(SimpleHTTPRequestHandler, directory=folder)
    with ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}/"
        finally:
            server.shutdown()


def _watch(context, visit, allowed):
    def stop(route):
        visit.outside_requests.append(route.request.url)
        route.abort()

    def note(message):
        if message.type == "error":
            visit.errors.append(message.text)

    context.route(lambda url: not url.startswith(allowed), stop)
    visit.page.on("console", note)
    visit.page.on("pageerror", lambda error: visit.errors.append(str(error)))
