"""Start-up, scaling and memory. Each is measured in a process of its own."""

import os
import subprocess
import sys
import tempfile
import time

_FIRST_STEP = """
from pokerzoo.envs import {game} as game
env = game.env()
env.reset(seed=0)
env.step(env.last()[0]["action_mask"].argmax())
"""
_PEAK_MEMORY = """
print(next(line for line in open("/proc/self/status") if line.startswith("VmHWM")).split()[1])
"""
_STEPPING = """
from pokerzoo.envs import {game} as game
env = game.batch_env({tables}, seed=0)
step = env.reset()
for _ in range(4):
    step = env.step(step.action_mask.argmax(axis=1))
"""
_EVALUATION = """
from pokerzoo.training.arena import evaluate
evaluate("{game}", ["{agent}"] * 2, deals={hands} // 2, num_threads=2)
"""


def _run(*arguments: str, **variables: str) -> tuple[float, str]:
    start = time.perf_counter()
    command, environment = [sys.executable, *arguments], {**os.environ, **variables}
    done = subprocess.run(command, env=environment, check=True, capture_output=True, text=True)
    return time.perf_counter() - start, done.stdout


def start_up_seconds(game: str) -> tuple[float, float]:
    """To the first step with an empty cache, and the median of five with a warm one."""
    code = _FIRST_STEP.format(game=game)
    with tempfile.TemporaryDirectory() as cache:
        cold, *warm = (_run("-c", code, NUMBA_CACHE_DIR=cache)[0] for _ in range(6))
    return cold, sorted(warm)[2]


def help_seconds() -> float:
    return sorted(_run("-m", "pokerzoo", "--help")[0] for _ in range(5))[2]


def peak_bytes(game: str, tables: int) -> int:
    """Linux only."""
    return cost_of(_STEPPING.format(game=game, tables=tables))[1]


def cost_of(code: str) -> tuple[float, int, str]:
    """Its seconds and peak bytes, start-up included, and what it printed."""
    seconds, printed = _run("-c", code + _PEAK_MEMORY, OMP_NUM_THREADS="1")  # as our commands do
    *lines, peak = printed.splitlines()
    return seconds, 1024 * int(peak), "\n".join(lines)


def evaluation_cost(game: str, agent: str, hands: int) -> tuple[float, int]:
    return cost_of(_EVALUATION.format(game=game, agent=agent, hands=hands))[:2]
