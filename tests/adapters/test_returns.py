"""An environment for one seat pays all that the seat wins, also before its first turn."""

import gymnasium
import numpy as np
import pytest

from pokerzoo.training.selfplay import SeatVecEnv

FOLD, RAISE = 10, 12
GAME, TABLES = "pokerzoo/CowPoke-v0", 8


def folding(observations, masks):
    return np.where(masks[:, FOLD], FOLD, masks.argmax(axis=1))


def boldest(masks):
    return masks.cumsum(axis=1).argmax(axis=1)


def single(choose, steps, **settings):
    env = gymnasium.make(GAME, **settings)
    env.reset(seed=0)
    for _ in range(steps):
        _, reward, done, _, _ = env.step(choose(env.unwrapped.action_masks()[None])[0])
        yield np.array([reward]), np.array([done])
        if done:
            env.reset()


def vector(mode):
    def play(choose, steps, **settings):
        envs = gymnasium.make_vec(GAME, TABLES, autoreset_mode=mode, **settings)
        envs.reset(seed=0)
        for _ in range(steps):
            _, rewards, done, _, _ = envs.step(choose(envs.action_masks()))
            yield rewards, done
            if mode == "Disabled" and done.any():
                envs.reset(options={"reset_mask": done})

    return play


def sb3(choose, steps, opponent, seat="random", on_illegal="raise", **options):
    settings = {"seat": seat, "on_illegal": on_illegal, "seed": 0, "options": options}
    envs = SeatVecEnv("cow_poke", TABLES, opponent, **settings)
    envs.reset()
    for _ in range(steps):
        yield envs.step(choose(envs.action_masks()))[1:3]


@pytest.fixture(
    params=[single, *map(vector, ["NextStep", "SameStep", "Disabled"]), sb3],
    ids=["single", "NextStep", "SameStep", "Disabled", "sb3"],
)
def returns(request):
    def of_episodes(choose=lambda masks: folding(None, masks), steps=40, **settings):
        totals, ended = 0, []
        for rewards, done in request.param(choose, steps, **settings):
            totals = totals + rewards
            ended += totals[done].tolist()
            totals[done] = 0
        return ended

    return of_episodes


def test_a_rival_who_folds_before_the_first_turn_pays(returns):
    settings = {"opponent": folding, "start": {"actions": [RAISE]}}
    assert set(returns(seat=1, **settings)) == {1}
    assert set(returns(**settings)) == {1, -1}


@pytest.mark.parametrize("on_illegal", ["raise", "forfeit"])
def test_the_step_of_an_episode_without_a_turn_takes_any_action(returns, on_illegal):
    settings = {"opponent": folding, "seat": 1, "start": {"actions": [RAISE]}}
    ended = returns(lambda masks: np.full(len(masks), RAISE), on_illegal=on_illegal, **settings)
    assert set(ended) == {1}


def test_a_seat_that_folded_in_the_start_loses_its_ante(returns):
    start = {"actions": [RAISE, FOLD]}
    assert set(returns(opponent=folding, num_players=3, start=start)) == {2, -1}


def test_hands_of_a_match_that_end_before_the_first_choice_count():
    """With forced sowings and an ante that puts it all-in, a seat may wait hands for a choice."""
    options = {"stack": [1, 50], "hands": 2, "max_quiet_sows": 0}
    envs = SeatVecEnv("cow_poke", 2_000, "random", seat=0, seed=0, options=options)
    blocks = envs.game_spec.layout.decode(envs.reset())
    doubled, ended = set(np.flatnonzero(blocks["stacks"][:, 0] == 1)), []
    while doubled:
        _, _, done, infos = envs.step(boldest(envs.action_masks()))
        ended += [infos[row]["episode"]["r"] for row in doubled if done[row]]
        doubled -= set(np.flatnonzero(done))
    assert min(ended) == -1  # it won a chip, and then lost both
