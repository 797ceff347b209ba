"""Remakes the figure and the last table of docs/solving.md. It goes on where it was stopped."""

import subprocess
import sys
import warnings
from pathlib import Path

from pokerzoo.envs import game_spec
from pokerzoo.training.exploit import exploit
from pokerzoo.training.selfplay.config import load_config
from pokerzoo.training.solving import Endgame
from pokerzoo.training.train import train

GAME, FOLDER = "cow_endgame_small", Path("runs/endgame_study")
SHORT = ["total_steps=2.5e6", "averaging=0.98"]
LEARNERS = {"PPO": ["magnet=0"], "magnetic mirror descent": []}

for learner, settings in LEARNERS.items():
    for seed, config in load_config(GAME, [*SHORT, *settings]).group(3).items():
        log = train(config, FOLDER / learner / seed, resume=True)
        print(f"{learner}, {seed}: {log[-1]['exploitability']:.3f}", flush=True)
figure = "--column", "exploitability", "--out", Path("docs/images/endgame_curves.png").resolve()
command = [sys.executable, "-m", "pokerzoo", "curves", *LEARNERS, *figure, "--title", GAME, "--log"]
subprocess.run(command, check=True, cwd=FOLDER)

warnings.filterwarnings("ignore", ".* was trained with")
agents = {f"`{name}`": name for name in ("random", "greedy", "pretrained-v0")}
agents["magnetic mirror descent, seed 0"] = (
    FOLDER / "magnetic mirror descent/seed_0/latest.safetensors"
)
endgame = Endgame(game_spec(GAME))
print("| agent | exact | `exploit` finds | by |\n|---|--:|--:|---|")
for number, (name, agent) in enumerate(agents.items()):
    out = FOLDER / f"responses_{number}"
    found = exploit(GAME, agent, out, steps=300_000, plan_deals=1_000, resume=True)
    (mean, (low, high)), exact = found.lower_bound, endgame.best_response(agent).exploitability
    print(f"| {name} | {exact:.2f} | {mean:.2f} ({low:.2f} to {high:.2f}) | {found.chosen} |")
