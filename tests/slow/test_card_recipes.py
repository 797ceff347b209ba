import pytest

from pokerzoo.training.arena import evaluate
from pokerzoo.training.selfplay.config import load_config
from pokerzoo.training.train import train


@pytest.mark.parametrize(
    ("game", "rival", "margin"), [("cow_poke", "greedy", 0), ("israeli_poker", "random", 2)]
)
def test_a_tenth_of_the_recipe_already_learns_from_raw_cards(game, rival, margin, tmp_path):
    train(load_config(f"{game}_cards", ["total_steps=200_000", "evaluations=1"]), tmp_path)
    assert evaluate(game, [tmp_path, rival], deals=1000, seed=1).results[0].ci95[0] > margin
