"""The clock needs a capture to be at most four sowings away. The script checks up to 30 cards."""

import runpy
import sys

import pytest
from env_kit.processes import ROOT
from reference_games.cow_poke import shortest_ways

from pokerzoo.envs.compile.bits import bit_indices
from pokerzoo.envs.cow_poke.rules.sowing import cards_on, shortest_ways_to_capture


def test_four_sowings_suffice_for_up_to_twenty_cards(monkeypatch, capsys):
    monkeypatch.setattr(sys, "argv", ["four_sowings.py", "--most-cards", "20"])
    runpy.run_path(ROOT / "scripts/four_sowings.py", run_name="__main__")
    assert capsys.readouterr().out.count(" arrangements, 0 without a capture") == 7


@pytest.mark.parametrize("sizes", [(1, 0, 19), (0, 1, 0, 19), (2, 1, 19), (3, 0, 21)])
def test_ways_of_four_sowings_are_those_of_the_reference(sizes):
    """They need twenty cards or more, nearly all in one pile, so random play does not meet them."""
    packed = sum(cards_on(pile, size) for pile, size in enumerate(sizes))
    piles = [["card"] * size for size in sizes] + [[]] * (10 - len(sizes))
    assert (bit_indices(shortest_ways_to_capture(packed)), 4) == shortest_ways(piles)
