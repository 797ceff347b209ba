import numpy as np
import pytest
import torch
from training_help import trainer_of

from pokerzoo.envs import game_spec
from pokerzoo.envs.cow_poke.rules.state import CALL, FOLD, NUM_PILES, RAISE, TABLE
from pokerzoo.training.agents import load_agent
from pokerzoo.training.networks.protocol import ILLEGAL
from pokerzoo.training.networks.searching.cow_poke_inputs import INPUTS
from pokerzoo.training.selfplay import PPO
from pokerzoo.training.selfplay.config import load_config
from pokerzoo.training.selfplay.responses import response_configs

SMALL = "num_envs=32", "rollout_steps=48", "minibatch=512", "opponents={self=1}", "device=cpu"


def small_trainer(*settings):
    return trainer_of(load_config("cow_poke_race_heads_up", [*SMALL, *settings]))


@pytest.mark.parametrize("tables", ["[{}]", "[{}, {num_players=3, max_quiet_sows=2}]"])
def test_late_bets_are_played_out_on_the_real_cards(tables, monkeypatch):
    trainer, learned = small_trainer(f"tables={tables}"), []
    monkeypatch.setattr(PPO, "learn", lambda self, rollout, steps: learned.append(rollout))
    rollout = trainer.collector.collect(trainer.algorithm)
    trainer.algorithm.learn(rollout, 0)
    late, positions = learned[0]["late"], rollout["position"].view(TABLE)[:, 0]
    chips = learned[0]["bet_values"] * positions["committed"].sum(axis=1, keepdims=True)
    assert not chips[~late].any()

    folds = np.flatnonzero(late & (rollout["action_mask"][:, FOLD] == 1))
    put_in = positions["committed"][folds, positions["player"][folds]]
    assert chips[folds, FOLD] == pytest.approx(-put_in)
    last = (positions["round"] == 4) & (positions["num_players"] == 2) & (rollout["next"] == -2)
    showdowns = np.intersect1d(folds, np.flatnonzero(last & (rollout["action"] == CALL)))
    assert len(showdowns) > 0
    assert chips[showdowns, CALL] == pytest.approx(rollout["reward"][showdowns])


def gradient(algorithm, logits, values, waits=()):
    """Of the penalty, for one turn whose legal moves are the keys of `logits`."""
    inputs, full, bet_values = np.zeros(1, INPUTS), torch.full((1, 16), ILLEGAL), torch.zeros(1, 16)
    inputs["waits"][0, list(waits)] = 1
    full[0, list(logits)] = torch.tensor([*logits.values()])
    bet_values[0, list(values)] = torch.tensor([*values.values()])
    batch = {
        "observation": torch.tensor(inputs.view(np.float32))[None],
        "action_mask": (full > ILLEGAL).char(),
        "late": torch.tensor([bool(values)]),
        "bet_values": bet_values,
    }
    algorithm.penalty(batch, full.requires_grad_().log_softmax(dim=1)).backward()
    return full.grad[0]


def test_a_bet_that_is_almost_never_made_is_still_pushed_by_its_value():
    algorithm = small_trainer("hyperparameters.bet_barrier=1e-9").algorithm
    logits = {FOLD: 0.0, CALL: -8.0, RAISE: -8.0}
    pushes = -gradient(algorithm, logits, {FOLD: -0.4, CALL: -0.7, RAISE: -0.1})
    assert pushes[CALL] < -0.05 < 0.05 < pushes[RAISE]


def test_the_barrier_lifts_a_rare_capture_but_not_a_rare_wait():
    algorithm = small_trainer("hyperparameters.capture_barrier=1").algorithm
    pushes = -gradient(algorithm, {0: -9.0, 1: -9.0, 2: 0.0}, {}, waits=[1, 2])[:NUM_PILES]
    assert pushes[:3].tolist() == pytest.approx([1, 0, -1], abs=0.01)


def test_another_network_is_refused():
    with pytest.raises(ValueError, match="needs the architecture cow_poke_search"):
        trainer_of(load_config("cow_poke", ["algorithm=all_bets"]))


def test_its_model_is_answered_by_plain_ppo():
    spec = game_spec("cow_poke_race")
    configs = response_configs(load_agent("pretrained-v2", spec), spec, None, 0, [])
    assert {each.algorithm for each in configs.values()} == {"ppo"}
