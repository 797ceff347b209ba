import hashlib
import warnings
from pathlib import Path

import pytest

from pokerzoo import models
from pokerzoo.envs import game_spec
from pokerzoo.training.agents import load_agent
from pokerzoo.training.arena import evaluate
from pokerzoo.training.networks.checkpoint import load_checkpoint
from pokerzoo.training.selfplay.config import config_from, load_config, shipped_configs

FOLDER = Path(models.__file__).parent
MODELS = sorted(FOLDER.glob("*.safetensors"))
each_model = pytest.mark.parametrize("path", MODELS, ids=lambda path: path.stem)


@each_model
def test_a_shipped_model_beats_greedy_at_every_table_it_was_trained_for(path):
    for spec in load_checkpoint(path).specs:
        result = evaluate(spec, ["pretrained", "greedy"], deals=400 // spec.num_players).results[0]
        assert result.id.endswith(hashlib.sha256(path.read_bytes()).hexdigest())
        assert result.ci95[0] > 0


@each_model
def test_a_shipped_model_is_small_listed_and_made_by_a_shipped_recipe(path):
    assert path.stat().st_size < 5e6
    assert hashlib.sha256(path.read_bytes()).hexdigest() in (FOLDER / "README.md").read_text()
    recipe = config_from(load_checkpoint(path).config, path.name)
    assert recipe in [load_config(name) for name in shipped_configs()]


@pytest.mark.parametrize("limit", ["fixed", "pot", "no_limit"])
@pytest.mark.parametrize("num_players", range(2, 7))
def test_every_size_and_limit_has_a_model_trained_for_it(num_players, limit):
    with warnings.catch_warnings(action="error"):
        agent = load_agent(
            "pretrained", game_spec("cow_poke", num_players=num_players, limit=limit)
        )
    assert agent.id.startswith("pretrained-v0 sha256:")
