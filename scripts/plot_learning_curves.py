"""Draw a group of runs, as `pokerzoo train --seeds 3` makes, against its panel."""

import argparse
from pathlib import Path

from pokerzoo.training.arena.plots import learning_curves
from pokerzoo.training.selfplay.config import load_config
from pokerzoo.training.storage.runs import CONFIG, runs_in

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("group", type=Path)
parser.add_argument("picture", type=Path)
arguments = parser.parse_args()

runs = runs_in(arguments.group)
config = load_config(runs[0] / CONFIG)
game = config.specs()[0].game
label = f"{game.unit} a hand against {', '.join(config.panel)}"
figure = learning_curves({f"{game.title}, {len(runs)} seeds": runs}, label)
figure.savefig(arguments.picture, dpi=100)
