"""The `search` bots. Their searches are in `pokerzoo.training.frozen`."""

import threading
from collections.abc import Callable
from functools import partial
from typing import ClassVar

import numpy as np

from pokerzoo.envs import GameSpec
from pokerzoo.envs.arrays import Array
from pokerzoo.envs.cow_poke.rules.state import CALL, is_race
from pokerzoo.envs.engine.resources import Threads
from pokerzoo.training.agents.base import Agent, Seed, Turns, best_legal
from pokerzoo.training.frozen.cow_poke.bot import find_chances
from pokerzoo.training.frozen.cow_poke.bot_bets import betting_probabilities
from pokerzoo.training.frozen.israeli_poker.bot import find_gains

_SAMPLES_PER_BURST = 100_000
_SAMPLES_IN_ROLLOUTS = 8


class SearchAgent(Agent):
    """An agent that deals out the unseen cards `samples` times for each decision."""

    settings: ClassVar = {"samples": (300, 1, 1_000_000)}

    def __init__(self, spec: GameSpec, seed: Seed, samples: int):
        super().__init__(spec, seed)
        self.samples = samples

    @property  # type: ignore[misc]
    def sketch(self) -> Agent:
        return type(self)(self.spec, 0, min(self.samples, _SAMPLES_IN_ROLLOUTS))

    def _scores(self, search: Callable[..., None], turns: Turns) -> Array:
        """Run a search that scores each move, with a new key for each turn's random numbers."""
        masks = turns["action_mask"]
        keys, scores = self.random.integers(2**63, size=len(masks)), np.zeros(masks.shape)
        run_in_bursts(self.threads, search, self.samples, turns["observation"], masks, keys, scores)
        return scores


class CowPokeSearch(SearchAgent):
    """Looks two sowings ahead for the best chance of winning, and bets on that chance.

    This is version 0. It assumes `lone_sower="free"`, whatever the table's rule is.
    """

    knows_rule = False

    def probabilities(self, turns: Turns) -> Array:
        race, masks = self.knows_rule and is_race(self.spec.options), turns["action_mask"]
        chances = self._scores(partial(find_chances, self.samples, race), turns)
        probabilities = best_legal(chances, masks)
        betting = masks[:, CALL] == 1
        if betting.any():
            layout = self.spec.layout
            blocks = layout.decode(turns["observation"][betting, : layout.raw_size])
            equity = chances[betting, CALL]
            probabilities[betting] = betting_probabilities(blocks, equity, masks[betting])
        return probabilities


class CowPokeSearchV1(CowPokeSearch):
    """Also knows which few pairs a lone sower can capture in the race."""

    knows_rule = True


class IsraeliPokerSearch(SearchAgent):
    """Puts the card where it raises the column's chance of winning most.

    The chance is found by filling both facing columns with random unseen cards.
    """

    def probabilities(self, turns: Turns) -> Array:
        gains = self._scores(partial(find_gains, self.samples), turns)
        return best_legal(gains, turns["action_mask"])


def run_in_bursts(
    threads: Threads, search: Callable[..., None], samples: int, *arrays: Array
) -> None:
    """Call `search` as `threads.run` does, but on few rows at a time.

    Ctrl-C cannot interrupt a kernel, so the more `samples` each row takes, the fewer go in a call.
    """
    rows, stopped = max(_SAMPLES_PER_BURST // samples, 1), threading.Event()

    def run_part(*parts: Array) -> None:
        try:
            for start in range(0, len(parts[0]), rows):
                if not stopped.is_set():
                    search(*(part[start : start + rows] for part in parts))
        except BaseException:
            stopped.set()  # `threads` waits for the other parts before it passes this on
            raise

    try:
        threads.run(run_part, *arrays)
    finally:
        stopped.set()
