import re

from browser.kit import (
    ALL_IN,
    FOLD,
    READY,
    button,
    in_both_browsers,
    open_table,
    passively,
    play_out,
    scores,
    sit_down,
    until_sowing,
)
from playwright.sync_api import expect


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


@in_both_browsers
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
    for shown in page.locator("#showdown li", has_text=re.compile("shows? ")).all():
        expect(shown.locator(".card")).to_have_count(5)
    expect(page.locator("#showdown li")).to_have_count(4)
    expect(page.locator("#showdown li").last).to_contain_text("You, caller #1 and caller #2")
    expect(page.locator("#status")).to_contain_text("the pot of")
    assert sum(scores(page)) == 0 < max(scores(page))
    page.keyboard.press("Enter")
    expect(page.locator("#log .deal")).to_have_count(2)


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


def test_a_reload_comes_back_to_the_table_with_its_coach_and_rules(visit, table_address):
    page = visit(table_address, size=(1280, 560))
    sit_down(page, "Israeli Poker", "random")
    page.keyboard.press("?")
    expect(page.locator("#coach-moves b")).to_have_text(["20%"] * 5)
    page.keyboard.press("3")
    expect(page.locator("#coach-moves b")).to_have_text(["25%"] * 4)
    page.keyboard.press("2")
    expect(page.locator("#coach-moves b")).to_have_text(["33%"] * 3)
    board, log = page.inner_html("#board"), page.inner_text("#log")
    page.reload()
    expect(page.locator("#coach-moves b")).to_have_text(["33%"] * 3)
    assert (page.inner_html("#board"), page.inner_text("#log")) == (board, log)
    hidden_below = "log => log.scrollHeight - log.scrollTop - log.clientHeight"
    assert page.locator("#log").evaluate(hidden_below) < 1
    page.click("#show-rules")
    expect(page.locator("#rules")).to_contain_text("Deuces are wild")


def test_the_coach_shows_what_the_rival_may_hold(visit, table_address):
    table = open_table(table_address, "cow_poke_late", [None, "greedy"], lambda state: None)
    page = visit(table_address, table)
    page.wait_for_selector(READY)
    expect(page.locator("#ranges-panel")).to_be_hidden()
    page.keyboard.press("?")
    expect(page.locator("#ranges-note")).to_contain_text("Chance that you are ahead now")
    expect(page.locator("#ranges h3")).to_have_text("greedy")
    before = page.text_content("#ranges-panel")
    page.click(READY)
    expect(page.locator("#ranges-panel[aria-busy=false]")).not_to_have_text(before)
    page.keyboard.press("?")
    expect(page.locator("#ranges-panel")).to_be_hidden()


def test_agents_play_a_match_while_we_watch_and_a_pause_outlasts_a_reload(visit, table_address):
    page = visit(table_address)
    sit_down(page, "Cow Poke", "random", role="watch", hands=100)
    expect(page.locator("#log .deal").nth(1)).to_be_attached()
    page.keyboard.press(" ")
    expect(page.locator(READY).first).to_contain_text("Resume")
    page.reload()
    expect(page.locator(READY).first).to_contain_text("Resume")
    moves = page.inner_text("#log")
    page.keyboard.press("n")
    expect(page.locator("#log")).not_to_have_text(moves, use_inner_text=True)


def test_a_watcher_sees_the_odds_of_the_mover_and_every_press_counts(visit, table_address):
    table = open_table(table_address, "israeli_poker", ["random", "greedy"], coach="search")
    page = visit(table_address)
    page.evaluate("id => { sessionStorage.paused = id; location.hash = id }", table)
    page.wait_for_selector(READY)
    page.keyboard.press("?")
    expect(page.locator("#coach-note")).to_have_text("random would play:")
    expect(page.locator("#coach-moves b")).to_have_text(["20%"] * 5)
    for _ in range(5):
        page.keyboard.press("n")
    expect(page.locator("#log .move")).to_have_count(5)
    expect(page.locator("#coach-note")).to_have_text("greedy would play:")


def test_a_match_names_its_winner_and_the_next_starts_from_nothing(visit, table_address):
    def all_in(state):
        return ALL_IN if ALL_IN in [c["action"] for c in state["choices"]] else passively(state)

    options = {"hands": 10, "limit": "no_limit", "stack": 9}
    table = open_table(table_address, "cow_poke", [None, "caller"], all_in, **options)
    page = visit(table_address, table)
    expect(page.locator("#status")).to_have_text(
        re.compile(r"wins? the match, 9 chips up: .* no chips left")
    )
    expect(page.locator("#last-hand")).to_contain_text("the pot of 18")
    assert sorted(scores(page)) == [-9, 9]
    button(page, "New match").click()
    expect(page.locator("#scores dd")).to_have_text(["0", "0"])


