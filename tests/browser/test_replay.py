import json

from browser.kit import READY, button, expect_place, in_both_browsers
from playwright.sync_api import expect

from pokerzoo.envs import game_spec

COW_POKE = 121  # the first such hand


@in_both_browsers
def test_every_press_counts_across_the_ends_of_hands(visit, replay_address):
    page = visit(replay_address)
    expect_place(page, 3, 0)
    page.keyboard.press("ArrowLeft")
    expect_place(page, 2, 40)
    expect(page.locator("#showdown li")).to_have_count(5)
    page.evaluate("""() => {
        for (let press = 0; press < 45; press++) {
            const right = new KeyboardEvent("keydown", { key: "ArrowRight", bubbles: true });
            document.body.dispatchEvent(right);
        }
    }""")
    expect_place(page, 4, 3)
    expect(page.locator("#log .move")).to_have_count(3)
    page.keyboard.press("Enter")
    expect_place(page, 5, 0)
    page.evaluate("location.hash = '9/7'")
    expect_place(page, 9, 7)
    page.reload()
    expect_place(page, 9, 7)


@in_both_browsers
def test_the_keys_live_on_after_typing_and_clicking(visit, replay_address):
    page = visit(replay_address, hurried=False)
    expect_place(page, 3, 0)
    page.locator("#hand").select_text()
    page.keyboard.type("17")
    page.keyboard.press("Enter")
    page.keyboard.press("ArrowRight")
    expect_place(page, 17, 1)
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
    expect_place(page, 3, 0)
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
    expect_place(page, worst + 1, 0)
    for record in records[1][worst : worst + 3]:
        seat = record["agents"].index("greedy")
        expect(page.locator("#whose-view")).to_have_text(f"As greedy saw it, in seat {seat}")
        page.keyboard.press("n")


def test_the_view_is_switched_on_the_page(visit, replay_address):
    page = visit(replay_address, f"{COW_POKE}/0")
    faces = page.locator("#board [data-place]:not([href*=back])")
    expect(page.locator("#whose-view")).to_have_text("Every card is shown")
    expect(faces).to_have_count(4)
    page.select_option("#view", "seat:0")
    expect(faces).to_have_count(2)
    page.reload()
    expect(page.locator("#whose-view")).to_have_text("As <i>a</i> saw it, in seat 0")
    expect(page.locator("#board")).to_contain_text("<i>a</i>")
    expect(page.locator("#coach-note")).to_contain_text("would give its cards away")
    page.select_option("#view", "all")
    expect(page.locator("#coach-note")).to_contain_text("is not loaded: name it with --agent")


def test_the_movers_odds_are_shown_and_costly_moves_marked(visit, replay_address):
    page = visit(replay_address, "3/40?view=agent:random")
    expect_place(page, 3, 40)
    page.keyboard.press("?")
    expect(page.locator("#costs-note")).to_have_text("What they cost, in points:")
    expect(page.locator("#log .cost")).to_have_count(page.locator("#costs li").count())
    move = int(page.inner_text("#costs button").partition(".")[0])
    page.click("#costs button")
    expect_place(page, 3, move - 1)
    expect(page.locator("#coach-note")).to_have_text("random would play:")
    assert len(set(page.locator("#coach-moves b").all_inner_texts())) == 1
    expect(page.locator("#coach-moves .played output")).to_have_class("loss")


def test_a_position_is_saved_as_a_start_and_played_on(visit, replay_address, records):
    page = visit(replay_address, f"{COW_POKE}/4")
    expect_place(page, COW_POKE, 4)
    page.click("#play-on")
    with page.expect_download() as download:
        button(page, "Save as a start").click()
    start = json.loads(download.value.path().read_text())
    played = records[1][COW_POKE - 1]["hands"][0]
    assert list(game_spec("cow_poke", ante=3, start=start).start.actions) == played["actions"][:4]
    expect(page.locator("#branch-note code")).to_have_text(
        f"pokerzoo play cow_poke --option start={download.value.suggested_filename} --option ante=3"
    )

    page.evaluate("location.hash = '3/38'")
    expect_place(page, 3, 38)
    page.click("#play-on")
    page.click("#branch-play")
    page.click(READY)
    expect(page.locator("#showdown li")).to_have_count(5)
    assert sorted(map(abs, records[1][2]["hands"][0]["rewards"]))[0] == abs(
        int(page.inner_text("#scores dd"))
    )
    button(page, "To the replay").click()
    expect_place(page, 3, 38)
