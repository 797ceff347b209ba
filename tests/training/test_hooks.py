"""What an algorithm's hooks may return, and what they may do to their arguments."""

import numpy as np
import pytest
import torch
from training_help import tiny_config, trainer_of

from pokerzoo.training.networks import register_network
from pokerzoo.training.selfplay import PPO, Algorithm, register_algorithm, replay


@register_network("adds_up")
class AddsUp(torch.nn.Module):
    reads_history, memory_size = True, 1

    def __init__(self, spec):
        super().__init__()
        self.out = torch.nn.Linear(spec.observation_size + 2, spec.num_actions + 1)

    def forward(self, observations, masks, history, memory):
        out = self.out(torch.cat([observations, history.sum(dim=(1, 2))[:, None] / 999, memory], 1))
        return out[:, 1:], out[:, 0], memory + 0.1


def weights_after(config):
    trainer = trainer_of(config)
    figures = [trainer.iterate() for _ in range(2)]
    return torch.nn.utils.parameters_to_vector(trainer.network.parameters()), figures


@pytest.mark.parametrize("asks_the_player", [True, False])
def test_act_need_return_only_the_action(asks_the_player):
    @register_algorithm("own_moves")
    class OwnMoves(Algorithm):
        def act(self, player, turns, tables):
            actions = player.act(turns) if asks_the_player else turns["action_mask"].argmax(axis=1)
            turns["observation"][:] = 0
            return {"action": actions.tolist()}

        def learn(self, rollout, steps):
            assert rollout["memory"].max() > 0.25
            assert rollout["observation"].any(axis=1).all()
            for batch in rollout.minibatches(64, self.random, self.network):
                log_policy, values, _ = replay(self.network, batch)
                torch.testing.assert_close(values, batch["value"])
                torch.testing.assert_close(log_policy.exp(), batch["probabilities"])

    weights_after(tiny_config("cow_poke", "algorithm=own_moves", "architecture=adds_up"))


def test_nothing_that_a_hook_does_to_its_arguments_harms_the_run():
    def spoil(*arrays):
        for array in arrays:
            array[...] = 0

    @register_algorithm("vandal")
    class Vandal(PPO):
        def act(self, player, turns, tables):
            arrays = super().act(player, turns, tables)
            tables.batch.restart(tables.batch.rows)
            spoil(*turns.values(), tables.batch.rows)
            turns.clear()
            self.config.opponents.clear()
            return arrays

        def review(self, tables, rows, seats):
            spoil(tables.batch.array, rows, seats)
            return {}

        def penalty(self, batch, log_policy):
            spoil(*batch.values(), log_policy)
            return 0

        def learn(self, rollout, steps):
            figures = super().learn(rollout, steps)
            spoil(*rollout.arrays.values(), rollout.ready)
            rollout.returns.clear()
            return figures

    config = tiny_config("cow_poke", "architecture=adds_up", "opponents.past=1", "magnet=0.1")
    weights, figures = weights_after(config.replace(algorithm="vandal"))
    wanted_weights, wanted_figures = weights_after(config)
    torch.testing.assert_close(weights, wanted_weights)
    assert figures[-1] == pytest.approx(wanted_figures[-1], abs=1e-5)


@pytest.mark.parametrize(
    ("returned", "cause"),
    [
        (lambda first, step: first, "must return a dict of arrays"),
        (lambda first, step: {"move": first}, "with 'action'"),
        (lambda first, step: {"action": first, "extra": np.zeros(99)}, "rows of 'extra'"),
        (lambda first, step: {"action": first, f"extra_{step}": first}, "always or never"),
        (lambda first, step: {"action": first * 0 - 1}, "'faulty' chose the illegal action"),
    ],
)
def test_a_faulty_act_is_named(returned, cause):
    steps = iter(range(999))

    @register_algorithm("faulty")
    class Faulty(PPO):
        def act(self, player, turns, tables):
            return returned(turns["action_mask"].argmax(axis=1), next(steps))

    with pytest.raises(ValueError, match=cause):
        weights_after(tiny_config("cow_poke", "algorithm=faulty"))


def test_a_penalty_is_minimised_with_ppos_loss():
    @register_algorithm("avoids_column_0")
    class Avoids(PPO):
        def penalty(self, batch, log_policy):
            return 50 * log_policy[:, 0].exp().mean()

    chances = []
    for algorithm in "ppo", "avoids_column_0":
        trainer = trainer_of(
            tiny_config("israeli_poker", f"algorithm={algorithm}", "epochs=8", "architecture=mlp")
        )
        trainer.iterate(), trainer.iterate()  # the player has the weights of the first
        rollout = trainer.collector.collect(trainer.algorithm)
        chances.append(rollout["probabilities"][rollout["action_mask"].all(axis=1), 0].mean())
    assert chances[1] < chances[0] / 2


def test_the_tables_show_each_seats_view_and_the_hidden_cards():
    @register_algorithm("all_seeing")
    class AllSeeing(PPO):
        def act(self, player, turns, tables):
            rows, seats = turns["table"], np.zeros(tables.num_envs, int)
            seats[rows] = turns["seat"]
            observations, masks = tables.observe(seats)
            assert np.array_equal(observations[rows], turns["observation"])
            assert np.array_equal(masks[rows], turns["action_mask"])
            with pytest.raises(ValueError, match="table 1 has no seat 2"):
                tables.state(2)
            return super().act(player, turns, tables) | {"deck": tables.state()[rows, -52:]}

    config = tiny_config("cow_poke", "algorithm=all_seeing", "tables=[{num_players=3}, {}]")
    trainer = trainer_of(config)
    decks = trainer.collector.collect(trainer.algorithm)["deck"]
    assert {len(set(deck)) for deck in decks.tolist()} == {52}


def test_own_advantages_steer_the_policy_and_leave_the_values_targets_alone():
    targets = []

    @register_algorithm("likes_column_0")
    class Likes(PPO):
        def advantages(self, rollout):
            return 1000.0 * (rollout["action"] == 0)

        def penalty(self, batch, log_policy):
            targets.append(batch["target"].abs().max())
            return 0

    settings = "algorithm=likes_column_0", "epochs=8", "architecture=mlp"
    trainer = trainer_of(tiny_config("israeli_poker", *settings))
    trainer.iterate(), trainer.iterate()
    rollout = trainer.collector.collect(trainer.algorithm)
    assert rollout["probabilities"][rollout["action_mask"].all(axis=1), 0].mean() > 0.25
    assert max(targets) < 5
    trainer.algorithm.advantages = lambda rollout: rollout["probabilities"]
    with pytest.raises(ValueError, match="advantages must return one number for each"):
        trainer.iterate()
