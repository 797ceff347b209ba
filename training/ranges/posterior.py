"""The public function `ranges`."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from pokerzoo.envs import Position, cow_poke_v0
from pokerzoo.envs.arrays import Array
from pokerzoo.envs.checks import checked_seed, shown, whole_number
from pokerzoo.envs.compile.bits import bit_indices
from pokerzoo.training.ranges.bayes import NO_NOISE, ROUGH, Reach, weigh
from pokerzoo.training.ranges.removal import deal, with_removal
from pokerzoo.training.ranges.replay import Replay

_MOST_HOLDINGS = 100_000  # Israeli Poker's last row has up to 95,040
_HOLDINGS_ASKED_TWICE = 500
_MOST_DECKS = 10_000
_RULED_OUT = 1e-24  # what is left of a holding that cannot explain a move: see `NO_NOISE`


@dataclass(frozen=True, eq=False)
class Range:
    """What one seat may hold face down or in hand. Cards that the observer knows are certain.

    Attributes:
        holdings: The possible cards as numbers, with shape `[H, cards]`. In Cow Poke each pair
            comes once, the lower number first. In Israeli Poker they are in the order drawn.
        probabilities: The probability of each holding, with shape `[H]`.
        places: The places in the deck at which these cards lie.
        exact: False if anything was sampled: the holdings, the cards that other seats take away, or
            the answers of an agent such as `search`.
    """

    holdings: Array
    probabilities: Array
    places: tuple[int, ...]
    exact: bool


class Ranges(Sequence[Range]):
    """The result of `ranges`: a sequence with a `Range` for each seat."""

    def __init__(self, by_seat: list[Range], seen: Array, reaches: list[Reach]):
        self._by_seat, self._seen, self._reaches = by_seat, seen, reaches

    def __len__(self) -> int:
        return len(self._by_seat)

    def __getitem__(self, seat: Any) -> Any:
        return self._by_seat[seat]

    def __repr__(self) -> str:
        return f"Ranges({self._by_seat})"

    def deal(self, count: int, seed: int | None = None) -> Array:
        """Deal the unseen cards anew, drawing all the seats' holdings together.

        Args:
            count: The number of decks, up to 10,000.
            seed: Fixes the sample. By default the operating system supplies one.

        Returns:
            Whole decks as card numbers, with shape `[count, 52]`. The seen cards stay in place.
        """
        count = whole_number("count", count, 1, _MOST_DECKS)
        return deal(self._seen, self._reaches, count, np.random.default_rng(checked_seed(seed)))


def ranges(
    position: Position, agents: Sequence[Any], observer: int | None = None, *, seed: int | None = 0
) -> Ranges:
    """Work out what each seat may hold, by Bayes' rule on the agents' own probabilities.

    The evidence is the moves of the current hand, apart from those of a start that the agents are
    told of. If no holding explains all of a seat's moves, its range has the holdings that leave the
    fewest unexplained.

    No two seats hold the same card, so each seat's moves bear on every range. That is exact for up
    to four hidden hands once Cow Poke's piles are laid, and for two before. Beyond that it is
    sampled, and so are the holdings if there are more than 100,000, as under `hidden_row=4`. If an
    agent samples its answers, as `search` and `plan` do, at least 30% of its moves are taken to be
    random. In all these cases the range's `exact` is false.

    Args:
        position: The position, which does not change.
        agents: The agent in each seat, as anything that `load_agent` takes.
        observer: The seat whose cards are known, or None to know only the public cards.
        seed: The seed for any sampling, or None for a random one.

    Returns:
        A `Range` for each seat.

    Examples:
        >>> position = cow_poke_v0.position(seed=1)
        >>> rival = ranges(position, ["greedy", "greedy"], observer=0)[1]
        >>> rival.holdings.shape, rival.exact
        ((1225, 2), True)
    """
    from pokerzoo.training.agents.loading import load_agent  # agents are built on this package

    if not isinstance(position, Position):
        raise ValueError(f"expected a Position, such as env.position(), not {shown(position)}")
    seats, random = position.game_spec.num_players, np.random.default_rng(checked_seed(seed))
    if isinstance(agents, str) or not isinstance(agents, Sequence) or len(agents) != seats:
        raise ValueError(f"give a list of {seats} agents, one for each seat, not {shown(agents)}")
    if observer is not None:
        observer = whole_number("observer", observer, 0, seats - 1)

    players = [load_agent(agent, position.game_spec, seed) for agent in agents]
    replay = Replay.of_position(position, observer, any(each.reads_history for each in players))
    reaches = [
        Reach.before_any_move(replay, 0, seat, _MOST_HOLDINGS, random) for seat in range(seats)
    ]
    hiding = [reach for reach in reaches if reach.places]
    steady = [_weigh_seat(replay, reach, players[reach.seat]) for reach in hiding]

    by_seat, turned_up = [], _public_before_the_end(position)
    for reach in reaches:
        probabilities: Array = np.ones(1)
        exact = True
        if reach.places:
            others = [other for other in hiding if other is not reach]
            probabilities, exact = with_removal(reach, others, random)
            exact &= all(steady)
            probabilities[probabilities < _RULED_OUT] = 0
        places = bit_indices(int(replay.tables.array["private"][0, reach.seat]) & ~turned_up)
        holdings = reach.decks[:, places].astype(np.int64)
        if position.game_spec.game is cow_poke_v0.GAME:
            holdings, orders = np.unique(np.sort(holdings), axis=0, return_inverse=True)
            probabilities = np.bincount(orders, probabilities)
        by_seat.append(Range(holdings, probabilities, tuple(places), exact))
    return Ranges(by_seat, replay.seen.decks[0], hiding)


def _weigh_seat(replay: Replay, reach: Reach, agent: Any) -> bool:
    """Weigh a seat's holdings, and tell whether by the agent's true probabilities.

    One that samples, as `search` does, answers differently when asked again, and a single answer
    must then rule nothing out. For one that is too slow to ask, its sketch stands in.
    """
    if agent.slow_turns and agent.sketch is not agent:
        weigh(replay, [reach], agent.sketch, ROUGH)
        return False
    some = reach.decks[:: 1 + len(reach.decks) // _HOLDINGS_ASKED_TWICE]
    first, again = (replace(reach, decks=some) for _ in range(2))
    for probe in first, again:
        weigh(replay, [probe], agent)
    if (steady := np.allclose(first.weights, again.weights)) and len(some) == len(reach.decks):
        reach.joint = first.joint
    else:
        weigh(replay, [reach], agent, NO_NOISE if steady else ROUGH)
    return steady


def _public_before_the_end(position: Position) -> int:
    """Return the public places, without those that a showdown has turned up."""
    return int(position.hands[-1].events[-2 if position.done else -1].public)
