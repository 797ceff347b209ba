"""Ways to serve a page, to get it to a position, and to read it."""

import contextlib
import re
import subprocess
import sys

import httpx
import pytest
from playwright.sync_api import expect

WIDE, PHONE, NARROW, LANDSCAPE = (1280, 800), (390, 700), (320, 568), (844, 370)
NAMES = ["<i>a</i>", "runs/sweep/ppo_lr3e-4_entropy0.01/seed_0"]
READY = "#stage[aria-busy=false] #buttons button:not(:has-text('Skip'))"
QUICK_PLANNER = "plan:agent=greedy,samples=40"
FOLD, CALL, ALL_IN = 10, 11, 15

in_both_browsers = pytest.mark.parametrize("visit", ["chromium", "firefox"], indirect=True)


@contextlib.contextmanager
def serving(*arguments):
    command = [sys.executable, "-c", "from pokerzoo.cli import main; main()", *map(str, arguments)]
    command += ["--port", "0", "--no-browser", "--planner", QUICK_PLANNER]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
        try:
            yield re.search(r"http://\S+", server.stdout.readline())[0]
        finally:
            server.terminate()


def open_table(address, game, lineup, play=None, coach="greedy", **options):
    """Its id. `play` gives the person's move in a state, and may stop the hand there with None."""
    wish = {"game": game, "lineup": lineup, "coach": coach, "options": options}
    with httpx.Client(base_url=f"{address}api", timeout=120, trust_env=False) as server:
        table = server.post("tables", json=wish).raise_for_status().json()["id"]
        state = server.get(f"tables/{table}").json()
        while play and not state["is_over"]:
            action = play(state) if state["choices"] else None
            if state["choices"] and action is None:
                break
            move = {"turn": state["turn"], "action": action, "skip": True}
            state = server.post(f"tables/{table}/moves", json=move).raise_for_status().json()
    return table


def passively(state):
    actions = [choice["action"] for choice in state["choices"]]
    return CALL if CALL in actions else actions[0]


def until_sowing(state):
    return CALL if passively(state) == CALL else None


def fill_form(page, game, agent="greedy", role="play", **options):
    page.locator("#games").get_by_text(game, exact=True).click()
    page.wait_for_selector(f"#lineup select[id^='{game.lower().replace(' ', '_')} ']")
    page.select_option("#role", role)
    for name, value in options.items():
        page.select_option(f"[name={name}]", str(value))
    for select in page.locator("#lineup select").all():
        select.select_option(agent)


def sit_down(page, *arguments, **options):
    fill_form(page, *arguments, **options)
    page.click("#deal")
    page.wait_for_selector(READY)


def play_out(page, move):
    while page.wait_for_selector(READY) and not page.locator("#status.verdict").count():
        move()


def scores(page):
    return [int(text) for text in page.locator("#scores dd").all_inner_texts()]


def button(page, name):
    return page.get_by_role("button", name=name)


def expect_place(page, hand, move):
    expect(page.locator("#hand")).to_have_value(str(hand))
    expect(page.locator("#detail")).to_contain_text(f"Before move {move} of")
