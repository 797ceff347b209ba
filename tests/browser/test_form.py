import pytest
from browser.kit import READY, button, fill_form, in_both_browsers, open_table, play_out, sit_down
from playwright.sync_api import expect

from pokerzoo.envs import game_spec
from pokerzoo.web.open_tables import MAX_OPEN_TABLES


@in_both_browsers
def test_back_and_then_cancel_returns_to_a_table_that_goes_on(visit, table_address):
    page = visit(table_address)
    sit_down(page, "Israeli Poker")
    page.evaluate("history.back()")
    button(page, "Cancel").click()
    for count, column in enumerate("012", start=1):
        page.wait_for_selector(READY)
        page.keyboard.press(column)
        expect(page.locator("#log li", has_text="You place")).to_have_count(count)


def test_a_table_that_has_closed_cannot_be_returned_to(visit, table_address):
    page = visit(table_address, open_table(table_address, "israeli_poker", [None, "random"]))
    page.wait_for_selector(READY)
    for _ in range(MAX_OPEN_TABLES):  # to the page, the same as a restart of the server
        open_table(table_address, "israeli_poker", [None, "random"])
    page.keyboard.press("0")
    expect(page.locator("#setup-error")).to_contain_text("that table has closed")
    expect(button(page, "Cancel")).to_be_hidden()
    page.keyboard.press("Escape")
    expect(page.locator("main")).to_be_hidden()
    button(page, "New table").click()
    sit_down(page, "Israeli Poker")


def test_mistakes_are_explained_by_their_labels_even_when_folded_away(visit, table_address):
    page = visit(table_address)
    fill_form(page, "Cow Poke")
    for typed, complaint in [("", "a whole number"), ("-1", "a whole number from 0")]:
        page.locator("details").evaluate("details => details.open = true")
        page.fill("[name=max_quiet_sows]", typed)
        page.click("summary")
        page.click("#deal")
        expect(page.locator("#setup-error")).to_contain_text(
            f"“Sowings on the clock” must be {complaint}"
        )
        expect(page.locator("[name=max_quiet_sows]")).to_be_focused()


def test_a_reload_keeps_the_form_whose_rules_follow_it(visit, table_address):
    page = visit(table_address)
    fill_form(page, "Israeli Poker", "search", role="watch", hands=10)
    page.click("summary")
    page.fill("[name=wild_ranks]", "J")
    page.reload()
    expect(page.locator("[name=wild_ranks]")).to_have_value("J")
    expect(page.locator("[name=hands]")).to_have_value("10")
    expect(page.locator("#lineup label")).to_contain_text(["Seat 0", "Seat 1"])
    expect(page.locator("#lineup select").last).to_have_value("search")
    page.click("#setup-rules")
    expect(page.locator("#rules")).to_contain_text("Wild ranks: J")


def test_a_named_endgame_is_played_under_its_own_options(visit, table_address):
    name = "cow_endgame_small"
    page = visit(table_address)
    fill_form(page, "Cow Poke")
    page.get_by_label("Start from").select_option(name)
    expect(page.locator("[name=limit]")).to_be_disabled()
    expect(page.locator("summary")).to_have_text("House rules (none)")
    page.click("#deal")
    moves = len(game_spec(name).start.actions)
    expect(page.locator("#log")).to_contain_text(f"Play is taken up after {moves} moves")
    expect(page.locator("#heading")).to_have_text("Cow endgame small")
    expect(page.locator("#house-panel")).to_be_hidden()


def test_house_rules_are_shown_on_the_form_and_at_the_table_and_can_be_reset(visit, table_address):
    page = visit(table_address)
    fill_form(page, "Cow Poke")
    page.click("summary")
    page.fill("[name=ante]", "3")
    page.reload()
    expect(page.locator("summary")).to_have_text("House rules (Ante: 3)")
    button(page, "Reset the house rules").click()
    expect(page.locator("summary")).to_have_text("House rules (none)")
    page.click("summary")
    page.fill("[name=ante]", "3")
    sit_down(page, "Cow Poke")
    expect(page.locator("#house-list li")).to_have_text(["Ante: 3"])


