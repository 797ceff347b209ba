"""Muon beside Adam, in PPO's update."""

import copy

import pytest
import torch
from torch import nn
from training_help import tiny_config

from pokerzoo.training.networks import register_network
from pokerzoo.training.selfplay.learner import Learner
from pokerzoo.training.selfplay.optimizers import adam_and_muon
from pokerzoo.training.selfplay.replicas import learning


def shapes_in(optimizer):
    return [tuple(each.shape) for each in optimizer.param_groups[0]["params"]]


def moved_by_a_rollout(learner):
    before = copy.deepcopy(learner.network).parameters()
    learner.improve()
    return {
        not old.equal(new) for old, new in zip(before, learner.network.parameters(), strict=True)
    }


def test_muon_has_the_hidden_matrices_and_adam_the_rest():
    adam, muon = adam_and_muon(nn.Sequential(nn.Embedding(9, 8), nn.Linear(8, 4), nn.Linear(4, 1)))
    assert shapes_in(muon) == [(4, 8)]
    assert shapes_in(adam) == [(9, 8), (4,), (1, 4), (1,)]
    assert adam_and_muon(nn.Linear(8, 1))[1] is None


@pytest.mark.parametrize("rate", [0, 0.01])
def test_the_learning_rate_governs_every_weight(rate):
    learner = Learner(tiny_config("cow_poke", "optimizer=muon", f"learning_rate={rate}"))
    assert moved_by_a_rollout(learner) == {rate > 0}


def test_a_warm_start_takes_shorter_steps():
    config = tiny_config("cow_poke", "optimizer=muon", "learning_rate=0.01")
    rates = []
    for learner in Learner(config), Learner(config.replace(init="pretrained")):
        learner.improve()
        rates.append(learner.algorithm.policy.muon.param_groups[0]["lr"])
    assert rates == pytest.approx([0.04, 0.01])


def test_no_gradient_is_left_to_add_to_the_next():
    learner = Learner(tiny_config("cow_poke", "optimizer=muon"))
    learner.improve()
    assert {each.grad for each in learner.algorithm.policy.muon.param_groups[0]["params"]} == {None}


def test_a_resumed_learner_goes_on_as_the_first_would():
    config = tiny_config("cow_poke", "optimizer=muon")
    first, resumed = Learner(config), Learner(config)
    first.improve()
    state = copy.deepcopy(first.state())
    assert state[0]["muon0/momentum_buffer"].any()
    for learner in first, resumed:
        learner.restore(*copy.deepcopy(state))
        learner.improve()
    torch.testing.assert_close(resumed.network.state_dict(), first.network.state_dict())


@pytest.mark.filterwarnings("error:training without data_parallel")
def test_a_network_may_leave_adam_nothing():
    @register_network("one_matrix")
    class OneMatrix(nn.Module):
        reads = "planes"

        def __init__(self, spec):
            super().__init__()
            self.out = nn.Linear(spec.observation_size, spec.num_actions + 1, bias=False)

        def forward(self, observations, masks):
            out = self.out(observations)
            return out[:, 1:], out[:, 0]

    settings = "optimizer=muon", "architecture=one_matrix", "threads=2", "data_parallel=true"
    config = tiny_config("cow_poke", *settings, "rollout_steps=32", "minibatch=512", "device=cpu")
    with learning(config) as learner:
        assert moved_by_a_rollout(learner) == {True}
