"""The model for `cow_poke_late` serves that game and its boards, and no other."""

import warnings

import pytest

from pokerzoo.envs import game_spec
from pokerzoo.training.agents import load_agent
from pokerzoo.training.agents.names import pinned_name
from pokerzoo.training.over_boards import BoardSet
from pokerzoo.training.ranges.boards import TUNING_SEED

LATE = game_spec("cow_poke_late")


def test_it_is_pretrained_on_every_board_and_hard_to_exploit():
    boards = BoardSet(LATE, TUNING_SEED, count=4)
    for spec in LATE, boards.boards[0]:
        with warnings.catch_warnings(action="error"):
            assert load_agent("pretrained", spec).id.startswith("pretrained-v4 ")
    assert boards.measure(load_agent("pretrained", LATE), threads=1).exploitability < 0.35
    with warnings.catch_warnings(action="ignore"):
        for older in "pretrained-v2", "pretrained-v3":
            assert load_agent(older, LATE).id.startswith(f"{older} ")


@pytest.mark.parametrize(
    "spec",
    [
        *map(game_spec, ["cow_poke_middle", "cow_poke_blitz", "cow_poke_race"]),
        LATE.replace(start=None),
        LATE.replace(max_bets=3),
    ],
)
def test_no_other_table_gets_it(spec):
    assert pinned_name("pretrained", spec) == "pretrained-v2"
    for name in "pretrained-v3", "pretrained-v4":
        with pytest.raises(ValueError, match=f"ships no {name}"):
            load_agent(name, spec)
