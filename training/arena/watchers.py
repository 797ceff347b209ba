"""Measurements taken during play: the style of each agent, and its luck."""

from collections import defaultdict

import numpy as np

from pokerzoo.envs import GameSpec, cow_poke_v0
from pokerzoo.envs.arrays import Array, copy_of
from pokerzoo.envs.engine.table_batch import Outcome, TableBatch
from pokerzoo.envs.poker.hands import CATEGORIES
from pokerzoo.envs.poker.ranking import category_of
from pokerzoo.training.arena.control_variate import NUM_TERMS, add_luck
from pokerzoo.training.arena.match import Watcher


class StyleWatcher(Watcher):
    """Counts how often each agent does something, out of the times that it could have."""

    def __init__(self, spec: GameSpec, num_agents: int):
        self._style = spec.game.style
        self._counts: dict[str, Array] = defaultdict(lambda: np.zeros((2, num_agents)))

    def before(self, rows: Array, actions: Array, probabilities: Array) -> None:
        self._before = copy_of(self.tables.array, rows)

    def after(self, rows: Array, actions: Array, outcome: Outcome) -> None:
        if self._style is None:
            return
        after = copy_of(self.tables.array, rows)
        movers = self.lineup[rows, outcome.actor]
        for name, (did, could) in self._style.of_moves(self._before, actions, after).items():
            self._count(name, movers, did, could)
        if not outcome.hand_done.any():
            return
        ended, lineup = after[outcome.hand_done], self.lineup[rows[outcome.hand_done]]
        shown = self._style.shown_hands(ended)[:, : lineup.shape[1]]
        for name, (did, could) in self._style.of_hands(ended, shown).items():
            self._count(name, lineup, did, could)
        owners = np.broadcast_to(lineup[:, :, None], shown.shape)
        for category, name in enumerate(CATEGORIES):
            self._count(name, owners, category_of(shown) == category, shown > 0)  # type: ignore[arg-type]

    def rates(self, agent: int) -> dict[str, float]:
        counts = {name: both[:, agent] for name, both in self._counts.items()}
        return {name: float(did / could) for name, (did, could) in counts.items() if could}

    def _count(self, name: str, agents: Array, did: Array, could: Array) -> None:
        counts = self._counts[name]
        counts[0] += np.bincount(agents[did & could], minlength=counts.shape[1])
        counts[1] += np.bincount(agents[could], minlength=counts.shape[1])


class ControlVariateWatcher(Watcher):
    """Sums, for each seat, how much better each random event went than it was expected to."""

    def __init__(self, spec: GameSpec):
        if spec.game is not cow_poke_v0.GAME:
            raise ValueError(f"{spec.name} has no control variate; it relies on swapping seats")

    def begin(self, tables: TableBatch, lineup: Array) -> None:
        super().begin(tables, lineup)
        self.terms = np.zeros((*lineup.shape, NUM_TERMS))

    def before(self, rows: Array, actions: Array, probabilities: Array) -> None:
        add_luck(self.tables.array, rows, actions, probabilities, self.terms)
