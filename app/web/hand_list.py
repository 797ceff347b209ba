"""Many hands as a list: filtered, sorted and cut into pages."""

from typing import Literal, Protocol

import numpy as np
from pydantic import BaseModel, Field

from pokerzoo.envs.arrays import Array
from pokerzoo.envs.drawing.words import short_names
from pokerzoo.envs.engine.position import Position
from pokerzoo.envs.engine.table import NOBODY
from pokerzoo.web.scenes import Json

PAGE = 50
_FAR = 2**40  # beyond any reward


class HandIndex(Protocol):
    """A record file's `RecordIndex`, or a live table's `FinishedHands`."""

    @property
    def agents(self) -> list[tuple[str, str]]: ...
    @property
    def lineups(self) -> Array: ...
    @property
    def rewards(self) -> Array: ...
    @property
    def moves(self) -> Array: ...
    def __len__(self) -> int: ...
    def positions(self, hand: int) -> list[Position]: ...


class Query(BaseModel):
    """A hand is listed if a seat meets every condition. That seat sorts it, and is followed."""

    agent: str | None = None
    seat: int | None = None
    least: float = -_FAR
    most: float = _FAR
    order: Literal["number", "worst", "best", "longest"] = "number"
    page: int = Field(0, ge=0, lt=_FAR)


def agent_labels(hands: HandIndex) -> dict[str, str]:
    """Each agent's name, and a short one."""
    names = list(dict.fromkeys(name for name, _ in hands.agents))
    return dict(zip(names, short_names(names), strict=True))


def hand_list(hands: HandIndex, query: Query) -> Json:
    labels, rewards, moves = agent_labels(hands), hands.rewards, hands.moves
    names, short = list(labels), list(labels.values())
    # Each seat's agent as a place in `names`. An empty seat is -1, and so stays NOBODY.
    seated = np.array([*(names.index(name) for name, _ in hands.agents), NOBODY])[hands.lineups]
    meets = (seated != NOBODY) & (rewards >= query.least) & (rewards <= query.most)
    if query.agent is not None:
        meets &= np.isin(seated, np.flatnonzero([name == query.agent for name in names]))
    if query.seat is not None:
        meets &= np.array([seat == query.seat for seat in range(seated.shape[1])])
    # Of several seats that meet the conditions, the one with the least rank speaks for the hand.
    ranks = {"worst": rewards, "best": -rewards}.get(query.order, -abs(rewards))
    keys = {"number": np.zeros(len(moves)), "longest": -moves}
    key = keys.get(query.order, np.where(meets, ranks, _FAR).min(axis=1))
    listed = np.flatnonzero(meets.any(axis=1))
    listed = listed[np.argsort(key[listed], kind="stable")]

    def row(hand: int) -> Json:
        seats = zip(seated[hand].tolist(), rewards[hand].tolist(), strict=True)
        results = [(short[agent], reward) for agent, reward in seats if agent != NOBODY]
        seat = int(np.where(meets[hand], ranks[hand], np.inf).argmin())
        return {"hand": hand + 1, "moves": int(moves[hand]), "results": results, "seat": seat}

    first = query.page * PAGE
    return {
        "count": len(listed),
        "first": first,
        "means": _means(short, seated[listed], rewards[listed]),
        "rows": [row(hand) for hand in listed[first : first + PAGE].tolist()],
    }


def _means(names: list[str], seated: Array, rewards: Array) -> list[tuple[str, float]]:
    """Each agent's reward per hand, over the seats that it took."""
    taken = seated != NOBODY
    counts, sums = np.bincount(seated[taken]), np.bincount(seated[taken], rewards[taken])
    return [(names[agent], float(sums[agent] / counts[agent])) for agent in np.flatnonzero(counts)]
