import multiprocessing
import threading

import numpy as np
import pytest
from env_kit.cards import deck_of
from env_kit.random_play import random_actions, random_steps
from reference_games.ranking import PACK

from pokerzoo.envs import cow_poke_v0, israeli_poker_v0


def assert_same_step(first, second, tables=slice(None)):
    for name in first._fields:
        assert np.array_equal(getattr(first, name)[tables], getattr(second, name)), name


def lowest_legal(step):
    return step.action_mask.argmax(axis=1)


def test_shapes_and_types():
    batch = cow_poke_v0.batch_env(7, seed=0, num_players=3)
    step, size = batch.reset(), batch.single_observation_space.shape[0]
    assert {name: (array.shape, array.dtype) for name, array in step._asdict().items()} == {
        "observation": ((7, size), np.float32),
        "action_mask": ((7, batch.single_action_space.n), np.int8),
        "player": ((7,), np.int64),
        "actor": ((7,), np.int64),
        "rewards": ((7, 3), np.float32),
        "hand_done": ((7,), bool),
        "done": ((7,), bool),
        "illegal": ((7,), bool),
    }


def test_batch_and_aec_agree_move_for_move_across_episodes(variant):
    module, options = variant
    seeds, random, episodes = [0, 7, 2**64 - 1], np.random.default_rng(0), 0
    batch, envs = module.batch_env(3, **options), [module.env(**options) for _ in seeds]
    step = batch.reset(seeds=seeds)
    for env, seed in zip(envs, seeds, strict=True):
        env.reset(seed=seed)
    for move in range(200):
        seat = move % batch.num_players
        seen, states = batch.observe(seat), batch.state()
        actions = random_actions(step.action_mask, random)
        before, step = step, batch.step(actions)
        for table, env in enumerate(envs):
            assert env.agent_selection == f"player_{before.player[table]}"
            assert step.actor[table] == before.player[table]
            for agent, view in [(env.agent_selection, before), (f"player_{seat}", seen)]:
                for name, array in env.observe(agent).items():
                    assert np.array_equal(array, getattr(view, name)[table])
            assert np.array_equal(env.state(), states[table])
            env.step(actions[table])
            assert list(env.rewards.values()) == step.rewards[table].tolist()
            assert set(env.terminations.values()) == {step.done[table]}
            if step.done[table]:
                env.reset()
                episodes += 1
    assert episodes >= 3


@pytest.mark.parametrize(("num_envs", "num_threads"), [(1, 1), (37, 2), (400, 3)])
def test_games_do_not_depend_on_the_batch_size_or_the_threads(variant, num_envs, num_threads):
    module, options = variant
    whole = module.batch_env(400, seed=5, **options)
    part = module.batch_env(num_envs, seed=5, num_threads=num_threads, **options)
    step, random = whole.reset(), np.random.default_rng(0)
    assert_same_step(step, part.reset(), slice(num_envs))
    for _ in range(42):
        actions = random_actions(step.action_mask, random)
        step = whole.step(actions)
        assert_same_step(step, part.step(actions[:num_envs]), slice(num_envs))


@pytest.mark.parametrize(("num_envs", "is_split"), [(1024, False), (8193, True)])
def test_raw_steps_use_threads_only_in_big_batches_and_play_alike(module, num_envs, is_split):
    alone, split = (module.batch_env(num_envs, 5, num_threads=n, features=False) for n in (1, 2))
    before, random = set(threading.enumerate()), np.random.default_rng(0)
    step = alone.reset()
    assert_same_step(step, split.reset())
    for _ in range(42):
        actions = random_actions(step.action_mask, random)
        step = alone.step(actions)
        assert_same_step(step, split.step(actions))
    assert_same_step(alone.observe(1), split.observe(1))
    assert bool(set(threading.enumerate()) - before) == is_split


def test_raw_steps_are_the_start_of_steps_with_features(variant):
    module, options = variant
    full, raw = (module.batch_env(9, seed=5, features=on, **options) for on in (True, False))
    step, random, width = full.reset(), np.random.default_rng(0), raw.reset().observation.shape[1]
    for _ in range(100):
        actions = random_actions(step.action_mask, random)
        step = full.step(actions)
        assert_same_step(step._replace(observation=step.observation[:, :width]), raw.step(actions))


@pytest.mark.skipif("fork" not in multiprocessing.get_all_start_methods(), reason="needs fork")
@pytest.mark.filterwarnings("ignore:.*fork.*:DeprecationWarning")
def test_threads_work_after_a_fork(module):
    batch = module.batch_env(512, seed=0, num_threads=2)
    actions = lowest_legal(batch.reset())
    context = multiprocessing.get_context("fork")
    receiver, sender = context.Pipe(duplex=False)
    child = context.Process(target=lambda: sender.send(batch.step(actions)))
    child.start()
    try:
        assert receiver.poll(60), "the child hangs"
        assert_same_step(receiver.recv(), batch.step(actions))
    finally:
        child.kill()
        child.join()


