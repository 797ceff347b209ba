"""The helper that gives each seat its own transitions and advantages."""

import numpy as np
import pytest

from pokerzoo.envs import cow_poke_v0, israeli_poker_v0
from pokerzoo.envs.api.transitions import seat_transitions

STEPS, TABLES = 300, 6
GAMES = {
    "israeli_poker": (israeli_poker_v0, {}),
    "cow_poke": (cow_poke_v0, {}),
    "a match of four": (cow_poke_v0, {"num_players": 4, "hands": 3, "max_quiet_sows": 2}),
}


@pytest.fixture(params=GAMES, scope="module")
def rollout(request):
    """Random play, in which now and then a table is left alone."""
    module, options = GAMES[request.param]
    batch, random = module.batch_env(TABLES, seed=1, **options), np.random.default_rng(0)
    steps = [batch.reset()]
    for _ in range(STEPS):
        mask = steps[-1].action_mask
        actions = (random.random(mask.shape) * mask).argmax(axis=1)
        steps.append(batch.step(np.where(random.random(TABLES) < 0.1, -1, actions)))
    names = ("actor", "rewards", "done")
    return [np.array([getattr(step, name) for step in steps[1:]]) for name in names]


def lives(actors, done):
    """For each seat in each episode: its table, seat and moves, and the end, if it was reached."""
    for table in range(TABLES):
        start = 0
        for end in [*np.flatnonzero(done[:, table]) + 1, None]:
            for seat in set(actors[start:end, table]) - {-1}:
                yield table, seat, start + np.flatnonzero(actors[start:end, table] == seat), end
            start = end


def test_the_loser_is_paid_on_the_winners_move():
    rewards = np.zeros((4, 1, 2))
    rewards[2] = (7, -7)
    turns = seat_transitions([[0], [1], [0], [1]], rewards, [[False], [False], [True], [False]])
    assert turns.reward.ravel().tolist() == [0, -7, 7, 0]
    assert turns.next_step.ravel().tolist() == [2, -1, -1, -1]
    assert turns.terminated.ravel().tolist() == [False, True, True, False]
    assert turns.complete.ravel().tolist() == [True, True, True, False]
    advantages = turns.advantages([[1], [2], [4], [9]], gamma=0.5, gae_lambda=0.5)
    assert advantages.ravel().tolist() == [0.5 * 4 - 1 + 0.25 * 3, -9, 3, 0]


def test_undiscounted_targets_are_what_the_seat_goes_on_to_win(rollout):
    actors, rewards, done = rollout
    values = np.random.default_rng(1).normal(size=actors.shape)
    targets = seat_transitions(*rollout).advantages(values, gamma=1, gae_lambda=1) + values
    finished = [life for life in lives(actors, done) if life[3] is not None]
    assert len(finished) > 20
    for table, seat, moves, end in finished:
        payoffs = [rewards[move:end, table, seat].sum() for move in moves]
        assert targets[moves, table] == pytest.approx(payoffs, abs=1e-3)


def test_advantages_are_those_of_each_seat_played_alone(rollout):
    actors, rewards, done = rollout
    gamma, gae_lambda = 0.9, 0.8
    values = np.random.default_rng(2).normal(size=actors.shape)
    expected, complete = np.zeros(actors.shape), np.zeros(actors.shape, bool)
    for table, seat, moves, end in lives(actors, done):
        stops, own_values = [*moves[1:], end], [*values[moves, table], 0]
        errors = [
            rewards[move:stop, table, seat].sum() + gamma * own_values[i + 1] - own_values[i]
            for i, (move, stop) in enumerate(zip(moves, stops, strict=True))
            if stop is not None
        ]
        for i in range(len(errors)):
            complete[moves[i], table] = True
            expected[moves[i], table] = np.polyval(errors[i:][::-1], gamma * gae_lambda)
    turns = seat_transitions(*rollout)
    assert (turns.complete == complete).all()
    assert turns.advantages(values, gamma, gae_lambda) == pytest.approx(expected, abs=1e-3)


@pytest.mark.parametrize(
    ("actors", "rewards", "message"),
    [
        ([[0]], [[1.0]], r"\[T, B, players\]"),
        ([[0], [1]], [[[1, -1]]], "must have shapes"),
        ([[2]], [[[1, -1]]], "seats from 0 to 1"),
        ([[0.5]], [[[1, -1]]], "must be integers"),
    ],
)
def test_a_malformed_rollout_is_refused(actors, rewards, message):
    with pytest.raises(ValueError, match=message):
        seat_transitions(actors, rewards, [[True]])


def test_malformed_values_and_factors_are_refused():
    turns = seat_transitions([[0]], [[[1, -1]]], [[True]])
    with pytest.raises(ValueError, match=r"values must have shape \(1, 1\)"):
        turns.advantages([[[0.0]]])
    with pytest.raises(ValueError, match="gae_lambda must be from 0 to 1"):
        turns.advantages([[0.0]], gae_lambda=95)
