"""Asking an agent for its policy at the information sets of a subgame."""

import sys
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from functools import cached_property, partial
from itertools import product
from typing import Any, NamedTuple

import numpy as np

from pokerzoo.envs import GameSpec, Position
from pokerzoo.envs.arrays import Array
from pokerzoo.envs.engine.resources import Threads
from pokerzoo.envs.engine.turns import observe_for
from pokerzoo.training.ranges.asking import policy_at
from pokerzoo.training.ranges.bayes import own_reach
from pokerzoo.training.ranges.histories import Histories
from pokerzoo.training.ranges.holdings import Places
from pokerzoo.training.ranges.replay import Replay
from pokerzoo.training.ranges.tree import Tree
from pokerzoo.training.ranges.walk import NONE
from pokerzoo.training.solving.strategies import Strategies

Turns = dict[str, Array]
# Small batches suit the cache. Large ones suit a large tree's threads, which share the GIL.
_SMALL_BATCH, _LARGE_BATCH, _CHOICES_FOR_LARGE, _TOKENS_PER_BATCH = 2**11, 2**13, 10_000, 2**18
_RULED_OUT = 1e-20  # of the mean weight: what is left of a holding that cannot explain a move


class Arrival(NamedTuple):
    """How one seat came to the root.

    Attributes:
        reach: Its chance of having made its moves, up to a constant, as [members, orders,
            holdings]. A mixture's members are weighted by their shares, or share one row.
        past: The moves, for an agent with memory to be led through, or None if it begins afresh.
    """

    reach: Array
    past: Replay | None = None

    @property
    def range(self) -> Array:
        return np.asarray(self.reach.sum(axis=0).mean(axis=0))

    def for_another_agent(self) -> "Arrival":
        return Arrival(self.reach.sum(axis=0, keepdims=True))