@pytest.mark.parametrize("num_envs", [2, 300])
@pytest.mark.parametrize(
    "keep",
    [
        lambda step, batch: list(step),
        lambda step, batch: [step.observation[1, 5:]],
        lambda step, batch: [np.asarray(memoryview(step.observation))],
        lambda step, batch: [*batch.observe(0), batch.state()],
    ],
    ids=["step", "view", "buffer", "observe and state"],
)
def test_arrays_handed_out_never_change(module, num_envs, keep):
    batch, kept = module.batch_env(num_envs, seed=0), []
    for move, step in enumerate(random_steps(batch, 12)):
        if move % 4 == 0:
            kept += [(array, array.copy()) for array in keep(step, batch)]
    assert all(np.array_equal(array, copy) for array, copy in kept)


def test_scribbling_on_a_step_changes_no_game(module):
    batch, twin = (module.batch_env(300, seed=0) for _ in range(2))
    step, expected = batch.reset(), twin.reset()
    for _ in range(5):
        for array in step:
            array[...] = 1
        step, expected = batch.step(lowest_legal(expected)), twin.step(lowest_legal(expected))
        assert_same_step(step, expected)


def test_minus_one_leaves_a_table_alone():
    batch = cow_poke_v0.batch_env(2, seed=0)
    batch.reset()
    batch.step([12, 12])
    ended = batch.step([10, 10])
    step = batch.step([-1, 11])
    assert ended.done.all()
    assert np.array_equal(step.observation[0], ended.observation[0])
    assert (step.actor.tolist(), step.player.tolist()) == ([-1, 1], [1, 0])
    assert not any(array.any() for array in (step.rewards, step.hand_done, step.done))


def test_a_finished_table_restarts_in_the_same_step_with_a_new_deck():
    batch = cow_poke_v0.batch_env(1, seed=0)
    batch.reset(decks=[PACK])
    batch.step([12])
    step = batch.step([10])
    assert (step.rewards.tolist(), step.actor[0], step.done[0]) == ([[-1, 1]], 0, True)
    assert cow_poke_v0.decode(step.observation[0])["stacks"][:2].tolist() == [199, 199]
    assert deck_of(batch.state()[0]) != PACK


def test_reset_takes_a_deck_and_a_dealer_for_each_table():
    batch = cow_poke_v0.batch_env(2, seed=0, num_players=3)
    step = batch.reset(decks=[" ".join(PACK), np.arange(52)[::-1]], dealers=np.array([1, 0]))
    assert [deck_of(state) for state in batch.state()] == [PACK, PACK[::-1]]
    assert step.player.tolist() == [1, 0]


@pytest.mark.parametrize("bad", [0, 5, 64, -2, 2**40])
def test_one_bad_action_changes_no_table(bad):
    batch = israeli_poker_v0.batch_env(300, seed=0, num_threads=2)
    batch.reset()
    for _ in range(2):
        batch.step(np.zeros(300, int))
    before, actions = batch.state(), np.ones(300, int)
    actions[299] = bad
    with pytest.raises(ValueError, match=r"at table 299; the legal actions are 1 \(column 1\), 2"):
        batch.step(actions)
    assert np.array_equal(batch.state(), before)
    assert actions[299] == bad


def test_the_largest_unsigned_action_is_not_taken_for_minus_one(module):
    batch = module.batch_env(1, seed=0)
    batch.reset()
    with pytest.raises(ValueError, match="illegal"):
        batch.step(np.array([2**64 - 1], np.uint64))


@pytest.mark.parametrize("dtype", [np.int8, np.uint8, np.int32, np.uint64])
def test_actions_may_be_of_any_integer_type_and_strided(module, dtype):
    batch, twin = (module.batch_env(4, seed=0) for _ in range(2))
    actions = lowest_legal(batch.reset())
    twin.reset()
    assert_same_step(batch.step(np.repeat(actions, 2).astype(dtype)[::2]), twin.step(actions))


def test_on_illegal_random_plays_a_legal_move_flags_it_and_warns_once():
    batch = israeli_poker_v0.batch_env(100, seed=0, on_illegal="random")
    batch.reset()
    with pytest.warns(UserWarning, match="illegal") as warnings:
        steps = [batch.step([3] + [9] * 99) for _ in range(2)]
    assert len(warnings) == 1
    assert steps[1].illegal.tolist() == [False] + [True] * 99
    columns = israeli_poker_v0.decode(steps[1].observation)["placements"][:, 0, 5] - 1
    assert (columns[0], set(columns)) == (3, {0, 1, 2, 3, 4})
