"""OpenSpiel's NFSP beside ours, for the same steps. Needs the extras `train` and `openspiel`.

python -m benchmarks.nfsp [--steps 300000]
"""

import tempfile
import time
from typing import Any

import torch
import typer
from open_spiel.python import rl_environment
from open_spiel.python.pytorch import nfsp

from pokerzoo.envs import game_spec
from pokerzoo.envs.openspiel import load_game
from pokerzoo.training.agents import from_openspiel
from pokerzoo.training.selfplay.config import load_config
from pokerzoo.training.solving import Endgame
from pokerzoo.training.train import train

GAME = "cow_endgame_small"
LEDUC_SETTINGS = {  # of OpenSpiel's own example, but for a reservoir that this budget never fills
    "hidden_layers_sizes": [128],
    "reservoir_buffer_capacity": 200_000,
    "replay_buffer_capacity": 200_000,
    "anticipatory_param": 0.1,
    "update_target_network_every": 19_200,
    "epsilon_start": 0.06,
    "epsilon_end": 0.001,
    "epsilon_decay_duration": 20_000_000,
}


class AveragePolicy:
    def __init__(self, agents: list[nfsp.NFSP]):
        self.agents = agents

    def action_probabilities(self, state: Any) -> dict[int, float]:
        seat, legal = state.current_player(), state.legal_actions()
        seen = {
            "info_state": {seat: state.information_state_tensor()},
            "legal_actions": {seat: legal},
        }
        with self.agents[seat].temp_mode_as(nfsp.MODE.AVERAGE_POLICY):
            step = rl_environment.TimeStep(seen, None, None, None)
            probabilities = self.agents[seat].step(step, is_evaluation=True).probs
        return {action: probabilities[action] for action in legal}


def theirs(steps: int) -> Any:
    env = rl_environment.Environment(load_game(GAME))
    env.seed(0)
    (size,), actions = env.observation_spec()["info_state"], env.action_spec()["num_actions"]
    agents = [nfsp.NFSP(seat, size, actions, seed=seat, **LEDUC_SETTINGS) for seat in (0, 1)]
    while steps > 0:
        step = env.reset()
        while not step.last():
            seat = step.current_player()
            steps -= len(step.observations["legal_actions"][seat]) > 1  # as we count steps
            step = env.step([agents[seat].step(step).action])
        for agent in agents:
            agent.step(step)
    return from_openspiel(AveragePolicy(agents))


def ours(steps: int, folder: str) -> str:
    settings = "algorithm=nfsp", f"total_steps={steps}", "evaluations=1"
    train(load_config(GAME, settings), folder)
    return folder


def main(steps: int = 300_000) -> None:
    torch.set_num_threads(1)
    endgame = Endgame(game_spec(GAME))
    print("| NFSP | CPU seconds | exploitability |\n|---|--:|--:|")
    with tempfile.TemporaryDirectory() as folder:
        learners = {"OpenSpiel's": lambda: theirs(steps), "ours": lambda: ours(steps, folder)}
        for name, learn in learners.items():
            began = time.process_time()
            agent, seconds = learn(), time.process_time() - began
            print(f"| {name} | {seconds:.0f} | {endgame.best_response(agent).exploitability:.2f} |")


if __name__ == "__main__":
    typer.run(main)
