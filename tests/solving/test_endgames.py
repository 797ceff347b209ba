"""The named endgames never change, and can be named wherever a game can."""

import hashlib
import json

import gymnasium
import pettingzoo
import pytest

from pokerzoo.envs import game_spec
from pokerzoo.envs.endgames import ENDGAMES
from pokerzoo.training.arena import evaluate
from pokerzoo.training.selfplay import SeatVecEnv
from pokerzoo.training.selfplay.config import TrainConfig
from pokerzoo.training.solving import Endgame
from pokerzoo.training.train import train

PINNED = {
    "israeli_endgame_tiny": "ac75fe1bab39ff06",
    "cow_endgame_tiny": "06345c107ead73e8",
    "cow_endgame_small": "b964bbe75c58eb15",
    "cow_endgame_medium": "f922b034e293b01e",
    "cow_endgame_large": "5422f7cdd31c6fdf",
    "cow_poke_late": "63941458321b6337",
    "cow_poke_middle": "9314decc520cd44b",
    "cow_poke_blitz": "ae32da811790dc4e",
}


@pytest.mark.parametrize("name", ENDGAMES)
def test_an_endgame_never_changes(name):
    spec = game_spec(name)
    options = spec.option_values()
    if options.get("lone_sower") == "free":  # the first five are older than this option
        del options["lone_sower"]
    text = json.dumps([spec.game.id, options], sort_keys=True)
    assert hashlib.sha256(text.encode()).hexdigest()[:16] == PINNED[name]


def test_an_endgame_is_named_as_a_game_is():
    spec = game_spec("Cow-Endgame-Small")
    assert spec == evaluate("cow_endgame_small", ["random"] * 2, deals=2).spec
    assert spec == gymnasium.make("pokerzoo/CowEndgameSmall-v0").unwrapped.game_spec
    assert spec == pettingzoo.make("aec", "pokerzoo/cow_endgame_small-v0").game_spec
    assert spec == SeatVecEnv("cow_endgame_small", 2).game_spec
    assert spec.replace(max_bets=3) == game_spec("cow_endgame_small", max_bets=3)


def test_training_on_one_logs_exact_exploitability(tmp_path):
    sizes = {"total_steps": 2_048, "num_envs": 128, "rollout_steps": 4, "evaluations": 4}
    config = TrainConfig(game="cow_endgame_tiny", **sizes, panel=["random"], panel_deals=2)
    logged = [row["exploitability"] for row in train(config, tmp_path) if "panel" in row]
    endgame, saved = Endgame(config.specs()[0]), sorted((tmp_path / "checkpoints").iterdir())
    assert len(logged) == 4
    assert logged == pytest.approx([endgame.best_response(each).exploitability for each in saved])
    assert endgame.best_response(tmp_path).exploitability == pytest.approx(min(logged))
