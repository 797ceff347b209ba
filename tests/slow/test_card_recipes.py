from pokerzoo.training.arena import evaluate
from pokerzoo.training.selfplay.config import load_config
from pokerzoo.training.train import train


def test_a_tenth_of_the_recipe_already_beats_greedy_from_raw_cards(tmp_path):
    train(load_config("cow_poke_cards", ["total_steps=200_000", "evaluations=1"]), tmp_path)
    assert evaluate("cow_poke", [tmp_path, "greedy"], deals=1000, seed=1).results[0].ci95[0] > 0