class Questions:
    """The turns that one seat may face. `order` 1 swaps its hole cards, where they are a pair."""

    def __init__(self, tree: Tree, seat: Strategies):
        self._tree, self._seat = tree, seat
        kinds, self._kinds = np.unique(tree.nodes["seen"][seat.nodes], return_inverse=True)
        self._places = [tree.seen[kind][seat.seat] for kind in kinds]
        self._first_decks = np.cumsum([0, *map(tree.holdings.count, self._places)])

    def even_arrival(self) -> Arrival:
        return Arrival(np.ones((1, self._tree.holdings.orders, self._seat.root.stop)))

    def arrival_of(self, agent: Any, known: GameSpec) -> Arrival:
        """Weigh the moves of the tree's start that come after those of the game `known`."""
        tree, seat = self._tree, self._seat.seat
        past = Replay.of_position(Position(tree.spec, 0), None, agent.reads_history, known)
        decks = self._decks_of([tree.seen[tree.nodes["seen"][0]][seat]])
        orders, holdings = self.orders_for(agent), self._seat.root.stop
        reach = own_reach(past, agent, seat, decks[: orders * holdings]).T * (orders * holdings)
        reach = np.where(reach < _RULED_OUT, 0, reach).reshape(-1, orders, holdings)
        return Arrival(reach.repeat(tree.holdings.orders // orders, axis=1), past)

    def plan_of(
        self,
        agent: Any,
        arrival: Arrival,
        threads: Threads,
        advance: Callable[[float], None] = lambda share: None,
    ) -> Array:
        """Return an agent's plan. `advance` is told each share of the work as it is done.

        Plans can be averaged, so the members of a mixture, and the two orders of a pair, are each
        asked as an agent of their own.
        """
        shares, members = zip(*agent.components(), strict=True)
        reach = arrival.reach
        reach = reach if len(reach) > 1 else reach * np.reshape(shares, (-1, 1, 1))
        count, total = sum(map(self.orders_for, members)), None
        for member, own in zip(members, reach, strict=True):
            roots = self.roots_for(member, own)
            for order, root in enumerate(roots / len(roots)):
                asking = partial(self._ask, member, order, arrival.past), root
                plan = self._seat.plan_of(
                    *asking, _threads_for(member, threads), lambda done: advance(done / count)
                )
                total = plan if total is None else np.add(total, plan, out=total)
                del plan  # before the next one is made
        assert total is not None
        return total

    def policy_of(self, agent: Any, order: int, threads: Threads) -> Array:
        """Return the policy of an agent without memory, as a vector."""
        asking = partial(self._ask, agent, order, None)
        return self._seat.tabulated(asking, _threads_for(agent, threads))

    def orders_for(self, agent: Any) -> int:
        """Return the number of orders of its hole cards in which an agent must be asked."""
        return 1 if agent.ignores_hole_order else self._tree.holdings.orders

    def roots_for(self, agent: Any, root: Array) -> Array:
        """Return a range, given as [orders, holdings], with a row for each order asked."""
        return root if self.orders_for(agent) > 1 else root.mean(axis=0, keepdims=True)

    def turns(self, reader: Any, choices: Array, holdings: Array, orders: Array) -> Turns:
        """Return these information sets as the turns that `reader`, an agent, would be given."""
        return self._turns(reader, choices, self._decks_for(choices, holdings, orders))

    @property
    def history_length(self) -> int:
        return self._histories.length

    def histories(self, choices: Array, holdings: Array, order: int) -> Array:
        """Return the tokens of these information sets."""
        return self._histories.tokens(choices, self._decks_for(choices, holdings, order))

    def batches(self, count: int, with_history: bool) -> Iterator[slice]:
        """Split so many information sets into equal batches, which are smaller with histories."""
        size = _LARGE_BATCH if len(self._seat.nodes) > _CHOICES_FOR_LARGE else _SMALL_BATCH
        if with_history:
            size = max(min(size, _TOKENS_PER_BATCH // self.history_length), 1)
        parts = -(-count // size)
        return (slice(count * n // parts, count * (n + 1) // parts) for n in range(parts))

    def _ask(
        self, agent: Any, order: int, past: Replay | None, choices: Array, holdings: Array
    ) -> Array:
        """Return the probabilities of an agent that is no mixture, as [sets, actions]."""
        answers = np.empty((len(choices), self._tree.spec.num_actions))
        for part in self.batches(len(choices), agent.reads_history):
            decks = self._decks_for(choices[part], holdings[part], order)
            if agent.keeps_memory:
                self._lead_up_to(agent, past, choices[part], decks)
            answers[part] = agent.probabilities(self._turns(agent, choices[part], decks))
        return answers

    def _lead_up_to(self, agent: Any, past: Replay | None, choices: Array, decks: Array) -> None:
        """Show an agent its earlier turns. Each of the choices must follow equally many."""
        rows, line = np.arange(len(choices)), [choices]
        agent.reset(rows)
        for choice in past.choices_of(0, self._seat.seat) if past else ():
            assert past
            policy_at(agent, past.tables_before(np.full_like(rows, choice), decks), rows, rows)
        while (earlier := self._seat.earlier[line[0]])[0] != NONE:
            line.insert(0, earlier)
        for earlier in line[:-1]:
            agent.probabilities(self._turns(agent, earlier, decks))

    def _turns(self, reader: Any, choices: Array, decks: Array) -> Turns:
        tables = self._tree.tables_at(self._seat.nodes[choices], decks)
        observations, masks = observe_for(reader, tables, tables.rows)
        turns = {"observation": observations, "action_mask": masks, "table": tables.rows}
        if reader.reads_history:
            turns["history"] = self._histories.tokens(choices, decks)
        return turns | {"seat": np.full(len(choices), self._seat.seat)}

    def _decks_for(self, choices: Array, holdings: Array, order: int | Array) -> Array:
        rows = self._first_decks[-1] * order + self._first_decks[self._kinds[choices]] + holdings
        return np.asarray(self._decks.take(rows, axis=0))

    def _decks_of(self, kinds: list[Places]) -> Array:
        """Return a deck for each holding, by order, by the places seen, and by its number."""
        holdings = self._tree.holdings
        both = product((1, -1)[: holdings.orders], kinds)
        return np.concatenate([holdings.decks(at[::way], holdings.picks(at)) for way, at in both])

    @cached_property
    def _decks(self) -> Array:
        return self._decks_of(self._places)

    @cached_property
    def _histories(self) -> Histories:
        return Histories(self._tree, self._seat.nodes, self._seat.seat)


def _threads_for(agent: Any, threads: Threads) -> Threads:
    """Return the threads that may ask an agent. If it must be asked in turn, lend them to it."""
    if agent.is_thread_safe():
        return threads
    if not agent.keeps_memory:
        agent.threads = threads
    return Threads(1)


@contextmanager
def one_torch_thread() -> Iterator[None]:
    """Keep torch, if it is in use, from competing with our threads and from changing its sums."""
    with ExitStack() as undo:
        if (torch := sys.modules.get("torch")) and (threads := torch.get_num_threads()) > 1:
            undo.callback(torch.set_num_threads, threads)
            torch.set_num_threads(1)
        yield
