"""The strength and the CPU time of `plan` against its samples, as docs/agents.md shows them."""

import time
import warnings

import torch
import typer

from pokerzoo.envs import game_spec
from pokerzoo.training.agents import load_agent
from pokerzoo.training.arena.paired import evaluate_paired
from pokerzoo.training.solving import Endgame

SEED = 20261225


def main(game: str, samples: list[int], agent: str = "pretrained-v0", deals: int = 0) -> None:
    """With --deals, against the plain agent. Without, the exact exploitability in an endgame."""
    torch.set_num_threads(1)
    warnings.filterwarnings("ignore", ".* was trained with")
    spec = game_spec(game)
    for count in samples:
        planner = load_agent(f"plan:agent=({agent}),samples={count}", spec)
        if not deals:
            print(f"{count}: {Endgame(spec).best_response(planner).exploitability:.3f}")
            continue
        agents = [planner, load_agent(agent, spec)]
        evaluate_paired(spec, agents, deals=2, seed=0)  # loads the kernels
        began = time.process_time()
        played = evaluate_paired(spec, agents, deals=deals, seed=SEED)
        cost, result = 1000 * (time.process_time() - began) / played.hands, played.results[0]
        margin = result.ci95[1] - result.mean
        print(f"{count}: {result.mean:+.3f} ± {margin:.3f}, {cost:.1f} ms a hand")


if __name__ == "__main__":
    typer.run(main)
