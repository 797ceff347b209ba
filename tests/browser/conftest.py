"""The real commands, served on a free port and opened in headless Chromium."""

import contextlib
import os
import re
import shutil
import subprocess
import sys

import pytest
from playwright.sync_api import expect, sync_playwright

PATIENCE_MS = 120_000  # the first table may have to compile the game
QUIET_FLAGS = [
    *("--disable-gpu", "--disable-quic", "--disable-sync"),
    *("--disable-background-networking", "--disable-component-update"),
]
# The page pauses between agents' moves for people's sake.
SHORT_PAUSES = "const wait = setTimeout; window.setTimeout = (run, ms) => wait(run, ms / 50);"


@contextlib.contextmanager
def serving(*arguments):
    command = [sys.executable, "-c", "from pokerzoo.cli import main; main()", *map(str, arguments)]
    command += ["--port", "0", "--no-browser"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
        try:
            yield re.search(r"http://\S+", server.stdout.readline())[0]
        finally:
            server.terminate()


@pytest.fixture(scope="session")
def table_address():
    with serving("serve", "--seed", 5) as address:
        yield address


@pytest.fixture
def serve():
    with contextlib.ExitStack() as servers:
        yield lambda *arguments: servers.enter_context(serving(*arguments))


@pytest.fixture(scope="session")
def browser():
    path = (
        os.environ.get("CHROMIUM") or shutil.which("chromium") or shutil.which("chromium-browser")
    )
    expect.set_options(timeout=PATIENCE_MS / 4)
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path, args=QUIET_FLAGS)


@pytest.fixture
def visit(browser):
    """Opens a page. A script error, or a request to anywhere else, fails the test."""
    contexts, faults = [], []

    def visit(address, phone=False, animated=False):
        context = browser.new_context(
            viewport={"width": 375, "height": 740} if phone else {"width": 1280, "height": 800},
            has_touch=phone,
            reduced_motion="no-preference" if animated else "reduce",
        )
        contexts.append(context)
        context.set_default_timeout(PATIENCE_MS)
        page = context.new_page()
        page.add_init_script(SHORT_PAUSES)
        page.on("pageerror", faults.append)
        page.on("console", lambda note: "Security Policy" in note.text and faults.append(note.text))
        page.on("request", lambda sent: sent.url.startswith(address) or faults.append(sent.url))
        page.goto(address)
        return page

    yield visit
    for context in contexts:
        context.close()
    assert faults == []
