"""The bots that follow rules of thumb. Cow Poke's all sow alike, and differ in how they bet."""

import numpy as np

from pokerzoo.envs.arrays import Array
from pokerzoo.envs.cow_poke.observation.features import MINE, RIVAL_SHOWN
from pokerzoo.envs.cow_poke.rules.state import CALL, FOLD, NUM_PILES, RAISE
from pokerzoo.envs.israeli_poker.observation import features as columns
from pokerzoo.training.agents.base import Agent, Turns, best_legal

_STEPS_UP = ("pair", "two_pair", "trips", "straight", "full_house")


class _Heuristic(Agent):
    reads = "features"
    ignores_hole_order = True

    def is_thread_safe(self) -> bool:
        return True


class Caller(_Heuristic):
    """Always calls. Takes the best capture on offer, or else leaves the next sower the least."""

    def probabilities(self, turns: Turns) -> Array:
        blocks = self.spec.layout.decode(turns["observation"])
        scores = np.zeros(turns["action_mask"].shape)
        waiting = 0.1 * blocks["leaves_me"] - blocks["leaves_next"]
        scores[:, :NUM_PILES] = np.where(blocks["captures"], 1 + blocks["promises"], waiting)
        scores[:, CALL] = 1
        scores[:, FOLD], scores[:, RAISE] = (2 * wish for wish in self.folds_and_raises(blocks))
        return best_legal(scores, turns["action_mask"])

    def folds_and_raises(self, blocks: dict[str, Array]) -> tuple[Array | bool, Array | bool]:
        """Return where the agent wants to fold, and where it wants to raise."""
        return False, False


class Maniac(Caller):
    """Always makes the minimum raise."""

    def folds_and_raises(self, blocks: dict[str, Array]) -> tuple[Array | bool, Array | bool]:
        return False, True


class CowPokeGreedy(Caller):
    """Bets on its present cards: it raises when probably ahead, and folds when far behind."""

    def folds_and_raises(self, blocks: dict[str, Array]) -> tuple[Array | bool, Array | bool]:
        has_pair = blocks["category"][:, MINE, 0] > 0
        finished = blocks["captures_made"][:, 0] == 1
        outdrawn = blocks["promise"][:, MINE] < blocks["promise"][:, RIVAL_SHOWN]
        ahead = np.where(blocks["round"] > 0, blocks["ahead"], has_pair * 0.75)
        folds = (ahead < blocks["pot_odds"]) & (finished | outdrawn) & (blocks["round"] > 0)
        return folds, has_pair & (ahead > 0.7 + 0.1 * blocks["full_bets"].clip(max=2))


class IsraeliPokerGreedy(_Heuristic):
    """Places the card where it most improves the column's hand, its draws and its lead."""

    def probabilities(self, turns: Turns) -> Array:
        blocks = self.spec.layout.decode(turns["observation"])
        draws = 0.6 * (blocks["flush_outs"] > 0) + 0.3 * (blocks["straight_outs"] > 0)
        values = sum(blocks[name] for name in _STEPS_UP) + 0.5 * blocks["first_rank"]
        values += draws * (1 - blocks["missing"])
        values = values[:, [columns.MINE, columns.WITH_CARD]] + 0.5 * blocks["lead"]
        gains = values[:, columns.WITH_CARD] - values[:, columns.MINE]
        return best_legal(gains, turns["action_mask"])
