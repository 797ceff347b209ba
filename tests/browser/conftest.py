"""The real commands, served on a free port and opened in a headless browser."""

import functools
import json
import os
import shutil

import pytest
from browser.kit import NAMES, WIDE, serving
from playwright.sync_api import expect, sync_playwright

from pokerzoo.training.arena import evaluate

PATIENCE_MS = 120_000  # the first table may have to compile the game
CHROMIUM_FLAGS = [
    *("--disable-gpu", "--disable-quic", "--disable-sync"),
    *("--disable-background-networking", "--disable-component-update"),
]
# Beside Playwright's own, which turn off updates, telemetry and safe browsing.
FIREFOX_PREFERENCES = {
    "app.normandy.enabled": False,
    "browser.region.network.url": "",
    "dom.push.connection.enabled": False,
    "extensions.systemAddon.update.enabled": False,
    "network.captive-portal-service.enabled": False,
    "toolkit.telemetry.enabled": False,
    "ui.prefersReducedMotion": 1,
}
# The page pauses between agents' moves for people's sake.
SHORT_PAUSES = "const wait = setTimeout; window.setTimeout = (run, ms) => wait(run, ms / 50);"


@pytest.fixture(scope="session")
def table_address():
    with serving("serve", "--seed", 5, "--agent", "pretrained-v0") as address:
        yield address


@pytest.fixture(scope="session")
def records(tmp_path_factory):
    """120 hands of Israeli Poker between greedy and random, and then 6 of strangers' Cow Poke.

    The strangers' probabilities are recorded, except in the last hand.
    """
    path = tmp_path_factory.mktemp("records") / "hands.jsonl"
    evaluate("israeli_poker", ["greedy", "random"], deals=60, record=path)
    records = [json.loads(line) for line in path.read_text().splitlines()]
    evaluate(
        "cow_poke",
        ["maniac", "caller"],
        deals=3,
        options={"ante": 3},
        record=path,
        record_probabilities=True,
    )
    strangers = {"agents": NAMES, "ids": NAMES}
    records += [json.loads(line) | strangers for line in path.read_text().splitlines()]
    del records[-1]["hands"][0]["probabilities"]
    path.write_text("\n".join(map(json.dumps, records)))
    return path, records


@pytest.fixture(scope="session")
def replay_address(records):
    with serving("replay", records[0], "--web", "--hand", 3) as address:
        yield address


def installed(variable, *programs):
    return os.environ.get(variable) or next(filter(None, map(shutil.which, programs)), programs[0])


@pytest.fixture(scope="session")
def launched():
    expect.set_options(timeout=PATIENCE_MS / 4)
    with sync_playwright() as playwright:

        @functools.cache
        def launch(name):
            if name == "chromium":
                path = installed("CHROMIUM", "chromium", "chromium-browser")
                return playwright.chromium.launch(executable_path=path, args=CHROMIUM_FLAGS)
            return playwright.firefox.launch(
                channel="moz-firefox",  # WebDriver BiDi, which a stock Firefox speaks
                executable_path=installed("FIREFOX", "firefox-esr", "firefox"),
                firefox_user_prefs=FIREFOX_PREFERENCES,
            )

        yield launch


@pytest.fixture
def visit(launched, request):
    """Opens a page. A script error, or a request to anywhere else, fails the test."""
    browser = launched(getattr(request, "param", "chromium"))
    contexts, faults = [], []

    def visit(address, place="", size=WIDE, touch=False, animated=False, hurried=True):
        context = browser.new_context(
            viewport=dict(zip(["width", "height"], size, strict=True)),
            has_touch=touch,
            reduced_motion="no-preference" if animated else "reduce",
        )
        contexts.append(context)
        context.set_default_timeout(PATIENCE_MS)
        page = context.new_page()
        if hurried:
            page.add_init_script(SHORT_PAUSES)
        page.on("pageerror", lambda error: faults.append(error))
        page.on("console", lambda note: "Security Policy" in note.text and faults.append(note.text))
        own = address, f"blob:{address}"
        page.on("request", lambda sent: sent.url.startswith(own) or faults.append(sent.url))
        page.goto(f"{address}#{place}" if place else address)
        return page

    yield visit
    for context in contexts:
        context.close()
    assert faults == []
