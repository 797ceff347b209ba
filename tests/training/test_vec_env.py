import numpy as np
import pytest

from pokerzoo.envs import cow_poke_v0, game_spec
from pokerzoo.envs.api.one_seat import OneSeat
from pokerzoo.training.agents import load_agent
from pokerzoo.training.selfplay import SeatVecEnv


def last_legal(masks):
    return masks.shape[1] - 1 - masks[:, ::-1].argmax(axis=1)


@pytest.mark.parametrize("options", [{}, {"num_players": 4}, {"num_players": 3, "hands": 3}])
def test_the_learners_return_is_its_seats_payoff(options):
    """The same tables are played out in full, with every seat's rewards in sight."""

    def opponent(turns):
        return last_legal(turns["action_mask"])

    def learner(observations, masks):  # folds some hands, which others then play on
        return np.where(observations[:, 0] > 0.4, masks.argmax(axis=1), last_legal(masks))

    seat = OneSeat(game_spec("cow_poke", **options), 40, [opponent], seed=7, skip_forced=True)
    observations, masks = seat.reset()
    seats, returns, playing = seat.seats.copy(), np.zeros(40), np.ones(40, bool)
    while playing.any():
        observations, masks, reward, done, *_ = seat.step(learner(observations, masks))
        returns += reward * playing
        playing &= ~done

    batch = cow_poke_v0.batch_env(40, seed=7, **options)
    step, payoffs, playing = batch.reset(), np.zeros(40), np.ones(40, bool)
    while playing.any():
        mine, theirs = learner(step.observation, step.action_mask), last_legal(step.action_mask)
        step = batch.step(np.where(step.player == seats, mine, theirs))
        payoffs += step.rewards[np.arange(40), seats] * playing
        playing &= ~step.done
    np.testing.assert_array_equal(returns, payoffs)
    assert len(set(seats)) == batch.num_players
    assert returns.min() < 0 < returns.max()


def test_nobody_is_asked_for_a_forced_move():
    choices = []

    def opponent(observations, masks):
        choices.extend(masks.sum(axis=1))
        return last_legal(masks)

    env = SeatVecEnv("israeli_poker", 8, opponent, seed=0, reward_scale=0.5)
    env.reset()
    for _ in range(16):
        choices.extend(env.action_masks().sum(axis=1))
        _, rewards, dones, infos = env.step(last_legal(env.action_masks()))
    assert min(choices) == 2
    assert dones.all()
    assert [info["episode"] for info in infos] == [{"r": 2 * r, "l": 16} for r in rewards]


def test_opponents_come_in_their_shares_and_tables_in_their_variants():
    env = SeatVecEnv(
        "cow_poke", 600, {"caller": 3, "maniac": 1}, variants=[{"num_players": 4}], seed=0
    )
    observations, met = env.reset(), []
    assert set(cow_poke_v0.decode(observations)["num_players"]) == {2, 4}
    agent, playing = load_agent("random", env), np.ones(600, bool)
    while playing.any():
        actions = agent.act({"observation": observations, "action_mask": env.action_masks()})
        observations, _, dones, infos = env.step(actions)
        met += [infos[row]["opponent"] for row in np.flatnonzero(dones & playing)]
        playing &= ~dones
    assert np.mean(met) == pytest.approx(0.25, abs=0.06)
