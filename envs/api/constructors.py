"""The functions that a module such as `cow_poke_v0` offers."""

from dataclasses import dataclass
from typing import Any

from pokerzoo.envs.api.aec import CardGameEnv
from pokerzoo.envs.api.batch import BatchEnv
from pokerzoo.envs.api.parallel import ParallelCardGameEnv
from pokerzoo.envs.engine.game import Game
from pokerzoo.envs.engine.position import Position
from pokerzoo.envs.poker.cards import Cards


@dataclass(frozen=True)
class Constructors:
    """Each takes the game's options, `start` among them, and `features` and `encoding`."""

    game: Game

    def env(
        self, *, render_mode: str | None = None, on_illegal: str = "raise", **options: Any
    ) -> CardGameEnv:
        """A PettingZoo AEC environment."""
        return CardGameEnv(self.game.spec(**options), render_mode, on_illegal)

    def parallel_env(self, **arguments: Any) -> ParallelCardGameEnv:
        """A PettingZoo Parallel environment, with the arguments of `env`."""
        return ParallelCardGameEnv(self.env(**arguments))

    def batch_env(
        self,
        num_envs: int = 1,
        seed: int | None = None,
        *,
        on_illegal: str = "raise",
        num_threads: int = 1,
        history: bool = False,
        **options: Any,
    ) -> BatchEnv:
        """Many tables, stepped together. With `history` they keep what `history_tokens` needs."""
        return BatchEnv(self.game.spec(**options), num_envs, seed, on_illegal, num_threads, history)

    def position(
        self,
        seed: int | None = None,
        *,
        deck: Cards | None = None,
        dealer: int | None = None,
        **options: Any,
    ) -> Position:
        """A freshly dealt position, for search code."""
        return Position(self.game.spec(**options), seed, deck, dealer)
