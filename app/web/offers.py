"""The agents that the browser may choose from."""

from collections.abc import Sequence

from pokerzoo.envs import game_spec
from pokerzoo.envs.extras import missing_from
from pokerzoo.envs.registry import game_names
from pokerzoo.training.agents import builtin_names, load_agent


def agents_on_offer(extra_agents: Sequence[str]) -> dict[str, list[str]]:
    """By game: the built-in agents, and those of `extra_agents` that can play it."""
    unavailable = {"pretrained"} if missing_from("train") else set()
    offers = {
        game: [name for name in builtin_names(game_spec(game)) if name not in unavailable]
        for game in game_names()
    }
    for name in extra_agents:
        refusals = []
        for game, offered in offers.items():
            try:
                load_agent(name, game_spec(game))
            except ValueError as error:
                refusals.append(error)
            else:
                offered += [] if name in offered else [name]
        if len(refusals) == len(offers):
            raise refusals[0]
    return offers
