"""Seeded play of the versioned agents, and of the environments that hold them.

Real numbers are compared loosely, since processors differ in the last digits. The matches are
short, so that no sampled move lies that near to another.
"""

import contextlib
import random
import warnings
from functools import partial

import numpy as np

from pokerzoo import envs
from pokerzoo.training.agents import load_agent
from pokerzoo.training.arena import evaluate

BOTS = ["random-v0", "greedy-v0", "search-v0:samples=24", "pretrained-v0", "pretrained-v1"]
NEWEST = ["search-v1:samples=24", "pretrained-v2"]
RACE = {"lone_sower": "clock"}
TABLES = {
    "israeli_poker": ("israeli_poker_v0", {}, BOTS),
    "cow_poke": ("cow_poke_v0", {}, [*BOTS, "caller-v0", "maniac-v0"]),
    "cow_poke ring": ("cow_poke_v0", {"num_players": 4, "max_quiet_sows": 3}, BOTS[1:]),
    "cow_poke big bet": ("cow_poke_v0", {"limit": "no_limit", "hands": 2}, [*BOTS[1:], *NEWEST]),
    "the race": ("cow_poke_v0", RACE, NEWEST),
    "the race, short": ("cow_poke_v0", RACE | {"max_quiet_sows": 2, "sow_from": "bottom"}, NEWEST),
    "the race, ring": ("cow_poke_v0", RACE | {"num_players": 4, "max_quiet_sows": 3}, NEWEST),
    "the race, big bet": ("cow_poke_v0", RACE | {"limit": "pot", "num_players": 3}, NEWEST),
}


def any_legal(masks, chance):
    """Seldom a fold, so that hands last. Python promises that random() never changes."""
    legal = [np.flatnonzero(mask).tolist() for mask in np.atleast_2d(masks)]
    legal = [each[1:] if each[0] == 10 and chance.random() < 0.9 else each for each in legal]
    return np.array([each[int(chance.random() * len(each))] for each in legal])


def rounded(numbers):
    return np.asarray(numbers, np.float64).round(5).tolist()


@contextlib.contextmanager
def untrained_options_allowed():
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", ".* was trained with ")
        yield


@untrained_options_allowed()
def play_of(game, options, name):
    batch, chance = getattr(envs, game).batch_env(2, seed=7, **options), random.Random(0)
    agent = load_agent(name, batch, seed=3)
    match = evaluate(game, [name, "greedy-v0"], deals=4, seed=5, options=options)
    step, actions, likeliest = batch.reset(), [], []
    for _ in range(30):
        actions += agent.act(step).tolist()
        likeliest += rounded(agent.action_probs(step).max(axis=1))
        step = batch.step(any_legal(step.action_mask, chance))
    payoffs = rounded(match.payoffs[:, 0])
    return {"id": agent.id, "actions": actions, "likeliest": likeliest, "payoffs": payoffs}


@untrained_options_allowed()
def opinions_of(game, options, name):
    """Many positions, since a search takes different paths early and late in a hand."""
    batch, chance = getattr(envs, game).batch_env(16, seed=8, **options), random.Random(0)
    agent, step, numbers = load_agent(name, batch), batch.reset(), []
    for _ in range(60):
        numbers.append([agent.action_probs(step).max(axis=1).mean(), agent.value(step).mean()])
        step = batch.step(any_legal(step.action_mask, chance))
    likeliest, values = np.transpose(numbers)
    return {"likeliest": rounded(likeliest), "values": rounded(values)}


def default_search(game):
    match = evaluate(game, ["search-v0", "random-v0"], deals=2, seed=9)
    return {"id": match.results[0].id, "payoffs": rounded(match.payoffs[:, 0])}


PROBES = {
    f"{name} at {table}": partial(play_of, game, options, name)
    for table, (game, options, names) in TABLES.items()
    for name in names
} | {f"search-v0 at {game}": partial(default_search, game) for game, _, _ in TABLES.values()}
PROBES |= {
    f"the opinions of pretrained-v2 at {table}": partial(opinions_of, game, options, NEWEST[1])
    for table, (game, options, names) in TABLES.items()
    if NEWEST[1] in names
}
