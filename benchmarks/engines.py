"""Workloads for the environments. A step is a decision, with its observation and mask.

The batched ones replay random actions drawn beforehand, so that only the engine is timed.
"""

import random
from typing import Any

import numpy as np

from benchmarks.timing import Workload
from pokerzoo.envs.poker import hand_values

TABLES = 1024
REPLAYED_STEPS = 200
HANDS = 200_000


def aec_loop(env: Any) -> Workload:
    env.reset(seed=0)
    choose = random.Random(0).choice

    def play_episode() -> int:
        env.reset()
        steps = 0
        for _ in env.agent_iter():
            observation, _, terminated, truncated, _ = env.last()
            over = terminated or truncated
            env.step(None if over else choose(observation["action_mask"].nonzero()[0]))
            steps += not over
        return steps

    return play_episode


def random_legal(masks: Any, generator: np.random.Generator) -> Any:
    return (generator.random(masks.shape) + masks).argmax(axis=1)


def batch(game: Any, tables: int = TABLES, steps: int = REPLAYED_STEPS, **options: Any) -> Workload:
    env, generator = game.batch_env(tables, seed=0, **options), np.random.default_rng(0)
    step, actions = env.reset(), []
    start = env._tables.array.copy()
    for _ in range(steps):
        actions.append(random_legal(step.action_mask, generator))
        step = env.step(actions[-1])

    def replay() -> int:
        env._tables.array.view(np.uint8)[:] = start.view(np.uint8)
        for action in actions:
            _held = env.step(action)
        return tables * steps

    return replay


def late_start(game: Any, moves_left: int = 6) -> Any:
    """The public cards and the moves of a hand without bets, up to shortly before its end."""
    position, starts = game.position(0), []
    while not position.done:
        starts.append(position.as_start(public=True))
        position.step(position.legal_actions()[0])
    return starts[-moves_left]


def other_ways(game: Any) -> dict[str, Workload]:
    """Raw steps, and what each of the other encodings, a kept history and a start make of them."""
    return {
        "raw": batch(game, features=False),
        "planes": batch(game, encoding="planes"),
        "planes as bytes": batch(game, encoding="planes_uint8"),
        "raw, keeping histories": batch(game, features=False, history=True),
        "raw, from a late start": batch(game, features=False, start=late_start(game)),
    }


def pgx_leduc() -> Workload:
    import jax
    import pgx
    from pgx.experimental import auto_reset

    jax.config.update("jax_platforms", "cpu")
    env, generator = pgx.make("leduc_holdem"), np.random.default_rng(0)
    step = jax.jit(jax.vmap(auto_reset(env.step, env.init)))
    keys = list(jax.random.split(jax.random.PRNGKey(0), (REPLAYED_STEPS + 1, TABLES)))
    state = start = jax.jit(jax.vmap(env.init))(keys.pop())
    actions = []
    for key in keys:
        actions.append(jax.numpy.array(random_legal(np.array(state.legal_action_mask), generator)))
        state = step(state, actions[-1], key)

    def replay() -> int:
        state = start
        for action, key in zip(actions, keys, strict=True):
            state = step(state, action, key)
        jax.block_until_ready(state)
        return TABLES * REPLAYED_STEPS

    return replay


def open_spiel_poker() -> Workload:
    import pyspiel

    game, choose = pyspiel.load_game("universal_poker"), random.Random(0).choice

    def play_episode() -> int:
        state, steps = game.new_initial_state(), 0
        while not state.is_terminal():
            if not state.is_chance_node():
                state.observation_tensor()
                state.legal_actions_mask()
                steps += 1
            state.apply_action(choose(state.legal_actions()))
        return steps

    return play_episode


def _random_hands() -> Any:
    return np.random.default_rng(0).random((HANDS, 52)).argsort(axis=1)[:, :5].astype(np.int8)


def our_ranking() -> Workload:
    hands = _random_hands()
    return lambda: len(hand_values(hands))


def eval7_ranking() -> Workload:
    import eval7

    cards, evaluate = eval7.Deck().cards, eval7.evaluate
    hands = [[cards[card] for card in hand] for hand in _random_hands().tolist()]

    def rank_all() -> int:
        for hand in hands:
            evaluate(hand)
        return HANDS

    return rank_all
