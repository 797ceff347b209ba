"""The solver, on boards of seed 1. Each job has a process of its own. Linux only.

With `--against`, the first two jobs also run under another installation, in turn with this one.
"""

import argparse
import json
import os
import statistics
import subprocess
import sys
import tempfile
from itertools import islice

from pokerzoo.training.solving import boards_of

_SETUP = """
import inspect, json, resource, time
import torch
from pokerzoo.envs import game_spec
from pokerzoo.training.agents.neural import NeuralAgent
from pokerzoo.training.networks import make_network
from pokerzoo.training.solving import Endgame

def slots(spec):
    torch.manual_seed(0)
    return NeuralAgent(make_network(spec, "slots", slot_width=16, table_width=64), spec)

def report(work, tasks):
    began = time.perf_counter()
    for task in tasks:
        work(task)
    seconds = (time.perf_counter() - began) / len(tasks)
    print(json.dumps([seconds, resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024]))

first, *boards = [game_spec("cow_poke", **options) for options in {boards}]
agent = slots(first)
has_threads = "num_threads" in inspect.signature(Endgame).parameters
threads = dict(num_threads={threads}) if has_threads else dict()
"""
_RESPOND = """
Endgame(first, **threads).best_response(agent)
report(lambda board: Endgame(board, **threads).best_response(agent), boards)
"""
_SOLVE = """
Endgame(first, **threads).equilibrium(1)
report(lambda board: Endgame(board, **threads).equilibrium(0.001), boards[:3])
"""
_RESPOND_ONCE = """
Endgame(game_spec("cow_endgame_tiny")).best_response(agent)
report(lambda board: Endgame(board, **threads).best_response(agent), boards)
"""
# Each batch mixes turns from all over the tree, and fits the processor's cache.
_OBSERVE_AND_RUN = """
import numpy as np
tree, random = Endgame(boards[0]).subgame.tree, np.random.default_rng(0)
choices = np.flatnonzero(np.bitwise_count(tree.nodes["legal"]) > 1)
decks = tree.holdings.decks((0, 1, 2, 3), random.random((1024, 22)).argsort()[:, :4])
batches = [tree.tables_at(np.sort(random.choice(choices, 1024)), decks) for _ in range(50)]

def observe_and_run(tables):
    for _ in range(20):
        observations, masks = tables.observe(tables.rows)
        agent.probabilities(dict(observation=observations, action_mask=masks))

observe_and_run(batches[0])
report(observe_and_run, batches)
"""
_TURNS_TIMED, _SETS_IN_BLITZ = 20 * 1024, 32_197_242


def measure(python: str, job: str, game: str, boards: int, threads: int = 1) -> list[float]:
    """The seconds that a job takes for each board, and its peak memory in MB."""
    options = [board.option_values() for board in islice(boards_of(game, 1), 1 + boards)]
    code = _SETUP.format(boards=options, threads=threads) + job
    environment = {**os.environ, "OMP_NUM_THREADS": "1"}  # as our commands do
    with tempfile.TemporaryDirectory() as elsewhere:  # so that neither imports the other's code
        printed = subprocess.check_output([python, "-c", code], env=environment, cwd=elsewhere)
    return json.loads(printed.splitlines()[-1])


def table(against: str | None = None, rounds: int = 3) -> list[str]:
    rows = ["| work | s | peak MB | against | s | ratio |", "|---|--:|--:|---|--:|--:|"]
    pythons = [sys.executable, *([os.path.abspath(against)] if against else [])]  # noqa: PTH100 (keeps the link)
    for title, job in ("best response to `slots`", _RESPOND), ("equilibrium, to 0.001", _SOLVE):
        runs = [
            [measure(each, job, "cow_poke_late", 10) for each in pythons] for _ in range(rounds)
        ]
        (ours, peak), *others = (
            map(statistics.median, zip(*each, strict=True)) for each in zip(*runs, strict=True)
        )
        beside = [
            f"the other | {theirs:.3f} | {theirs / ours:.1f}× as fast" for theirs, _ in others
        ]
        rows.append(
            f"| `cow_poke_late`, {title} | {ours:.3f} | {peak:.0f} | {''.join(beside) or '| |'} |"
        )
    seconds, peak = measure(sys.executable, _RESPOND_ONCE, "cow_poke_blitz", 1, threads=2)
    floor = measure(sys.executable, _OBSERVE_AND_RUN, "cow_poke_blitz", 1)[0]
    floor *= _SETS_IN_BLITZ / _TURNS_TIMED
    rows.append(
        f"| `cow_poke_blitz`, best response to `slots`, two cores | {seconds:.1f} | {peak:.0f} "
        f"| observing and the network, one core | {floor:.1f} | {seconds / floor:.2f} as long |"
    )
    return rows


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--against", metavar="PYTHON", help="the other installation's Python")
    parser.add_argument("--rounds", type=int, default=3)
    print(*table(**vars(parser.parse_args())), sep="\n")
