"""Commands and public calls, each on a small input and on one about ten times as large.

A first call on the small input leaves imports and compilation out of the times.
"""

import contextlib
import io
import re
import shutil
import tempfile
import time
import warnings
from collections.abc import Callable, Iterator
from functools import cache
from itertools import islice
from pathlib import Path
from uuid import uuid4

import gymnasium
import numpy as np

from pokerzoo.cli import app
from pokerzoo.envs import Position, game_spec
from pokerzoo.training.agents import load_agent
from pokerzoo.training.ranges import ranges
from pokerzoo.training.solving import Endgame, InformationSets, boards_of

SEED = 7  # which nothing was tuned on
_TINY = "--set total_steps=8192 --set evaluations=1 --set panel_deals=2"
_RACE = f"cow_poke_race --seed {SEED}"
Work = Callable[[int], object]


def command(line: str) -> Work:
    def run(size: int) -> None:
        words = line.format(n=size, new=uuid4().hex).split()
        with contextlib.redirect_stdout(io.StringIO()), contextlib.redirect_stderr(io.StringIO()):
            if status := app(words, standalone_mode=False):
                raise RuntimeError(f"pokerzoo {' '.join(words)} ended with status {status}")

    return run


def action_values(boards: int) -> None:
    agent = load_agent("pretrained", game_spec("cow_poke_late"))
    for board in islice(boards_of("cow_poke_late", SEED), boards):
        Endgame(board).action_values(agent, against="best_response")


def turns(count: int) -> None:
    _information_sets().turns(np.random.default_rng(SEED).integers(50_000, size=count))


@cache
def _information_sets() -> InformationSets:
    board = next(boards_of("cow_poke_late", SEED))
    return Endgame(board).action_values("pretrained")


def ranges_of(positions: int) -> None:
    position = Position(game_spec("cow_poke_race"), SEED)
    agent = load_agent("pretrained", position)
    for _ in range(positions):
        for _ in range(5):
            position.step(agent.act(position.turn()))
            if position.done:
                position.restart()
        ranges(position, [agent, agent], observer=0)


def gymnasium_steps(steps: int) -> None:
    env = gymnasium.make("pokerzoo/CowPokeLate-v0")
    env.reset(seed=SEED)
    for _ in range(steps):
        if env.step(int(env.unwrapped.action_masks().argmax()))[2]:
            env.reset()


def make_groups() -> None:
    """Write sweeps of 20 and of 200 runs, as copies of one run with other seeds and entropies."""
    command(f"train israeli_poker --out one {_TINY}")(0)
    for runs in 20, 200:
        for number in range(runs):
            run = shutil.copytree("one", Path(f"of_{runs}/group_{number % 4}/seed_{number // 4}"))
            text = (run / "config.toml").read_text()
            text = re.sub(r"(?m)^seed = \d+", f"seed = {number // 4}", text)
            text = re.sub(r"(?m)^gamma = \S+", f"gamma = {1 - number % 4 / 100}", text)
            (run / "config.toml").write_text(text)


_ON_BOARDS = f"solve cow_poke_late --board-seed {SEED} --boards {{n}}"
_TRAIN = "train cow_poke_late --out {new} --set total_steps={n} --set evaluations=1 --set algorithm"
WORK: dict[str, tuple[Work, int, str]] = {
    "`solve`, a small network": (command(f"{_ON_BOARDS} pretrained --agents-only"), 6, "boards"),
    "`solve`, equilibria": (command(_ON_BOARDS), 4, "boards"),
    "`action_values`": (action_values, 3, "boards"),
    "`InformationSets.turns`": (turns, 20_000, "sets"),
    "`ranges`": (ranges_of, 6, "positions"),
    "`evaluate resolve`": (
        command(f"evaluate {_RACE} resolve pretrained --deals {{n}}"),
        4,
        "deals",
    ),
    "`evaluate plan`": (command(f"evaluate {_RACE} plan pretrained --deals {{n}}"), 8, "deals"),
    "`exploit --steps 0`": (
        command(f"exploit {_RACE} pretrained --steps 0 --deals {{n}}"),
        4,
        "deals",
    ),
    "`train`, `escher`": (command(f"{_TRAIN}=escher"), 25_000, "steps"),
    "`train`, `descent`": (command(f"{_TRAIN}=descent"), 25_000, "steps"),
    "`sweep`": (
        command(f"sweep israeli_poker --out {{new}} {_TINY} --seeds {{n}}"),
        2,
        "tiny runs",
    ),
    "`benchmark`, one row": (
        command("benchmark ppo --game cow_poke_late --out {new} --scale {n}e-2"),
        1,
        "% of the steps",
    ),
    "`results --against`": (command("results of_{n} --against group_0"), 20, "runs"),
    "`curves`": (command("curves of_{n} --out {new}.png"), 20, "runs"),
    "Gymnasium, from a start": (gymnasium_steps, 2_000, "steps"),
}


def table() -> Iterator[str]:
    yield from ("| | small input | s | s for ten times as many |", "|---|---|--:|--:|")
    with tempfile.TemporaryDirectory() as folder, contextlib.chdir(folder):
        warnings.simplefilter("ignore")
        make_groups()
        for title, (work, size, unit) in WORK.items():
            _, small, large = (_seconds(work, each) for each in (size, size, 10 * size))
            yield f"| {title} | {size:,} {unit} | {small:.2f} | {large:.1f} |"


def _seconds(work: Work, size: int) -> float:
    began = time.perf_counter()
    work(size)
    return time.perf_counter() - began
