"""The examples that need no more than the extra `train`. Untrained, each would score about 0."""

import pytest


def test_single_file_ppo_learns(surely_wins):
    assert surely_wins("single_file_ppo.py --game israeli_poker --steps 210000") > 1


@pytest.mark.parametrize(
    ("arguments", "margin"),
    [
        ("--game israeli_poker --vec-env native --steps 80000", 1),
        ("--game cow_poke --vec-env native --steps 20000", 2),
        ("--game cow_poke --vec-env dummy --tables 16 --steps 8192", 1),
        ("--game cow_poke --vec-env subproc --tables 2 --steps 8192", 1),
    ],
)
def test_stock_maskable_ppo_learns(surely_wins, arguments, margin):
    assert surely_wins(f"sb3_maskable_ppo.py {arguments}") > margin


def test_search_on_positions_wins(surely_wins):
    assert surely_wins("position_search.py --game israeli_poker --samples 10 --hands 20") > 0
