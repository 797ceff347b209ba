"""Game-specific help for the search. The base class `GameKnowledge` works for any game."""

from typing import Any

import numpy as np

from pokerzoo.envs import cow_poke_v0, israeli_poker_v0
from pokerzoo.envs.arrays import Array
from pokerzoo.envs.cow_poke.rules.state import CALL, UP_CARDS, is_race
from pokerzoo.envs.engine.game import Game
from pokerzoo.envs.engine.layout import FACE_DOWN
from pokerzoo.envs.engine.table import NOBODY
from pokerzoo.envs.israeli_poker.rules.state import (
    CARDS_EACH,
    CARDS_IN_PLAY,
    CARDS_IN_ROW,
    NUM_COLUMNS,
)
from pokerzoo.envs.poker.cards import NUM_CARDS
from pokerzoo.training.agents.base import Agent
from pokerzoo.training.agents.cow_poke.sowing import SowingSearch
from pokerzoo.training.agents.planning.history import UNSEEN, Moves, SeenHistory
from pokerzoo.training.agents.planning.lone_sowings import LoneSowings
from pokerzoo.training.agents.planning.waits import find_waits

Blocks = dict[str, Array]  # a batch of raw observations, decoded
_LONGEST_WAIT = 40  # sowings, in a rollout


class GameKnowledge:
    """The defaults, which a game's subclass may override."""

    needs_history = True
    caution = 0.05  # see `cautious_step`
    keeps_beliefs = False  # between turns; this helps if a seat often sees no new card

    def history(self, blocks: Blocks) -> SeenHistory:
        """Read the hands so far from the observations, if `needs_history` is false."""
        raise NotImplementedError

    def table_fields(self, blocks: Blocks) -> dict[str, Any]:
        """Read the tables' options from the observations, as they may differ from the agent's."""
        return {}

    def is_searched(self, blocks: Blocks, masks: Array) -> Array:
        """Return which turns are near enough to the end of the hand for rollouts."""
        return np.ones(len(masks), bool)

    def is_screened(self, moves: Moves, model: Agent) -> Array:
        """Return which moves the model need only be asked about for a few holdings: see `waits`."""
        return np.zeros(len(moves.hands), bool)

    def shorten_rollouts(self, tables: Array) -> None:
        """Keep the rollouts from these tables short."""

    def lone_sowings(self, model: Agent) -> LoneSowings | None:
        """Return a cache of the moves that rollouts need not ask `model` about, if it has any."""
        return None

    def with_own_search(self, agent: Agent) -> Agent:
        """Wrap `agent` in the game's own search, if it has one."""
        return agent

    def without_own_search(self, agent: Agent) -> Agent:
        """Undo `with_own_search`."""
        return agent


class IsraeliPokerKnowledge(GameKnowledge):
    needs_history = False
    caution = 0.002  # little is lost by being predictable

    def history(self, blocks: Blocks) -> SeenHistory:
        dealing = blocks["dealing"].astype(np.int64)
        hands, places = np.arange(len(dealing))[:, None], np.arange(CARDS_IN_PLAY)
        sides, numbers = (places + dealing[:, None]) % 2, places // 2
        columns = blocks["placements"][hands, sides, numbers].astype(np.int64) - 1
        spots = numbers - numbers % NUM_COLUMNS + columns
        cards, placed = blocks["board"][hands, sides, spots] - 1, columns != NOBODY
        decks = np.full((len(dealing), NUM_CARDS), UNSEEN, np.int8)
        decks[:, :CARDS_IN_PLAY] = np.where(placed & (cards != FACE_DOWN), cards, UNSEEN)
        decks[hands[:, 0], placed.sum(axis=1)] = blocks["card"] - 1
        actions = columns[:, CARDS_IN_ROW : placed.sum(axis=1).max()]
        no_draws = np.full((len(decks), actions.shape[1] + 1), NOBODY)
        return SeenHistory(decks, 1 - dealing, actions, no_draws)

    def table_fields(self, blocks: Blocks) -> dict[str, Any]:
        wild_ranks = blocks["wild_ranks"] @ (1 << np.arange(blocks["wild_ranks"].shape[1]))
        named_alike = "hidden_row", "majority", "sweep_multiplier"
        return {"wild_ranks": wild_ranks, **{name: blocks[name] for name in named_alike}}

    def is_searched(self, blocks: Blocks, masks: Array) -> Array:
        """Search in the last row."""
        return np.asarray(blocks["placements"][:, 0, CARDS_EACH - NUM_COLUMNS - 1] > 0)


class CowPokeKnowledge(GameKnowledge):
    keeps_beliefs = True

    def table_fields(self, blocks: Blocks) -> dict[str, Any]:
        named_alike = "num_players", "limit", "ante", "bet", "max_bets", "max_quiet_sows"
        fields = {name: blocks[name] for name in (*named_alike, "sow_from_top")}
        return {"starting_stack": blocks["stacks"] + blocks["committed"], **fields}

    def is_searched(self, blocks: Blocks, masks: Array) -> Array:
        """Search the bets at which at most one sower is left."""
        sowers = (blocks["live"] > 0) & (blocks["up_cards"][:, :, UP_CARDS - 1] == 0)
        return np.asarray((masks[:, CALL] > 0) & (sowers.sum(axis=1) <= 1))

    def is_screened(self, moves: Moves, model: Agent) -> Array:
        waits = super().is_screened(moves, model)
        if getattr(getattr(model, "network", None), "waits_in_secret", False):
            find_waits(moves.tables, moves.actions, waits)
        return waits

    def shorten_rollouts(self, tables: Array) -> None:
        soon = tables["quiet_sows"] + _LONGEST_WAIT
        tables["max_quiet_sows"] = np.minimum(tables["max_quiet_sows"], soon)

    def lone_sowings(self, model: Agent) -> LoneSowings | None:
        network = getattr(model, "network", None)
        if not getattr(network, "sows_by_search", False):
            return None
        knows_rule = getattr(network, "knows_rule", False) or not is_race(model.spec.options)
        return LoneSowings() if knows_rule else None

    def with_own_search(self, agent: Agent) -> Agent:
        return SowingSearch(agent)

    def without_own_search(self, agent: Agent) -> Agent:
        assert isinstance(agent, SowingSearch)
        return agent.agent


_KNOWLEDGE = {cow_poke_v0.GAME: CowPokeKnowledge(), israeli_poker_v0.GAME: IsraeliPokerKnowledge()}


def knowledge_of(game: Game) -> GameKnowledge:
    return _KNOWLEDGE.get(game, GameKnowledge())