@in_both_browsers
def test_a_double_click_is_one_move(visit, table_address):
    table = open_table(table_address, "cow_poke", [None, "maniac"], lambda state: None)
    page = visit(table_address, table)
    box = button(page, "Fold").bounding_box()
    page.evaluate("""() => addEventListener("click", function second(first) {
        removeEventListener("click", second);
        const { clientX, clientY } = first;
        new MutationObserver((_, observer) => {
            const next = document.querySelector("#buttons .primary");
            if (!next) return;
            observer.disconnect();
            next.dispatchEvent(new MouseEvent("click", { clientX, clientY, detail: 2 }));
            window.busyAfterSecondClick = document.querySelector("#stage").ariaBusy;
        }).observe(document.querySelector("#buttons"), { childList: true });
    })""")  # the second click comes just as the next button does, however slow this machine is
    page.mouse.click(box["x"] + 10, box["y"] + 10)
    assert page.wait_for_function("() => window.busyAfterSecondClick").json_value() == "false"
    expect(page.locator("#status")).to_have_text("maniac wins the pot of 2 (you folded)")
    expect(page.locator("#showdown")).to_contain_text("takes back 2 chips that nobody called")


def test_after_a_fold_at_six_seats_the_rest_can_be_skipped(visit, table_address):
    table = open_table(
        table_address, "cow_poke", [None] + ["maniac"] * 5, lambda state: None, num_players=6
    )
    page = visit(table_address, table, hurried=False)
    page.select_option("#speed", "3")
    button(page, "Fold").click()
    expect(button(page, "Skip ahead")).to_be_visible()
    page.keyboard.press("s")
    expect(page.locator("#showdown li")).to_have_count(6)
    page.reload()
    expect(page.locator("#speed")).to_have_value("3")


def test_the_rules_are_those_in_force_and_the_clock_is_explained(visit, table_address):
    options = {"max_quiet_sows": 0, "sow_from": "bottom", "limit": "pot", "ante": 7}
    table = open_table(table_address, "cow_poke", [None, "caller"], until_sowing, **options)
    page = visit(table_address, table)
    expect(page.locator("#status")).to_contain_text("on the clock")
    page.locator("#buttons button").first.hover()
    expect(page.locator("#detail")).to_have_text(
        re.compile("captures|on a shortest way to a capture")
    )
    page.click("#show-rules")
    for rule in ("antes 7", "size of the pot", "bottom card first", "Whenever sowing", "a marker"):
        expect(page.locator("#rules")).to_contain_text(rule)
    assert "has room for" not in page.inner_text("#rules")


def test_an_agent_trained_under_other_options_is_warned_of(visit, table_address):
    table = open_table(table_address, "cow_poke", [None, "pretrained-v0"], max_quiet_sows=3)
    page = visit(table_address, table)
    expect(page.locator("#notices")).to_contain_text("“Sowings on the clock” at 20 (here 3)")
    table = open_table(
        table_address, "cow_poke", [None] + ["pretrained"] * 2, num_players=3, ante=2
    )
    page.evaluate("id => location.hash = id", table)
    expect(page.locator("#notices")).to_contain_text(re.compile(r"nearest of its \d+ tables"))
    button(page, "Dismiss").click()
    expect(page.locator("#notices")).to_be_hidden()


@in_both_browsers
def test_a_finished_hand_is_reviewed_after_the_next_deal(visit, table_address):
    table = open_table(
        table_address, "cow_poke", [None, "maniac"], lambda state: FOLD, coach="caller"
    )
    page = visit(table_address, table)
    button(page, "Next hand").click()
    expect(page.locator("#log .deal")).to_have_count(2)
    button(page, "Review").click()
    expect(page.locator("#whose-view")).to_have_text("As you saw it, in seat 0")
    expect(page.locator("#coach-note")).to_contain_text("would give its cards away")
    page.keyboard.press("ArrowRight")
    expect(page.locator("#coach-note")).to_have_text("In your place, caller would play:")
    expect(page.locator("#coach-moves .played")).to_contain_text("Fold")
    page.keyboard.press("?")
    expect(page.locator("#coach-moves .played output")).to_have_text(re.compile(r"-1\.0+ exact"))
    page.click("#play-on")
    page.click("#branch-play")
    button(page, "Fold").click()
    expect(button(page, "Review")).to_be_visible()
    page.set_viewport_size({"width": 320, "height": 568})
    expect(button(page, "New table")).to_be_in_viewport(ratio=0.99)
    button(page, "To the replay").click()
    expect(page.locator("#detail")).to_have_text("Before move 2 of 2")
    button(page, "To the table").click()
    expect(page.locator("#log .deal")).to_have_count(2)
    expect(button(page, "Check")).to_be_visible()
