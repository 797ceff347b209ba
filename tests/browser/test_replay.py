import re
import shlex

import pytest
from browser.kit import READY, button, expect_place, in_both_browsers, scores, serving
from playwright.sync_api import expect

from pokerzoo.envs import game_spec

COW_POKE = 121  # the first such hand


@in_both_browsers
def test_every_press_counts_across_the_ends_of_hands(visit, replay_address):
    page = visit(replay_address)
    expect_place(page, 3, 1)
    page.keyboard.press("ArrowLeft")
    expect(page.locator("#detail")).to_have_text("After move 40 of 40")
    expect(page.locator("#showdown li")).to_have_count(5)
    page.evaluate("""() => {
        for (let press = 0; press < 45; press++) {
            const right = new KeyboardEvent("keydown", { key: "ArrowRight", bubbles: true });
            document.body.dispatchEvent(right);
        }
    }""")
    expect_place(page, 4, 4)
    expect(page.locator("#log .move")).to_have_count(3)
    page.keyboard.press("Enter")
    expect_place(page, 5, 1)
    page.evaluate("location.hash = '9/8'")
    expect_place(page, 9, 8)
    page.reload()
    expect_place(page, 9, 8)


@in_both_browsers
def test_the_keys_live_on_after_typing_and_clicking(visit, replay_address):
    page = visit(replay_address, hurried=False)
    expect_place(page, 3, 1)
    page.locator("#hand").select_text()
    page.keyboard.type("17")
    page.keyboard.press("Enter")
    page.keyboard.press("ArrowRight")
    expect_place(page, 17, 2)
    page.click("#back")
    page.keyboard.press(" ")
    expect(page.locator("#autoplay")).to_have_text("Pause")
    page.locator("#hand").select_text()
    page.keyboard.type("2")
    expect(page.locator("#detail")).not_to_have_text(page.inner_text("#detail"))
    expect(page.locator("#hand")).to_have_value("2")


@in_both_browsers
def test_the_list_leads_to_an_agents_worst_hand_and_follows_it(visit, replay_address, records):
    results = [r["hands"][0]["rewards"][r["agents"].index("greedy")] for r in records[1][:120]]
    worst = results.index(min(results))
    page = visit(replay_address)
    expect_place(page, 3, 1)
    button(page, "All hands").click()
    expect(page.locator("#hands-count")).to_have_text("1 to 50 of 126")
    button(page, "Next page").click()
    expect(page.locator("#hands-rows a > b").first).to_have_text("51")
    page.select_option("[name=agent]", "greedy")
    expect(page.locator("#hands-means")).to_contain_text(f"greedy {sum(results) / 120:+.2f}")
    page.select_option("[name=order]", "worst")
    page.fill("[name=most]", "-1")
    expect(page.locator("#hands-rows li")).to_have_count(sum(result < 0 for result in results))
    page.locator("#hands-rows a").first.click()
    expect_place(page, worst + 1, 1)
    for record in records[1][worst : worst + 3]:
        seat = record["agents"].index("greedy")
        expect(page.locator("#whose-view")).to_have_text(f"As greedy saw it, in seat {seat}")
        page.keyboard.press("n")


def test_the_view_is_switched_on_the_page(visit, replay_address):
    page = visit(replay_address, f"{COW_POKE}/1")
    faces = page.locator("#board [data-place]:not([href*=back])")
    expect(page.locator("#whose-view")).to_have_text("Every card is shown")
    expect(faces).to_have_count(4)
    page.select_option("#view", "seat:0")
    expect(faces).to_have_count(2)
    page.reload()
    expect(page.locator("#whose-view")).to_have_text("As <i>a</i> saw it, in seat 0")
    expect(page.locator("#board")).to_contain_text("<i>a</i>")
    expect(page.locator("#coach-note")).to_contain_text("This is ppo_lr3e-4_entropy0.01's move.")
    expect(page.locator("#coach-moves li")).to_have_count(0)


