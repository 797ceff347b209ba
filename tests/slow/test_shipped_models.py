import hashlib
from pathlib import Path

import numpy as np
import pytest

from pokerzoo import models
from pokerzoo.envs import game_spec
from pokerzoo.envs.engine.table_batch import TableBatch
from pokerzoo.training.agents import load_agent
from pokerzoo.training.arena import evaluate
from pokerzoo.training.networks.checkpoint import load_checkpoint
from pokerzoo.training.solve import solve

pytestmark = pytest.mark.filterwarnings("ignore:pretrained.* was trained with")
FOLDER = Path(models.__file__).parent
LATE = sorted(FOLDER.glob("*_late-v*.safetensors"))
MODELS = sorted({*FOLDER.glob("*.safetensors")} - {*LATE})


@pytest.mark.parametrize("path", LATE, ids=lambda path: path.stem)
def test_a_model_for_boards_is_far_less_exploitable_than_greedy_and_than_self_play(path):
    """It is judged so because even an equilibrium wins very little from `greedy` there."""
    agents = ["pretrained-" + path.stem.rpartition("-")[2], "pretrained-v2", "greedy"]
    solution = solve("cow_poke_late", agents, boards=8, board_seed=1, tolerance=None)
    assert solution.responses[0][0].id.endswith(hashlib.sha256(path.read_bytes()).hexdigest())
    assert solution.responses[0][1].exploitability < 0.3
    assert [gap.ci95[0] > 0 for gap in solution.differences] == [True, True]


@pytest.mark.parametrize("path", MODELS, ids=lambda path: path.stem)
def test_a_shipped_model_beats_greedy_at_every_table_it_was_trained_for(path):
    name = "pretrained-" + path.stem.rpartition("-")[2]
    for spec in dict.fromkeys(load_checkpoint(path).specs):
        result = evaluate(spec, [name, "greedy"], deals=600 // spec.num_players).results[0]
        assert f"sha256:{hashlib.sha256(path.read_bytes()).hexdigest()}" in result.id.split()
        assert result.ci95[0] > 0, spec.options


def values_and_rewards(spec, hands):
    """Of every turn, when the agent plays itself."""
    tables, agent = TableBatch(spec, hands), load_agent("pretrained-v1", spec)
    tables.seed_all(5)
    tables.restart(rows := tables.rows)
    noted, rewards = [], np.zeros((hands, spec.num_players))
    while len(rows):
        turns = dict(zip(("observation", "action_mask"), tables.observe(rows), strict=True))
        noted.append((rows, tables.array["player"][rows], agent.value(turns)))
        outcome = tables.play(rows, agent.act(turns), deal_on=False)
        rewards[rows] += outcome.rewards
        rows = rows[~outcome.done]
    rows, seats, values = map(np.concatenate, zip(*noted, strict=True))
    return values, rewards[rows, seats]


@pytest.mark.parametrize(
    ("game", "options"),
    [
        ("cow_poke", {}),
        ("cow_poke", {"stack": 20, "max_quiet_sows": 6}),
        ("cow_poke", {"ante": 150, "bet": 20, "stack": 2000, "max_quiet_sows": 6}),
        ("cow_poke", {"num_players": 3, "max_quiet_sows": 6}),
        ("cow_poke", {"limit": "no_limit", "stack": 50, "max_quiet_sows": 6}),
        ("israeli_poker", {}),
        ("israeli_poker", {"wild_ranks": "4QK", "scoring": "majority"}),
    ],
)
def test_the_value_is_calibrated(game, options):
    values, rewards = values_and_rewards(game_spec(game, **options), 800)
    slope = (values @ rewards) / (values @ values)
    assert 0.75 < slope < 1.25
    assert abs(np.mean(rewards - values)) < 0.1 * rewards.std()


@pytest.mark.parametrize(
    ("game", "options", "rival", "deals"),
    [
        ("cow_poke", {}, "pretrained-v0", 400),
        ("cow_poke", {"limit": "no_limit"}, "pretrained-v0", 400),
        ("cow_poke", {"num_players": 3}, "pretrained-v0", 300),
        ("israeli_poker", {"wild_ranks": "27J"}, "search:samples=100", 1000),
    ],
)
def test_the_second_models_are_stronger(game, options, rival, deals):
    match = evaluate(game, ["pretrained-v1", rival], deals=deals, options=options)
    assert match.results[0].ci95[0] > 0


@pytest.mark.parametrize(
    ("game", "options", "deals"),
    [
        ("cow_poke_race", {}, 200),
        ("cow_poke_race", {"num_players": 3}, 300),
        ("cow_poke_race", {"limit": "no_limit"}, 400),
    ],
)
def test_the_third_models_are_stronger_in_the_race(game, options, deals):
    with pytest.warns(UserWarning, match="lone_sower='free'"):
        match = evaluate(game, ["pretrained-v2", "pretrained-v1"], deals=deals, options=options)
    assert match.results[0].ci95[0] > 0
