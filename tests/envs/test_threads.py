"""Several threads at one environment neither crash it nor see each other's cards."""

import contextlib
import copy
import sys
import time
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from env_kit.random_play import random_actions

from pokerzoo.envs import cow_poke_v0

ROUNDS = 100


@pytest.fixture(autouse=True)
def eager_switching():
    interval = sys.getswitchinterval()
    sys.setswitchinterval(1e-6)
    yield
    sys.setswitchinterval(interval)


def dawdling(loop):
    """Lets other threads in just after a kernel, where a busy machine seldom would."""

    def run(*arguments):
        loop(*arguments)
        time.sleep(1e-5)

    return run


def together(*jobs):
    def repeat(job):
        for _ in range(ROUNDS):
            job()

    with ThreadPoolExecutor(len(jobs)) as pool:
        list(pool.map(repeat, jobs))


@pytest.mark.parametrize("encoding", ["codes", "planes"])
def test_readers_each_get_their_own_seats_view(module, encoding):
    position, batch = (
        module.position(0, encoding=encoding),
        module.batch_env(300, encoding=encoding),
    )
    batch.reset()
    position._observe = dawdling(position._observe)

    def reader(seat):
        alone = position.observe(seat)["observation"], batch.observe(seat).observation[:3].copy()

        def read():
            assert np.array_equal(position.observe(seat)["observation"], alone[0])
            assert np.array_equal(batch.observe(seat).observation[:3], alone[1])

        return read

    together(reader(0), reader(1))


def mover(masks, step, seed):
    random = np.random.default_rng(seed)

    def move():
        with contextlib.suppress(ValueError):  # the other thread moved first
            step(random_actions(masks(), random))

    return move


def test_threads_that_step_an_episode_take_turns():
    options = {"hands": 10**6, "stack": 10**6, "max_quiet_sows": 2}
    aec, parallel = cow_poke_v0.env(**options), cow_poke_v0.parallel_env(**options)
    aec.reset(seed=0), parallel.reset(seed=0)
    alone = cow_poke_v0.position(0, **options)
    steps = {
        alone: alone.step,
        aec.position: aec.step,
        parallel._aec.position: lambda action: parallel.step(dict.fromkeys(aec.agents, action)),
    }
    for position, step in steps.items():
        position._play = dawdling(position._play)

        def mask(position=position):
            return position.observe(position.player)["action_mask"]

        def read(position=position):
            for each in (position, copy.deepcopy(position)):
                position.game_spec.check_observations(each.observe(0)["observation"][None])

        together(mover(mask, step, 1), mover(mask, step, 2), read)
        replayed = cow_poke_v0.position(0, **options)
        moves = [entry[2] for entry in position.history(0) if entry[0] == "move"]
        for action in moves:
            replayed.step(action)
        assert moves
        assert np.array_equal(replayed.state(), position.state())


def test_threads_that_step_a_batch_take_turns():
    batch = cow_poke_v0.batch_env(64, seed=0, features=False, history=True)
    batch.reset()

    def masks():
        return batch.step(np.full(64, -1)).action_mask

    def read():
        batch.game_spec.check_observations(copy.copy(batch).observe(0).observation)
        assert (batch.history_tokens()[:, 0, 0] == 1).all()

    together(mover(masks, batch.step, 1), mover(masks, batch.step, 2), read)
