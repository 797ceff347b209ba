"""The rollouts are compared with a plain account of the same games, move by move."""

from collections import defaultdict

import numpy as np
import pytest
import torch
from training_help import tiny_config, trainer_of

from pokerzoo.training.networks import register_network
from pokerzoo.training.selfplay import PPO, Rollout, register_algorithm, replay
from pokerzoo.training.selfplay.algorithm import END, OPEN


@register_network("counting_turns")
class Counting(torch.nn.Module):
    """Its memory is the number of turns that the seat has had, times a weight."""

    memory_size = 1

    def __init__(self, spec):
        super().__init__()
        self.step = torch.nn.Parameter(torch.ones(()))

    def forward(self, observations, masks, memory):
        return torch.zeros(masks.shape), memory[:, 0], memory + self.step


def rollouts_of(trainer, count):
    return [trainer.collector.collect(trainer.algorithm) for _ in range(count)]


def episodes_by_seat(rollouts):
    """Each seat's finished episodes as lists of rewards, from the rows that are learned from."""
    under_way, finished = defaultdict(list), defaultdict(list)
    for rollout in rollouts:
        for row in rollout.ready:
            seat = rollout["table"][row], rollout["seat"][row]
            under_way[seat].append(rollout["reward"][row])
            if rollout["next"][row] == END:
                finished[seat].append(under_way.pop(seat))
    return finished


@pytest.mark.parametrize("options", ["{}", "{num_players=4, hands=3, max_quiet_sows=2}"])
def test_every_seat_learns_from_each_of_its_choices_and_gets_its_payoff(options):
    config = tiny_config("cow_poke", f"options={options}", "num_envs=6", "learn_from=every_seat")
    trainer = trainer_of(config.replace(reward_scale=0.5, minibatch=8))
    tables = trainer.collector.tables
    play, restart = tables.play, tables.restart
    seats, episodes = range(tables.spec.num_players), [[] for _ in tables.rows]
    choices, payoffs = np.zeros((2, len(tables.rows), len(seats)))

    def watched_play(rows, actions, deal_on):
        choices[rows, tables.array["player"]] += tables.observe(rows)[1].sum(axis=1) > 1
        outcome = play(rows, actions, deal_on)
        payoffs[outcome.hand_done] += outcome.rewards[outcome.hand_done]
        return outcome

    def watched_restart(rows):
        for row in rows:
            episodes[row].append((choices[row].copy(), payoffs[row].copy()))
        choices[rows] = payoffs[rows] = 0
        restart(rows)

    tables.play, tables.restart = watched_play, watched_restart
    rollouts = rollouts_of(trainer, 60)
    assert {len(rollout.ready) for rollout in rollouts} == {6 * 8}
    learned = episodes_by_seat(rollouts)
    assert len(learned) == 6 * len(seats)
    for (table, seat), own in learned.items():
        played = [(made[seat], won[seat] / 2) for made, won in episodes[table] if made[seat]]
        both = min(len(own), len(played))
        assert both >= max(len(played) - 2, 1)
        assert [(len(rewards), sum(rewards)) for rewards in own[:both]] == played[:both]


@pytest.mark.parametrize(("learn_from", "seats"), [("one_seat", 1), ("every_seat", 2)])
def test_the_key_says_how_many_seats_of_a_hand_are_learned_from(learn_from, seats):
    trainer = trainer_of(
        tiny_config("israeli_poker", f"learn_from={learn_from}", "rollout_steps=32")
    )
    [rollout] = rollouts_of(trainer, 1)
    assert len(rollout.ready) == 32 * 32
    assert trainer.collector.tables.array["deals"].tolist() == [1 + 2 // seats] * 32


def test_other_agents_seats_are_not_learned_from():
    config = tiny_config("israeli_poker", "learn_from=every_seat", "rollout_steps=16")
    [rollout] = rollouts_of(trainer_of(config.replace(opponents={"greedy": 1.0})), 1)
    assert len(set(zip(rollout["table"], rollout["seat"], strict=True))) == 32
    assert np.mean(rollout.returns["greedy"]) < -1


@pytest.mark.parametrize("options", ["{}", "{num_players=4, hands=2, max_quiet_sows=2}"])
def test_next_move_is_the_next_decision_at_the_table_even_across_rollouts(options):
    made = defaultdict(list)  # the episode of each decision, by table

    @register_algorithm("numbering")
    class Numbering(PPO):
        def act(self, player, turns, tables):
            for table in turns["table"]:
                state = tables.batch.array[table]
                made[table].append(state["deals"] - state["hand"])
            numbers = [len(made[table]) - 1 for table in turns["table"]]
            return super().act(player, turns, tables) | {"number": numbers}

    settings = f"options={options}", "num_envs=6", "algorithm=numbering", "opponents.greedy=0.3"
    rollouts = rollouts_of(trainer_of(tiny_config("cow_poke", *settings)), 40)
    learned = [(r["table"][row], r["number"][row]) for r in rollouts for row in r.ready]
    assert len(set(learned)) == len(learned) == 40 * 48
    for rollout in rollouts:
        rows = zip(*(rollout[name] for name in ("table", "number", "next_move")), strict=True)
        for table, number, following in rows:
            episode, *later = made[table][number:]
            if following >= 0:
                assert (rollout["table"][following], later[0]) == (table, episode)
                assert rollout["number"][following] == number + 1
            elif following == END:
                assert episode not in later
            else:
                assert number == rollout["number"][rollout["table"] == table].max()


def test_advantages_follow_each_seats_own_decisions():
    arrays = {"next": np.array([2, 3, 4, OPEN, END]), "reward": np.array([1.0, 0, 0, 9, 4])}
    values = np.array([1.0, 2, 3, 6, 2])
    advantages = Rollout(arrays, np.array([0, 1, 2, 4]), {}).advantages(values, 0.5, 0.5)
    assert advantages.tolist() == [1.5 + (-2 + 2 / 4) / 4, 1, -2 + 2 / 4, 0, 2]


def test_memory_begins_anew_in_each_episode_and_gradients_flow_through_it():
    config = tiny_config("israeli_poker", "architecture=counting_turns", "learn_from=every_seat")
    trainer = trainer_of(config.replace(num_envs=4, rollout_steps=24))
    rollouts = rollouts_of(trainer, 3)
    met = np.concatenate([r["value"][r.ready][r["table"][r.ready] == 0] for r in rollouts])
    assert sorted(met[:64]) == sorted([*range(16)] * 4)

    rollout = rollouts[1]
    for batch in rollout.minibatches(40, np.random.default_rng(0), trainer.network):
        values = replay(trainer.network, batch).values
        assert values.equal(batch["value"])
        [gradient] = torch.autograd.grad(values.sum(), trainer.network.step)
        assert gradient >= batch["leads_on"].sum() > len(values) / 2