def test_reset_keeps_the_named_game_its_seats_and_its_limit(visit, table_address):
    options = {"num_players": 3, "limit": "pot", "hands": 7, "ante": 3}
    lineup = [None, "caller", "maniac"]
    page = visit(table_address, open_table(table_address, "cow_poke_race", lineup, **options))
    expect(page.locator("#heading")).to_have_text("Cow Poke race, hand 1 of 7")
    expect(page.locator("#house-list li")).to_have_text(["Ante: 3"])
    page.click("#show-rules")
    expect(page.locator("#rules h2")).to_have_text("Cow Poke race")
    expect(page.locator("#rules")).to_contain_text("The race.")
    page.keyboard.press("Escape")
    page.click("#house-reset")
    expect(page.locator("summary")).to_have_text("House rules (none)")
    expect(page.locator("[name=limit]")).to_have_value("pot")
    expect(page.get_by_label("Coach").last).to_have_value("greedy")
    page.click("#deal")
    expect(page.locator("#house-panel")).to_be_hidden()
    expect(page.locator("#heading")).to_have_text("Cow Poke race, hand 1 of 7")
    expect(page.locator("#scores dt")).to_have_text(["You", "caller", "maniac"])


@pytest.mark.parametrize("title", ["Cow Poke late", "Cow Poke middle", "Cow Poke blitz"])
def test_a_game_on_boards_is_a_game_of_its_own(visit, table_address, title):
    page = visit(table_address)
    fill_form(page, title, "caller")
    expect(page.locator("summary")).to_have_text("House rules (none)")
    page.click("#deal")
    expect(page.locator("#heading")).to_have_text(title)
    play_out(page, lambda: page.locator("#buttons button").first.click(delay=600))
    expect(page.locator("#house-panel")).to_be_hidden()
    button(page, "Next hand").click(delay=600)
    expect(page.locator("#log li", has_text="Play is taken up")).to_have_count(2)


def test_resolve_is_a_rival_at_a_table_of_two(visit, table_address):
    page = visit(table_address)
    fill_form(page, "Cow Poke race", "resolve", num_players=3)
    page.click("#deal")
    expect(page.locator("#setup-error")).to_have_text("resolve plays only at a table of two")
    sit_down(page, "Cow Poke late", "resolve")
    page.keyboard.press("?")
    expect(page.locator("#coach-note")).to_have_text("resolve would play:")
    expect(page.locator("#ranges h3")).to_have_text("resolve")
    play_out(page, lambda: page.locator("#buttons button").first.click(delay=600))
    expect(page.locator("#log [data-move]", has_text="resolve").first).to_be_visible()


def test_a_start_shows_its_house_rules_but_offers_no_reset(visit, table_address):
    table = open_table(table_address, "cow_endgame_small", [None, "caller"], ante=2)
    page = visit(table_address, table)
    expect(page.locator("#house-list li")).to_have_text(["Ante: 2"])
    expect(page.locator("#house-reset")).to_be_hidden()


def test_an_error_goes_with_its_cause_and_none_means_no_wild_card(visit, table_address):
    page = visit(table_address)
    fill_form(page, "Israeli Poker")
    page.click("summary")
    for mend in button(page, "Reset the").click, lambda: page.fill("[name=wild_ranks]", " None"):
        page.fill("[name=wild_ranks]", "X")
        page.click("#deal")
        expect(page.locator("#setup-error")).to_contain_text("“Wild ranks” must be")
        mend()
        expect(page.locator("#setup-error")).to_be_empty()
    page.click("#setup-rules")
    expect(page.locator("#rules")).to_contain_text("No card is wild")
    page.keyboard.press("Escape")
    page.click("#deal")
    expect(page.locator("#house-list li")).to_have_text(["Wild ranks: none"])
