"""Prints the tables of docs/performance.md. Run it on an idle machine."""

import argparse
import os
import platform
from collections.abc import Iterator
from contextlib import ExitStack
from functools import partial
from itertools import product
from typing import Any

import pettingzoo

from benchmarks import calls, engines, footprint, solving
from benchmarks.timing import Workload, rates
from pokerzoo.envs import cow_poke_v0, israeli_poker_v0

GAMES = (israeli_poker_v0, cow_poke_v0)
TABLES = {
    "Israeli Poker": (israeli_poker_v0, {}),
    "Cow Poke": (cow_poke_v0, {}),
    "Cow Poke, 6 players": (cow_poke_v0, {"num_players": 6}),
}
SIZES = (1_000, 10_000, 100_000)


def against(peer: str, workloads: dict[str, Workload], rounds: int = 7) -> Iterator[str]:
    measured = rates(workloads, rounds, seconds=0.3)
    yield from (f"| | per second | × {peer} |", "|---|--:|--:|")
    for name, rate in measured.items():
        yield f"| {name} | {float(f'{rate:.3g}'):,.0f} | {rate / measured[peer]:.1f} |"


def aec() -> Iterator[str]:
    loops = {
        name: engines.aec_loop(game.env(**options)) for name, (game, options) in TABLES.items()
    }
    loops["OpenSpiel `universal_poker`"] = engines.open_spiel_poker()
    peer = engines.aec_loop(pettingzoo.make("aec", "classic/texas_holdem-v4"))
    return against("`texas_holdem_v4`", {**loops, "`texas_holdem_v4`": peer})


def batch() -> Iterator[str]:
    ways = {"raw": {"features": False}, "features": {}}
    ways["features, 2 threads"] = {"num_threads": 2}
    batches = {
        f"{name}, {way}": engines.batch(game, **options, **settings)
        for way, settings in ways.items()
        for name, (game, options) in TABLES.items()
    }
    return against("Pgx `leduc_holdem`", {**batches, "Pgx `leduc_holdem`": engines.pgx_leduc()})


def inputs() -> Iterator[str]:
    for game in GAMES:
        yield from (f"{game.GAME.title}:\n", *against("raw", engines.other_ways(game)), "")


def ranking() -> Iterator[str]:
    rankers = {"`hand_values`": engines.our_ranking(), "`eval7`": engines.eval7_ranking()}
    return against("`eval7`", rankers)


def training() -> Iterator[str]:
    from benchmarks import learners

    for game in GAMES:
        with ExitStack() as held:
            trainers = {f"{game.GAME.title}, `pokerzoo train`": learners.our_ppo(game, held)}
            trainers["stock PPO"] = learners.stock_ppo(game)
            yield from against("stock PPO", trainers, rounds=3)
        yield ""


def scaling() -> Iterator[str]:
    yield "| | tables | raw, ns | 2 threads | features, ns | 2 threads | bytes a table |"
    yield "|---|--:|--:|--:|--:|--:|--:|"
    for game in GAMES:
        alone = footprint.peak_bytes(game.GAME.id, 1)
        ways = [_rates_by_size(game, features) for features in (False, True)]
        for size in SIZES:
            times = [1e9 / way[f"{size} on {threads}"] for way in ways for threads in (1, 2)]
            each = (footprint.peak_bytes(game.GAME.id, size) - alone) / size
            figures = " | ".join(f"{figure:,.0f}" for figure in (size, *times, each))
            yield f"| {game.GAME.title} | {figures} |"


def _rates_by_size(game: Any, features: bool) -> dict[str, float]:
    replay = partial(engines.batch, game, steps=40, features=features)
    batches = {
        f"{size} on {threads}": replay(size, num_threads=threads)
        for size in SIZES
        for threads in (1, 2)
    }
    return rates(batches, rounds=3, seconds=0.3)


def start_up() -> Iterator[str]:
    yield from ("| | cold, s | warm, s |", "|---|--:|--:|")
    for game in GAMES:
        cold, warm = footprint.start_up_seconds(game.GAME.id)
        yield f"| {game.GAME.title}, to the first step | {cold:.1f} | {warm:.2f} |"
    yield f"| `pokerzoo --help` | | {footprint.help_seconds():.2f} |"


def evaluation() -> Iterator[str]:
    yield from ("| against itself | hands | s | peak MB |", "|---|--:|--:|--:|")
    for game, agent in product(GAMES, ("pretrained-v0", "pretrained-v1")):
        seconds, peak = footprint.evaluation_cost(game.GAME.name, agent, 100_000)
        yield f"| {game.GAME.title}, `{agent}` | 100,000 | {seconds:.0f} | {peak / 1e6:.0f} |"


def rollouts() -> Iterator[str]:
    from benchmarks import learners

    for name, (game, options) in TABLES.items():
        yield f"{name}:\n"
        with ExitStack() as held:
            yield from against(learners.ONE_SEAT, learners.trainers(game, held, **options))
        yield ""


def precision() -> Iterator[str]:
    from benchmarks import learners

    with ExitStack() as held:
        yield from against("float32", learners.precisions(held), rounds=5)


PARTS = {f.__name__: f for f in (aec, batch, inputs, ranking, training, rollouts, scaling)}
PARTS |= {"start_up": start_up, "evaluation": evaluation, "solving": solving.table}
PARTS |= {"precision": precision, "calls": calls.table}

if __name__ == "__main__":  # a sweep's workers import this module
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", nargs="+", choices=list(PARTS), default=list(PARTS))
    parts = parser.parse_args().only
    print(f"{platform.machine()}, {os.cpu_count()} cores, Python {platform.python_version()}")
    for part in parts:
        print(f"\n## {part}\n")
        for line in PARTS[part]():
            print(line, flush=True)
