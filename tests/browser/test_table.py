import json
import re

from playwright.sync_api import expect

from pokerzoo.training.arena import evaluate

READY = "#stage[aria-busy=false] #buttons button"


def sit_down(page, game, agent="greedy", role="play", **options):
    page.locator("#games label", has_text=game).click()
    page.wait_for_selector(
        f"#house-rules [name={'ante' if game == 'Cow Poke' else 'scoring'}]", state="attached"
    )
    page.select_option("#role", role)
    for name, value in options.items():
        page.select_option(f"[name={name}]", str(value))
    for select in page.locator("#lineup select").all():
        select.select_option(agent)
    page.click("#deal")
    page.wait_for_selector(READY)


def play_out(page, move):
    while page.wait_for_selector(READY) and not page.locator("#status.verdict").count():
        move()


def scores(page):
    return [int(text) for text in page.locator("#scores dd").all_inner_texts()]


def test_a_whole_hand_of_israeli_poker_by_mouse(visit, table_address):
    page = visit(table_address)
    sit_down(page, "Israeli Poker")
    play_out(page, page.locator("[data-action]").first.click)
    expect(page.locator("#log li", has_text="You place")).to_have_count(20)
    expect(page.locator("#showdown li")).to_have_count(5)
    points = re.search(r"for (\d+) point", page.inner_text("#status"))
    assert sorted(scores(page)) == [-int(points[1]), int(points[1])]
    page.get_by_role("button", name="Next hand").click()
    expect(page.locator("#log li", has_text="You deal")).to_have_count(1)


def test_a_whole_hand_of_cow_poke_by_keyboard(visit, table_address):
    page = visit(table_address)
    sit_down(page, "Cow Poke", "caller", num_players=3, limit="no_limit")

    def move():
        if page.locator("[data-action]").count():
            page.keyboard.press("ArrowLeft")
            expect(page.locator("[data-preview].shown")).to_have_count(1)
            page.keyboard.press("Enter")
        else:
            page.keyboard.press("r")

    play_out(page, move)
    expect(page.locator("#showdown li")).to_have_count(3)
    expect(page.locator("#status")).to_contain_text("the pot of")
    assert sum(scores(page)) == 0 < max(scores(page))


def test_pointing_previews_a_sowing_and_clicking_animates_it(visit, table_address):
    page = visit(table_address, animated=True)
    sit_down(page, "Cow Poke", "caller")
    page.keyboard.press("c")
    page.hover("[data-action='8']")
    expect(page.locator("#detail")).to_have_text(
        "Sow pile 8: 3 cards, ending on pile 1; no capture"
    )
    expect(page.locator("[data-preview='8'] use:visible")).to_have_count(3)
    expect(page.locator("[data-preview='7'] use:visible")).to_have_count(0)
    dropped = page.locator("[data-preview='8'] use").evaluate_all(
        "all => all.map(c => c.href.baseVal)"
    )
    page.evaluate("""() => {
        const animate = Element.prototype.animate;
        window.flown = [];
        Element.prototype.animate = function (...how) {
            if (this === this.ownerSVGElement.lastChild) flown.push(this.href.baseVal);
            return animate.apply(this, how);
        };
    }""")
    page.click("[data-action='8']")
    expect(page.locator("#log")).to_contain_text("You sow pile 8")
    assert page.evaluate("flown")[:3] == dropped


def test_on_a_phone_six_seats_fit_and_a_first_tap_only_previews(visit, table_address):
    page = visit(table_address, phone=True)
    sit_down(page, "Cow Poke", "caller", num_players=6, limit="no_limit")
    for button in page.locator("#buttons button").all():
        expect(button).to_be_in_viewport(ratio=1)
    page.get_by_role("button", name="Check").tap()
    page.tap("[data-action='2']")
    expect(page.locator("#detail")).to_contain_text("Tap again")
    assert "You sow" not in page.inner_text("#log")
    assert page.evaluate("document.documentElement.scrollWidth") == 375
    page.tap("[data-action='2']")
    expect(page.locator("#log")).to_contain_text("You sow pile 2")


def test_a_reload_comes_back_to_the_table_with_its_coach_and_rules(visit, table_address):
    page = visit(table_address)
    sit_down(page, "Israeli Poker", "random")
    page.keyboard.press("?")
    expect(page.locator("#coach-moves b")).to_have_text(["20%"] * 5)
    page.keyboard.press("3")
    expect(page.locator("#coach-moves b")).to_have_text(["25%"] * 4)
    board, log = page.inner_html("#board"), page.inner_text("#log")
    page.reload()
    expect(page.locator("#coach-moves b")).to_have_text(["25%"] * 4)
    assert (page.inner_html("#board"), page.inner_text("#log")) == (board, log)
    page.click("#show-rules")
    expect(page.locator("#rules")).to_contain_text("Deuces are wild")


def test_agents_play_a_match_while_we_watch(visit, table_address):
    page = visit(table_address)
    sit_down(page, "Cow Poke", "random", role="watch", hands=10)
    expect(page.locator("#heading")).to_have_text(re.compile(r"hand [2-9] of 10"))
    page.keyboard.press(" ")
    expect(page.locator(READY).first).to_contain_text("Resume")
    moves = page.inner_text("#log")
    page.keyboard.press("n")
    expect(page.locator("#log")).not_to_have_text(moves, use_inner_text=True)


def test_mistakes_are_explained_in_the_form(visit, table_address):
    page = visit(table_address)
    page.goto(f"{table_address}#gone")
    page.reload()
    expect(page.locator("#setup-error")).to_contain_text("that table has closed")
    page.click("summary")
    page.fill("[name=stack]", "0")
    page.click("#deal")
    expect(page.locator("#setup-error")).to_contain_text("stack must be a whole number from 1")


def test_a_replay_steps_through_hands_and_keeps_names_as_text(visit, serve, tmp_path):
    path = tmp_path / "hands.jsonl"
    evaluate("israeli_poker", ["random", "random"], deals=2, record=path)
    records = [json.loads(line) for line in path.read_text().splitlines()]
    path.write_text("\n".join(json.dumps(r | {"agents": ["<i>a</i>", "b"]}) for r in records))
    page = visit(serve("replay", path, "--web"))
    expect(page.locator("#detail")).to_have_text("Move 0 of 40")
    page.keyboard.press("ArrowRight")
    expect(page.locator("#log li").last).to_contain_text("<i>a</i> places")
    expect(page.locator("#board")).to_contain_text("<i>a</i>")
    page.fill("#step", "40")
    expect(page.locator("#showdown li")).to_have_count(5)
    page.click("#forward")
    expect(page.locator("#hand")).to_have_value("2")
    page.reload()
    expect(page.locator("#hand")).to_have_value("2")
