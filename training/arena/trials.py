"""Finding which of several agents wins the most from one opponent, with few deals."""

import time
from collections.abc import Callable

import numpy as np

from pokerzoo.envs import GameSpec
from pokerzoo.envs.arrays import Array
from pokerzoo.training.agents import Agent
from pokerzoo.training.arena.evaluation import spawn_seeds
from pokerzoo.training.arena.paired import evaluate_paired
from pokerzoo.training.arena.statistics import half_width

_DEALS_AFTER_ROUND = (100, 250, 600, 1200)


class Trials:
    """All entrants play the same deals in rounds. One that is clearly behind the leader stops."""

    def __init__(
        self,
        spec: GameSpec,
        rival: Agent,
        most_deals: int,
        seed: int,
        num_threads: int,
        before_round: Callable[[str], None] = lambda name: None,
    ):
        self._before_round = before_round
        self._spec, self._rival, self._num_threads = spec, rival, num_threads
        totals = [deals for deals in _DEALS_AFTER_ROUND if deals <= most_deals] or [most_deals]
        self._sizes, self._seeds = np.diff([0, *totals]).tolist(), spawn_seeds(seed, len(totals))
        self.agents: dict[str, Agent] = {}
        self.seconds_per_deal: dict[str, float] = {}  # in each one's last round
        self._rounds: dict[str, list[Array]] = {}

    def enter(self, entrants: dict[str, Agent]) -> None:
        """Add entrants, and play until one agent is clearly ahead or the rounds run out."""
        for name, agent in entrants.items():
            if name not in self.agents:
                self.agents[name], self._rounds[name] = agent, []
                self._play_round(name)
        while due := self._next_to_play():
            self._play_round(due)

    def means(self) -> dict[str, float]:
        """Return each entrant's reward per hand, over the deals that it played."""
        return {name: float(self._payoffs(name).mean()) for name in self.seconds_per_deal}

    def _next_to_play(self) -> str | None:
        means = self.means()
        leader = max(means, key=means.__getitem__)
        close = [name for name in means if name != leader and not self._is_behind(name, leader)]
        name = min([leader, *close], key=lambda each: len(self._rounds[each]))
        return name if close and len(self._rounds[name]) < len(self._sizes) else None

    def _is_behind(self, name: str, leader: str) -> bool:
        own, best = self._payoffs(name), self._payoffs(leader)
        gaps = best[: len(own)] - own[: len(best)]
        return bool(gaps.mean() >= half_width(gaps))

    def _play_round(self, name: str) -> None:
        self._before_round(name)
        number, began = len(self._rounds[name]), time.monotonic()
        played = evaluate_paired(
            self._spec,
            [self.agents[name], self._rival],
            deals=self._sizes[number],
            seed=self._seeds[number],
            num_threads=self._num_threads,
        )
        self._rounds[name].append(played.payoffs[:, 0])
        self.seconds_per_deal[name] = (time.monotonic() - began) / played.deals

    def _payoffs(self, name: str) -> Array:
        return np.concatenate(self._rounds[name])