def test_recorded_probabilities_are_shown_for_an_agent_that_is_not_loaded(visit, replay_address):
    page = visit(replay_address, f"{COW_POKE}/1")
    expect(page.locator("#coach-note")).to_have_text("ppo_lr3e-4_entropy0.01 would play:")
    expect(page.locator("#coach-moves b")).to_have_text(["100%", "0%"])
    page.evaluate("hand => location.hash = hand", COW_POKE + 5)
    expect(page.locator("#coach-note")).to_contain_text("is not loaded: name it with --agent")


def test_the_followed_seats_ranges_change_move_by_move(visit, replay_address, records):
    rival = records[1][2]["agents"].index("greedy")
    page = visit(replay_address, "3/30?view=agent:random")
    expect(page.locator("#ranges-note")).to_contain_text("No rival has a card face down")
    for move in 33, 35:
        page.evaluate("move => location.hash = `3/${move}?view=agent:random`", move)
        expect(page.locator("#ranges h3")).to_contain_text(["greedy, column"] * ((move - 31) // 2))
        expect(page.locator("#ranges-note")).to_have_text(re.compile(r"random is ahead now: \S+%"))
    page.select_option("#view", f"seat:{rival}")
    expect(page.locator("#ranges h3").first).to_contain_text("random, column")
    page.keyboard.press("End")
    expect(page.locator("#ranges-panel")).to_be_hidden()
    page.evaluate("hand => location.hash = hand", COW_POKE)
    expect(page.locator("#ranges")).to_contain_text("Here greedy stands in for <i>a</i>.")


def test_a_cost_is_the_gap_between_the_values_or_says_why_not(visit, replay_address):
    page, explained = visit(replay_address, "1/1"), set()
    page.click("#find-mistakes")
    for hand in 3, COW_POKE, COW_POKE + 1:
        page.evaluate("hand => location.hash = hand", hand)
        expect_place(page, hand, 1)
        expect(page.locator("#mistakes-note")).to_contain_text("What they cost")
        for mistake in page.locator("#mistakes button").all():
            mistake.click()
            text = mistake.inner_text()
            expect(page.locator("#coach-title")).to_have_text(f"Move {text.partition('.')[0]}")
            best, played = (
                float(page.inner_text(f"#coach-moves {row} output").split()[0])
                for row in ("li:has(mark)", ".played")
            )
            why = re.search(r"trails by (\S+), .* win back (\S+)\.", text)
            gap, later = map(float, why.groups()) if why else (best - played, 0)
            assert gap == pytest.approx(best - played)
            assert float(text.split()[-1]) == pytest.approx(later - gap)
            explained.add(bool(why))
            for part in "#log", "#ranges-note", "#coach-moves", "#mistakes":
                expect(page.locator(part)).to_be_in_viewport(ratio=0.99)
    assert explained == {False, True}


def test_a_mistake_has_one_number_everywhere_and_the_best_move_is_labelled(visit, replay_address):
    page = visit(replay_address, "3/41?view=agent:random")
    expect(page.locator("#detail")).to_have_text("After move 40 of 40")
    page.keyboard.press("?")
    expect(page.locator("#mistakes-note")).to_have_text("What they cost, in points:")
    expect(page.locator("#log .cost")).to_have_count(page.locator("#mistakes li").count())
    move = int(page.inner_text("#mistakes button").partition(".")[0])
    best = page.inner_text("#mistakes small").removeprefix("Best: ")
    expect(page.locator(f"#log [data-move='{move}'] .cost")).to_be_attached()
    page.click("#mistakes button")
    expect_place(page, 3, move)
    assert f"#3/{move}?" in page.url
    expect(page.locator("#coach-title")).to_have_text(f"Move {move}")
    expect(page.locator("#coach-note")).to_have_text("random would play:")
    expect(page.locator("#coach-moves span:has(mark)")).to_have_text(f"{best} best")
    expect(page.locator("#coach-moves .played output")).to_have_class("loss")
    expect(page.locator("#coach-moves .played output")).to_have_text(re.compile(r"\.\d\d+ "))


def test_a_position_is_saved_as_a_start_and_played_on(visit, replay_address, records):
    page = visit(replay_address, f"{COW_POKE}/5?view=seat:1")
    expect_place(page, COW_POKE, 5)
    page.click("#play-on")
    with page.expect_download() as download:
        button(page, "Save as a start").click()
    spec = game_spec("cow_poke", start=download.value.path().read_text())
    played = records[1][COW_POKE - 1]["hands"][0]
    assert (spec.options.ante, list(spec.start.actions)) == (3, played["actions"][:4])
    assert download.value.suggested_filename == f"hand_{COW_POKE}_move_5.json"
    expect(page.locator("#branch-note code")).to_contain_text("--seat 1 --option start=hand_")
    expect(page.locator("#branch-note")).to_contain_text("stands in for")

    page.evaluate("location.hash = '3/39?view=seat:1'")
    expect_place(page, 3, 39)
    expect(page.locator("#coach-note")).to_contain_text("would give its cards away")
    page.click("#play-on")
    expect(page.locator("#branch-seat")).to_have_value("1")
    page.click("#branch-play")
    page.click(READY)
    expect(page.locator("#showdown li")).to_have_count(5)
    expect(page.locator("#log [data-move='40']")).to_contain_text("You place")
    assert scores(page) == records[1][2]["hands"][0]["rewards"]
    button(page, "To the replay").click()
    expect_place(page, 3, 39)


def test_the_command_of_a_start_saved_to_watch_has_the_same_agents(
    visit, replay_address, records, tmp_path, monkeypatch
):
    page = visit(replay_address, "3/39")
    expect_place(page, 3, 39)
    page.click("#play-on")
    page.select_option("#branch-seat", "")
    with page.expect_download() as download:
        button(page, "Save as a start").click()
    download.value.save_as(tmp_path / download.value.suggested_filename)
    command = shlex.split(page.inner_text("#branch-note code"))
    page.select_option("#branch-seat", "0")
    expect(page.locator("#branch-note")).to_be_empty()
    monkeypatch.chdir(tmp_path)
    with serving(*command[1:]) as address:
        page = visit(address, hurried=False)
        page.click("#deal")
        expect(page.locator("#scores dt")).to_contain_text(records[1][2]["agents"])
        expect(button(page, "Pause")).to_be_visible()
        page.close()


@pytest.mark.parametrize("route", ["api/start", "hands/3?", "hands/3/0?", "/advice", "/mistakes"])
def test_the_page_goes_on_after_a_failed_request(visit, replay_address, route):
    page = visit(replay_address, "1/1")
    expect_place(page, 1, 1)
    page.goto("about:blank")  # or a late request of the first page could be the one that fails
    page.route(lambda url: route in url, lambda request: request.abort(), times=1)
    page.goto(f"{replay_address}?again#3/1")
    if route == "/mistakes":
        page.click("#find-mistakes")
    page.click("#retry")
    expect(page.locator("#coach-moves li")).to_have_count(5)
    expect(page.locator("#error")).to_be_hidden()
    expect(page.locator("#mistakes-note")).not_to_contain_text("does not answer")
    page.keyboard.press("ArrowRight")
    expect_place(page, 3, 2)


@in_both_browsers
def test_menus_give_the_keys_back_and_a_double_click_selects_nothing(visit, replay_address):
    page = visit(replay_address, "3/4")
    expect_place(page, 3, 4)
    for move, menu in enumerate(["#speed", "#view"], start=5):
        page.dispatch_event(menu, "pointerdown")  # it opens, and closes on its old choice
        page.focus(menu)
        page.keyboard.press("ArrowRight")
        expect_place(page, 3, move)
    page.focus("#speed")
    page.keyboard.press("n")
    expect_place(page, 4, 1)
    expect(page.locator("#speed")).to_have_value("1")
    for words in "#status", "#detail", "#log li":
        page.dblclick(words)
        assert page.evaluate("String(getSelection())") == ""
