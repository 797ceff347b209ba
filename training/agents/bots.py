"""The scripted agents, listed by the version of the game whose observations they read."""

from pokerzoo.envs import cow_poke_v0, israeli_poker_v0
from pokerzoo.envs.engine.game import Game
from pokerzoo.training.agents.base import Agent, RandomAgent
from pokerzoo.training.agents.heuristics import Caller, CowPokeGreedy, IsraeliPokerGreedy, Maniac
from pokerzoo.training.agents.search_bots import CowPokeSearch, CowPokeSearchV1, IsraeliPokerSearch

Bots = dict[str, list[type[Agent]]]  # by name, oldest version first; versions never change

_BOTS: dict[Game, Bots] = {
    cow_poke_v0.GAME: {
        "greedy": [CowPokeGreedy],
        "caller": [Caller],
        "maniac": [Maniac],
        "search": [CowPokeSearch, CowPokeSearchV1],
    },
    israeli_poker_v0.GAME: {"greedy": [IsraeliPokerGreedy], "search": [IsraeliPokerSearch]},
}


def bots_for(game: Game) -> Bots:
    """Return the scripted agents that can play `game`."""
    return {"random": [RandomAgent], **_BOTS.get(game, {})}
