"""The measures of how an agent plays, against a count by the reference game."""

import json
import re
import runpy
from collections import Counter
from pathlib import Path

import pytest
from reference_games.cow_poke import CowPokeHand, sown
from training_help import pokerzoo

from pokerzoo.envs import game_spec
from pokerzoo.envs.cow_poke.analysis.style import CONTESTED_ON_THE_CLOCK, DECLINED, HEADLINES
from pokerzoo.training.arena import evaluate

SCRIPT = runpy.run_path(str(Path(__file__).parents[2] / "scripts/measure_play.py"))


def count_by_reference(record, counts):
    options, (played,) = dict(record["options"]), record["hands"]
    draws = iter(played["draws"])
    stacks = [options.pop("stack")] * options.pop("num_players")
    del options["hands"]
    hand, forced = CowPokeHand(played["deck"].split(), played["dealer"], stacks, **options), False
    for action in played["actions"]:
        if hand.player is None:
            hand.play(next(draws))
            forced = True
        forced &= action < 10
        contested = sum(len(hand.up[seat]) < 4 for seat in hand.live) > 1
        if action < 10 and contested and record["agents"][hand.player] == "random":
            captured = bool(sown(hand.piles, action)[1])
            on_offer = not forced and any(sown(hand.piles, pile)[1] for pile in hand.legal)
            counts.update(captures=captured, forced=captured and forced, offers=on_offer)
            counts.update(declined=on_offer and not captured)
        hand.play(action)
    counts.update(hands=1, showdowns=bool(hand.shown))


@pytest.mark.parametrize("game", ["cow_poke", "cow_poke_race"])
def test_the_shares_are_those_that_the_reference_game_counts(game, tmp_path):
    file, options, counts = tmp_path / "hands.jsonl", {"max_quiet_sows": 6}, Counter()
    agents = ["random", "greedy", "greedy"]
    result = evaluate(game, agents, deals=30, options=options, style=True, record=file).results[0]
    for line in file.read_text().splitlines():
        count_by_reference(json.loads(line), counts)
    pairs = ("forced", "captures"), ("declined", "offers"), ("showdowns", "hands")
    shares = [counts[did] / counts[could] for did, could in pairs]
    assert [result.style[name] for name in HEADLINES] == shares
    assert all(0 < share < 1 for share in shares)


def test_the_command_and_its_report_give_them(tmp_path):
    match = "evaluate", "cow_poke_race", "caller", "maniac", "--deals", 20
    printed = pokerzoo(*match).out
    assert re.search(r"maniac +[0-9.]+% +0\.0% +100\.0%", printed)
    pokerzoo(*match, "--report", tmp_path / "report.html")
    for text in (printed, (tmp_path / "report.html").read_text("utf-8")):
        assert all(name in text for name in HEADLINES)


def test_a_share_of_nothing_is_left_out():
    style = evaluate(
        "cow_poke", ["caller"] * 2, deals=9, options={"max_quiet_sows": 0}, style=True
    ).results[0]
    assert style.style[CONTESTED_ON_THE_CLOCK] == 1
    assert DECLINED not in style.style


def test_the_script_measures_self_play():
    rows = dict(SCRIPT["self_play"](game_spec("cow_poke_race"), "caller", 20, 0))
    assert [*rows] == [*HEADLINES, "the dealer's edge"]
    assert rows["showdowns"] == "100.0%"
