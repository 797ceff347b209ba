import pytest

from pokerzoo.envs import game_spec
from pokerzoo.training.selfplay.config import load_config
from pokerzoo.training.solving import Endgame
from pokerzoo.training.train import train

GAME = "cow_endgame_small"


@pytest.fixture(scope="module")
def of_random():
    return Endgame(game_spec(GAME)).best_response("random").exploitability


@pytest.mark.parametrize("algorithm", ["ppo", "mmd", "nash_pg", "rnad", "nfsp", "psro", "escher"])
def test_each_algorithm_halves_the_exploitability_of_random(algorithm, of_random, tmp_path):
    settings = f"algorithm={algorithm}", "total_steps=400_000", "evaluations=1"
    assert train(load_config(GAME, settings), tmp_path)[-1]["exploitability"] < of_random / 2
