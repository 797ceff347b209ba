"""`plan`, `exploit` and `train`, side by side with another version of pokerzoo. Linux only.

Each job runs in a process of its own: first under the other Python, and then under this one.
"""

import argparse
import json
import os
import subprocess
import sys
import tempfile
from typing import Any

_JOB = """
import json, resource, tempfile, time, warnings
from pokerzoo.envs import game_spec
from pokerzoo.training.agents import load_agent
from pokerzoo.training.arena.paired import evaluate_paired
from pokerzoo.training.exploit import exploit
from pokerzoo.training.selfplay.config import load_config
from pokerzoo.training.train import train

warnings.simplefilter("ignore")
spec = game_spec({game!r}, **{options!r})

def plan(deals):
    agents = [load_agent(name, spec) for name in ("plan:agent=pretrained-v1", "pretrained-v1")]
    return evaluate_paired(spec, agents, deals=deals, seed={seed})

def respond(deals, samples=200):
    with tempfile.TemporaryDirectory() as out:
        sizes = dict(deals=deals * 10 // 3, plan_deals=deals, samples=samples)
        found = exploit(spec, "pretrained-v1", out, steps=0, seed={seed}, num_threads=2, **sizes)
    return found.evaluation

def learn(deals, *settings):
    with tempfile.TemporaryDirectory() as out:
        train(load_config({game!r}, ["seed={seed}", *settings]), out)
        agents = [load_agent(name, spec) for name in (out + "/latest.safetensors", "greedy")]
    return evaluate_paired(spec, agents, deals=deals, seed={seed})

{warm_up}
cpu, wall = time.process_time(), time.perf_counter()
result = {work}({deals}).results[0]
cpu, wall = time.process_time() - cpu, time.perf_counter() - wall
peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024
print(json.dumps([cpu, wall, peak, result.mean, result.ci95[1] - result.mean]))
"""
_WARM_UPS = {  # these load the kernels
    "plan": "plan(2)",
    "respond": "respond(2, samples=64)",
    "learn": "learn(2, 'total_steps=1', 'panel_deals=2')",
}
_EXPLOIT_DEALS = 3_000  # its default for a response that plans
_ROWS: dict[str, tuple[str, str, str, dict[str, Any], int]] = {
    "cow": ("`plan`, Cow Poke", "plan", "cow_poke", {}, 100),
    "cow6": ("`plan`, Cow Poke, 6 players", "plan", "cow_poke", {"num_players": 6}, 15),
    "israeli": ("`plan`, Israeli Poker", "plan", "israeli_poker", {}, 100),
    "exploit_cow": ("`exploit`, Cow Poke", "respond", "cow_poke", {}, _EXPLOIT_DEALS),
    "exploit_israeli": ("`exploit`, Israeli Poker", "respond", "israeli_poker", {}, _EXPLOIT_DEALS),
    "train_cow": ("the quick recipe, Cow Poke", "learn", "cow_poke", {}, 500),
    "train_israeli": ("the quick recipe, Israeli Poker", "learn", "israeli_poker", {}, 500),
}


def measure(python: str, code: str) -> list[float]:
    """CPU seconds, seconds on the clock, peak MB, the reward per hand and half of its interval."""
    environment = {**os.environ, "OMP_NUM_THREADS": "1"}  # as our commands do
    with tempfile.TemporaryDirectory() as elsewhere:  # so that neither imports the other's code
        printed = subprocess.check_output([python, "-c", code], env=environment, cwd=elsewhere)
    return json.loads(printed.splitlines()[-1])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--against", required=True, metavar="PYTHON", help="the other's Python")
    parser.add_argument("--share", type=float, default=0.1, help="of exploit's default deals")
    parser.add_argument("--only", nargs="+", choices=list(_ROWS), default=list(_ROWS))
    parser.add_argument("--seed", type=int, default=1)
    given = parser.parse_args()
    print("| the other, then this | deals | CPU s | × | clock s | × | peak MB | reward per hand |")
    print("|---|--:|--:|--:|--:|--:|--:|--:|")
    for title, work, game, options, full in map(_ROWS.get, given.only):
        deals = max(round(full * given.share), 2) if work == "respond" else full
        job = {"game": game, "options": options, "work": work, "warm_up": _WARM_UPS[work]}
        code = _JOB.format(**job, deals=deals, seed=given.seed)
        pythons = os.path.abspath(given.against), sys.executable  # noqa: PTH100 (keeps the link)
        cpu, wall, peak, mean, margin = zip(*(measure(each, code) for each in pythons), strict=True)
        times = [f"{old:.0f}, {new:.0f} | {old / new:.1f}" for old, new in (cpu, wall)]
        rewards = ", ".join(map("{:+.2f} ± {:.2f}".format, mean, margin))
        cells = title, f"{deals:,}", *times, "{:.0f}, {:.0f}".format(*peak), rewards
        print(f"| {' | '.join(cells)} |", flush=True)


if __name__ == "__main__":
    main()
