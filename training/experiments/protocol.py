"""The benchmark's protocol. Any change here or in `configs/benchmark/` makes a new edition."""

import itertools
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from pokerzoo import configs
from pokerzoo.training.experiments.measures import Exploitability, Measure, Reward
from pokerzoo.training.ranges.boards import TUNING_SEED
from pokerzoo.training.selfplay.config import TrainConfig, changes_in, load_config
from pokerzoo.training.selfplay.schema import defaults_of, unread_keys
from pokerzoo.training.storage.settings import key_of, parse_grid

EDITION = 2
SUITE = Path(configs.__file__).parent / "benchmark"
Point = tuple[str, ...]  # of a grid, as settings such as "entropy=0.2"


class Game(NamedTuple):
    seeds: int
    measures: list[Measure]
    seconds: int  # that a run usually takes with its measures, which paces the progress bar


EXACT, SEARCH, PRETRAINED = "exploitability", "reward_against_search", "reward_against_pretrained"
GAMES = {
    "cow_poke_late": Game(10, [Exploitability(EXACT, 256)], 35),
    "cow_poke_middle": Game(5, [Exploitability(EXACT, 32)], 40),
    "cow_poke_blitz": Game(3, [Exploitability(EXACT, 2)], 110),
    "cow_poke_race": Game(
        5, [Reward(SEARCH, 2000, "search-v1"), Reward(PRETRAINED, 2000, "pretrained-v2")], 30
    ),
    "israeli_poker": Game(
        5, [Reward(SEARCH, 1000, "search-v0"), Reward(PRETRAINED, 1000, "pretrained-v1")], 30
    ),
}

TUNING_GAME, TRIALS, TRIAL_SEED = "cow_poke_late", 12, 100
TRIAL_SHARE = 0.5  # of the steps of a final run
TRIAL_SECONDS, DESCENT_SECONDS = 10, 500  # as in `Game`
TRIAL_MEASURE = Exploitability("tuning_exploitability", 24, TUNING_SEED)
_RATES = "learning_rate=[1e-3,0],[3e-3,0],[6e-3,0],[1.2e-2,0]"
_ENTROPIES = "entropy=0.02,0.07,0.2"
_RATES_ALONE = "learning_rate=" + ",".join(f"[{2 ** (n / 2) / 2000:.2g},0]" for n in range(TRIALS))
GRIDS = {
    "ppo": [_RATES, _ENTROPIES],
    "mmd": [_RATES, _ENTROPIES],
    "nash_pg": [_RATES, _ENTROPIES],
    "rnad": [_RATES, "hyperparameters.eta=0.02,0.07,0.2"],
    "nfsp": [_RATES, "hyperparameters.eta=0.1,0.25,0.5"],
    "psro": [_RATES, "hyperparameters.rounds=2,3,4"],
    "escher": [_RATES, "gae_lambda=0.3,0.6,0.9"],
}

# The methods that use the game's tree run only in the tuning game, and have no trials.
DESCENT, DESCENT_RECIPE, DESCENT_SEEDS = "descent", "cow_poke_late_v4", 3
BLUEPRINT = "mmd"  # the runs that `resolve` begins with
RESOLVED = Exploitability("resolved_exploitability", 256, resolve_after=3)


def source_of(algorithm: str, game: str) -> str | Path:
    return DESCENT_RECIPE if algorithm == DESCENT else SUITE / f"{game}.toml"


def config_of(algorithm: str, game: str, settings: Sequence[str] = ()) -> TrainConfig:
    """Return the game's config, changed by the algorithm's own defaults and then by `settings`.

    Every seat is learned from, whatever the algorithm's default, so that every decision is a step.
    """
    config = load_config(source_of(algorithm, game))
    if algorithm != DESCENT:
        own = {key: value for key, value in defaults_of(algorithm).items() if key != "learn_from"}
        config = config.replace(algorithm=algorithm, **own)
    return config.replace(**changes_in(settings))


def measures_of(algorithm: str, game: str) -> list[Measure]:
    return GAMES[game].measures + [RESOLVED] * ((algorithm, game) == (BLUEPRINT, TUNING_GAME))


def usual_grid(algorithm: str) -> list[str]:
    """Return a baseline's grid, or for any other algorithm as much of PPO's as it reads."""
    if algorithm in GRIDS:
        return GRIDS[algorithm]
    unread = unread_keys(algorithm)
    grid = [_RATES_ALONE] if "entropy" in unread else GRIDS["ppo"]
    return [axis for axis in grid if key_of(axis) not in unread]


def points_of(grid: Sequence[str]) -> list[Point]:
    axes = ([f"{key}={value}" for value in values] for key, values in parse_grid(grid).items())
    return list(itertools.product(*axes))
