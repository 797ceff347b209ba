"""The strength and the CPU time of `plan` against its samples, as docs/agents.md shows them."""

import time
import warnings

import torch
import typer

from pokerzoo.envs import game_spec
from pokerzoo.training.agents import load_agent
from pokerzoo.training.arena.paired import evaluate_paired
from pokerzoo.training.arena.statistics import margin_of
from pokerzoo.training.solving import Endgame

SEED = 20261225


def main(
    game: str, samples: list[int], agent: str = "pretrained", deals: int = 0, against: str = ""
) -> None:
    """With --deals, what planning adds to the agent's reward, against itself or --against another.

    Without, the exact exploitability in an endgame.
    """
    torch.set_num_threads(1)
    warnings.filterwarnings("ignore", ".* was trained with")
    spec = game_spec(game)
    if deals:
        rival = load_agent(against or agent, spec)
        plain = evaluate_paired(spec, [load_agent(agent, spec), rival], deals=deals, seed=SEED)
    for count in samples:
        planner = load_agent(f"plan:agent=({agent}),samples={count}", spec)
        if not deals:
            print(f"{count}: {Endgame(spec).best_response(planner).exploitability:.3f}")
            continue
        evaluate_paired(spec, [planner, rival], deals=2, seed=0)  # loads the kernels
        began = time.process_time()
        played = evaluate_paired(spec, [planner, rival], deals=deals, seed=SEED)
        cost = 1000 * (time.process_time() - began) / played.hands
        gains = played.payoffs[:, 0] - plain.payoffs[:, 0]
        [margin] = margin_of(gains[:, None], played.hands, spec.options.max_loss()).half_width
        print(f"{count}: {gains.mean():+.3f} ± {margin:.3f}, {cost:.1f} ms a hand")


if __name__ == "__main__":
    typer.run(main)
