"""Asking an agent for its policy at the information sets of a subgame."""

import sys
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from functools import cached_property, partial
from itertools import product
from typing import Any

import numpy as np

from pokerzoo.envs.arrays import Array
from pokerzoo.envs.engine.resources import Threads
from pokerzoo.envs.engine.turns import observe_for
from pokerzoo.training.ranges.histories import Histories
from pokerzoo.training.ranges.tree import Tree
from pokerzoo.training.ranges.walk import NONE
from pokerzoo.training.solving.strategies import Strategies

Turns = dict[str, Array]
_SETS_PER_QUESTION, _TOKENS_PER_QUESTION = 2**10, 2**18


class Questions:
    """The turns that one seat may face. `order` 1 swaps its hole cards, where they are a pair."""

    def __init__(self, tree: Tree, seat: Strategies):
        self._tree, self._seat = tree, seat
        kinds, self._kinds = np.unique(tree.nodes["seen"][seat.nodes], return_inverse=True)
        self._places = [tree.seen[kind][seat.seat] for kind in kinds]
        self._first_decks = np.cumsum([0, *map(tree.holdings.count, self._places)])

    def turns(self, reader: Any, choices: Array, holdings: Array, orders: Array) -> Turns:
        """Return these information sets as the turns that `reader`, an agent, would be given."""
        return self._turns(reader, choices, self._decks_for(choices, holdings, orders))

    def histories(self, choices: Array, holdings: Array, order: int) -> Array:
        """Return the tokens of these information sets."""
        return self._histories.tokens(choices, self._decks_for(choices, holdings, order))

    def batches(
        self, reader: Any, choices: Array, holdings: Array
    ) -> Iterator[tuple[Array, Array]]:
        """Split information sets into batches that fit the processor's cache."""
        size = _SETS_PER_QUESTION
        if reader.reads_history:
            size = max(min(size, _TOKENS_PER_QUESTION // self._histories.length), 1)
        return (
            (choices[at : at + size], holdings[at : at + size])
            for at in range(0, len(choices), size)
        )

    def ask(self, agent: Any, order: int, choices: Array, holdings: Array) -> Array:
        """Return the probabilities of an agent that is no mixture, as [sets, actions].

        An agent with memory is first led through its earlier turns, of which all must have as many.
        """
        answers = []
        for part, own in self.batches(agent, choices, holdings):
            decks, line = self._decks_for(part, own, order), [part]
            if agent.keeps_memory:
                agent.reset(None)
                while (earlier := self._seat.earlier[line[0]])[0] != NONE:
                    line.insert(0, earlier)
            answers.append([agent.probabilities(self._turns(agent, at, decks)) for at in line][-1])
        return np.concatenate(answers, dtype=np.float64)

    def orders_for(self, agent: Any) -> int:
        """Return the number of orders of its hole cards in which an agent must be asked."""
        return 1 if getattr(agent, "ignores_hole_order", False) else self._tree.holdings.orders

    def roots_for(self, agent: Any, root: Array) -> Array:
        """Return a range, given as [orders, holdings], with a row for each order asked."""
        return root if self.orders_for(agent) > 1 else root.mean(axis=0, keepdims=True)

    def root_of(self, agent: Any) -> Array:
        """Return the chance that an agent makes the seat's moves so far, as [orders, holdings]."""
        return np.ones((self._tree.holdings.orders, self._seat.root.stop))

    def policy_of(self, agent: Any, order: int, threads: Threads) -> Array:
        """Return the policy of an agent without memory, as a vector."""
        return self._seat.tabulated(partial(self.ask, agent, order), _threads_for(agent, threads))

    def plan_of(
        self,
        agent: Any,
        root_of: Callable[[Any], Array],
        threads: Threads,
        advance: Callable[[float], None] = lambda share: None,
    ) -> Array:
        """Return an agent's plan. `root_of` gives a member's range, as [orders, holdings].

        Plans can be averaged, so the members of a mixture, and the two orders of a pair, are each
        asked as an agent of their own. `advance` is told each share of the work as it is done.
        """
        members = [(share, member) for share, member in agent.components() if share]
        count, total = sum(self.orders_for(member) for _, member in members), None
        for share, member in members:
            roots = self.roots_for(member, root_of(member))
            for order, root in enumerate(roots * (share / len(roots))):
                asking = partial(self.ask, member, order), root, _threads_for(member, threads)
                plan = self._seat.plan_of(*asking, lambda done: advance(done / count))
                total = plan if total is None else np.add(total, plan, out=total)
                del plan  # before the next one is made
        assert total is not None
        return total

    def _turns(self, reader: Any, choices: Array, decks: Array) -> Turns:
        tables = self._tree.tables_at(self._seat.nodes[choices], decks)
        observations, masks = observe_for(reader, tables, tables.rows)
        turns = {"observation": observations, "action_mask": masks, "table": tables.rows}
        if reader.reads_history:
            turns["history"] = self._histories.tokens(choices, decks)
        return turns | {"seat": np.full(len(choices), self._seat.seat)}

    def _decks_for(self, choices: Array, holdings: Array, order: int | Array) -> Array:
        rows = self._first_decks[-1] * order + self._first_decks[self._kinds[choices]] + holdings
        return self._decks.take(rows, axis=0)

    @cached_property
    def _decks(self) -> Array:
        """A deck for each holding, by order, by what the seat has seen, and by its number."""
        holdings, ways = self._tree.holdings, (1, -1)[: self._tree.holdings.orders]
        kinds = product(ways, self._places)
        return np.concatenate([holdings.decks(at[::way], holdings.picks(at)) for way, at in kinds])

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
