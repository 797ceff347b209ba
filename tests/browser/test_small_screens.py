import pytest
from browser.kit import (
    LANDSCAPE,
    NARROW,
    PHONE,
    READY,
    button,
    expect_place,
    in_both_browsers,
    open_table,
    passively,
    sit_down,
    until_sowing,
)
from playwright.sync_api import expect

SIX_SEATS = [None] + ["caller"] * 5
on_both_sides = pytest.mark.parametrize("size", [PHONE, LANDSCAPE], ids=["portrait", "landscape"])
MISFITS = """buttons => buttons.filter((button) => {
    const box = button.getBoundingClientRect();
    const isOnScreen = box.left >= 0 && box.right <= innerWidth && box.bottom <= innerHeight;
    const isCut = button.scrollWidth > box.width || button.scrollHeight > box.height;
    return !isOnScreen || isCut || Math.min(box.width, box.height) < 44;
}).map((button) => button.textContent)"""


def expect_to_fit(page, buttons, panel):
    expect(page.locator(panel).first).to_be_in_viewport(ratio=0.99)
    expect(page.locator("#board svg")).to_be_in_viewport(ratio=0.99)
    assert page.locator(buttons).count()
    assert page.locator(buttons).evaluate_all(MISFITS) == []
    assert page.evaluate("document.documentElement.scrollWidth == innerWidth")


@in_both_browsers
@on_both_sides
def test_buttons_coach_and_showdown_are_on_the_screen(visit, table_address, size):
    options = {"num_players": 6, "limit": "no_limit", "stack": 1_000_000}
    stops = lambda state: None, until_sowing, passively
    tables = [open_table(table_address, "cow_poke", SIX_SEATS, stop, **options) for stop in stops]
    page = visit(table_address, tables[0], size)
    page.wait_for_selector(READY)
    expect(page.locator("#coach-on")).to_be_in_viewport(ratio=0.99)
    page.keyboard.press("?")
    expect_to_fit(page, "#buttons button", "#coach-moves li")
    page.evaluate("id => location.hash = id", tables[1])
    expect(page.locator("#buttons .spot").first).to_be_visible()
    expect_to_fit(page, "#buttons button", "#coach-moves li")
    page.evaluate("id => location.hash = id", tables[2])
    expect_to_fit(page, "#buttons button", "#showdown li")


@on_both_sides
def test_a_replay_fits(visit, replay_address, size):
    page = visit(replay_address, size=size)
    expect_place(page, 3, 1)
    expect_to_fit(page, "#transport button", "#coach-moves li")
    button(page, "All hands").click()
    expect(page.locator("#hands-rows li").first).to_be_in_viewport()


def test_six_seats_fill_the_narrowest_phone(visit, table_address):
    options = {"num_players": 6, "limit": "no_limit"}
    for stop in lambda state: None, until_sowing:
        table = open_table(table_address, "cow_poke", SIX_SEATS, stop, **options)
        page = visit(table_address, table, NARROW)
        page.wait_for_selector(READY)
        drawn_width = page.locator("#board svg").evaluate("svg => 540 * svg.getScreenCTM().a")
        assert drawn_width > 0.85 * NARROW[0]
        expect(page.locator("#buttons button").last).to_be_in_viewport(ratio=0.99)


def test_a_first_tap_only_previews(visit, table_address):
    table = open_table(table_address, "cow_poke", SIX_SEATS, until_sowing, num_players=6)
    page = visit(table_address, table, PHONE, touch=True)
    page.wait_for_selector(READY)
    pile = page.locator("[data-action]").first
    number = pile.get_attribute("data-action")
    pile.tap()
    expect(page.locator("#detail")).to_contain_text("Tap again")
    assert "You sow" not in page.inner_text("#log")
    pile.tap()
    expect(page.locator("#log")).to_contain_text(f"You sow pile {number}")


def test_a_first_tap_only_previews_a_bet(visit, table_address):
    table = open_table(table_address, "cow_poke", [None, "caller"], limit="no_limit")
    page = visit(table_address, table, PHONE, touch=True)
    for label in "Check", "all-in":
        button(page, label).tap()
        expect(page.locator("#detail")).to_contain_text(f"{label}. Tap again to play")
        expect(page.locator("#buttons .armed")).to_contain_text(label)
    assert "You" not in page.inner_text("#log")
    button(page, "all-in").tap()
    expect(page.locator("#log")).to_contain_text("You bet 199, all-in")


def test_the_board_comes_into_sight_after_a_deal_and_after_a_jump(visit, table_address):
    table = open_table(table_address, "cow_poke", [None, "caller"], passively)
    page = visit(table_address, table, PHONE, touch=True)

    def scroll_away():
        page.locator("#log li").last.scroll_into_view_if_needed()
        expect(page.locator("#board svg")).not_to_be_in_viewport(ratio=0.9)

    scroll_away()
    button(page, "Review").tap()
    expect_place(page, 1, 1)
    expect(page.locator("#board svg")).to_be_in_viewport(ratio=0.99)
    page.keyboard.press("End")
    page.locator("#log [data-move='3']").tap()
    expect_place(page, 1, 3)
    expect(page.locator("#board svg")).to_be_in_viewport(ratio=0.99)
    button(page, "To the table").tap()
    page.wait_for_selector(READY)
    scroll_away()
    button(page, "New table").tap()
    sit_down(page, "Cow Poke")
    expect(page.locator("#board svg")).to_be_in_viewport(ratio=0.99)
