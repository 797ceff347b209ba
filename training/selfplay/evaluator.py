"""Evaluating a run during training, and choosing its best checkpoint."""

from collections.abc import Mapping
from contextlib import suppress
from functools import partial
from statistics import fmean

import numpy as np

from pokerzoo.envs import GameSpec
from pokerzoo.envs.arrays import Array
from pokerzoo.training.agents import Agent
from pokerzoo.training.agents.neural import agent_of
from pokerzoo.training.arena import evaluate
from pokerzoo.training.arena.evaluation import spawn_seeds
from pokerzoo.training.arena.statistics import half_width
from pokerzoo.training.networks import load_checkpoint
from pokerzoo.training.over_boards import BoardSet
from pokerzoo.training.ranges.boards import TUNING_SEED
from pokerzoo.training.selfplay.config import TrainConfig
from pokerzoo.training.selfplay.responses import approximate_exploitability
from pokerzoo.training.selfplay.run_folder import RunFolder
from pokerzoo.training.selfplay.schema import PAST, SELF
from pokerzoo.training.selfplay.trainer import Trainer

_FEWEST_DEALS_FOR_BEST = 200
_USUAL_SETS_TO_LOG, _MOST_SETS_TO_LOG = 400_000, 12_000_000  # information sets, on all the boards
Row = dict[str, float]  # of the log


class Evaluator:
    """Plays a run's checkpoints against `panel`, the fixed agents that the config names."""

    def __init__(self, config: TrainConfig, panel: Mapping[str, Agent]):
        self._config, self._panel, self._specs = config, panel, config.specs()
        self._boards = _boards_to_log(self._specs[0]) if len(self._specs) == 1 else None

    def figures(self, trainer: Trainer, run: RunFolder) -> Row:
        """Evaluate the present weights. Returns a row for the log, with the best checkpoint."""
        agent = agent_of(trainer.checkpoint().network, self._specs[0])
        deals = self._config.panel_deals
        scores = {
            f"panel/{name}": self._play(agent, rival, deals).mean().item()
            for name, rival in self._panel.items()
        }
        row = {"steps": trainer.steps, "panel": fmean(scores.values()), **scores}
        if self._config.response_steps:
            play = partial(self._play, deals=deals)
            found = approximate_exploitability(trainer, agent, self._panel, scores, play)
            row["approximate_exploitability"] = found
        evaluated = (each for each in run.log if "panel" in each)
        earlier = [each for each in evaluated if run.checkpoint_at(each["steps"]).exists()]
        if self._boards:
            row["exploitability"] = self._boards.measure(agent, self._config.threads).exploitability
            best = min([row, *earlier], key=lambda each: each.get("exploitability", np.inf))
            return row | {"best_steps": best["steps"]}
        margins = {row["steps"]: 0.0}
        for steps in self._challengers(row, earlier):
            other = agent_of(load_checkpoint(run.checkpoint_at(steps)).network, self._specs[0])
            payoffs = self._play(other, agent, max(deals, _FEWEST_DEALS_FOR_BEST))
            margins[steps] = payoffs.mean() - half_width(payoffs[:, None])[0]
        return row | {"best_steps": max(margins, key=margins.__getitem__)}

    def _challengers(self, newest: Row, earlier: list[Row]) -> list[float]:
        """List the earlier checkpoints that might be better than the newest, by their steps."""
        if not earlier:
            return []
        scores = {row["steps"]: row["panel"] for row in earlier}
        steps = {earlier[-1].get("best_steps"), max(scores, key=scores.__getitem__)}
        if not any(map(self._config.opponents.get, (SELF, PAST))):  # it does not train by self-play
            scores = {each: score for each, score in scores.items() if score > newest["panel"]}
        return sorted(scores.keys() & steps)

    def _play(self, agent: Agent, rival: Agent, deals: int) -> Array:
        """Return the payoff on each deal. Every call uses the same deals, to reduce the noise."""
        seed, deals = spawn_seeds(self._config.seed, 1)[0], max(deals // len(self._specs), 2)
        results = [evaluate(spec, [agent, rival], deals=deals, seed=seed) for spec in self._specs]
        return np.concatenate([each.payoffs[:, 0] for each in results])


def _boards_to_log(spec: GameSpec) -> BoardSet | None:
    """Return the boards for exact exploitability, which are the same in every run of a game."""
    if spec.start is None or spec.start.origin:  # with an origin, no hidden card is dealt anew
        return None
    with suppress(ValueError):  # it cannot be solved
        boards = BoardSet(spec, TUNING_SEED, budget=_USUAL_SETS_TO_LOG)
        if boards.information_sets * len(boards.boards) <= _MOST_SETS_TO_LOG:
            return boards
    return None
