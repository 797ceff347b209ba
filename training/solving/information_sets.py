"""A policy's information sets with their reach and action values, for algorithms to learn from."""

from collections.abc import Sequence
from functools import partial
from typing import Any

import numpy as np

from pokerzoo.envs.arrays import Array
from pokerzoo.envs.engine.history import padded
from pokerzoo.envs.engine.resources import Threads
from pokerzoo.training.solving.questions import Questions, Turns
from pokerzoo.training.solving.subgame import Subgame


class InformationSets:
    """Every information set, of both seats, that offers a choice. Each array has a row for each.

    A pair of hole cards has one row if the agent `ignores_hole_order`, and otherwise two.

    Attributes:
        seats: The seat that is to move.
        legal: Whether each action is legal, with shape `[N, A]`.
        probabilities: The agent's policy, with shape `[N, A]`.
        reach: The product of the seat's own probabilities on the way there.
        rival_reach: The probability that the cards, the clock and the other seat lead there.
            Times `reach`, it is the chance that a hand passes through the set.
        values: Each action's counterfactual value, with shape `[N, A]`: the reward after it, if the
            seat then follows its policy, times `rival_reach`. It is 0 for an illegal action.
        rewards: The agent's expected reward in each seat. Against a best response, their mean is
            minus its exploitability.
    """

    seats: Array
    legal: Array
    probabilities: Array
    reach: Array
    rival_reach: Array
    values: Array

    def __init__(
        self,
        agent: Any,
        questions: Sequence[Questions],
        parts: Sequence[dict[str, Array]],
        rewards: list[float],
    ):
        self._agent, self._questions, self.rewards = agent, questions, rewards
        columns = {name: np.concatenate([part[name] for part in parts]) for name in parts[0]}
        self._sets = [columns.pop(name) for name in ("choices", "holdings", "orders")]
        vars(self).update(columns)

    def __len__(self) -> int:
        return len(self.seats)

    def turns(self, rows: Any = slice(None)) -> Turns:
        """Make the agent's inputs, which take far more memory than the other arrays.

        Args:
            rows: The information sets, as any index of an array. The default is all of them.

        Returns:
            A batch of turns, with "observation", "action_mask", "seat" and, if the agent reads it,
            "history". A `NeuralAgent`'s `decide` turns it into the inputs of `run_network`.
        """
        rows = np.atleast_1d(np.arange(len(self))[rows])
        if not len(rows):
            raise ValueError("choose at least one information set")
        agent, seats, turns = self._agent, self.seats[rows], dict[str, Array]()
        asked = {seat: self._questions[seat] for seat in np.unique(seats)}
        length = max(each.history_length for each in asked.values()) if agent.reads_history else 0
        for seat, questions in asked.items():
            own = np.flatnonzero(seats == seat)
            for part in questions.batches(len(own), agent.reads_history):  # which fit the cache
                batch = questions.turns(agent, *(each[rows[own[part]]] for each in self._sets))
                if length:
                    batch["history"] = padded(batch["history"], length)
                for key, values in batch.items():
                    if key not in turns:
                        turns[key] = np.empty((len(rows), *values.shape[1:]), values.dtype)
                    turns[key][own[part]] = values
        return turns | {"table": np.arange(len(rows))}


def information_sets_of(
    agent: Any,
    game: Subgame,
    questions: Sequence[Questions],
    roots: Sequence[Array],
    responding: bool,
    threads: Threads,
) -> InformationSets:
    """`roots` has each seat's range, as [orders, holdings]. The rival responds or plays `agent`."""
    orders = range(questions[0].orders_for(agent))
    roots = [questions[0].roots_for(agent, root) for root in roots]
    policies = [[each.policy_of(agent, order, threads) for order in orders] for each in questions]
    plans = [list(map(partial(game.plan, seat), policies[seat], roots[seat])) for seat in range(2)]
    own = rivals = [np.mean(each, axis=0) for each in plans]
    if responding:
        responses = [game.best_response(seat, against=own[1 - seat])[1] for seat in range(2)]
        rivals = [game.plan(seat, responses[seat], roots[seat].mean(axis=0)) for seat in range(2)]

    parts, rewards = [], []
    for seat, strategies in enumerate(game.seats):
        payoffs, chances = (game.payoffs(seat, rivals[1 - seat], each) for each in (False, True))
        rewards.append(float((own[seat] * payoffs).sum()))
        strategies.sum_up(policies[seat][0], chances)
        sets = strategies.information_sets(0, len(strategies.nodes))
        legal = strategies.by_action(np.ones(strategies.size), *sets) > 0
        rival_reach = strategies.by_action(chances, *sets).max(axis=1) / len(orders)
        for order, policy, plan in zip(orders, policies[seat], plans[seat], strict=True):
            values = payoffs / len(orders)
            strategies.sum_up(policy, values)
            part = dict(zip(("choices", "holdings"), sets, strict=True))
            part |= {"orders": np.full(len(legal), order), "seats": np.full(len(legal), seat)}
            part |= {"legal": legal, "probabilities": strategies.by_action(policy, *sets)}
            part |= {"reach": strategies.by_action(plan, *sets).sum(axis=1)}
            part |= {"rival_reach": rival_reach, "values": strategies.by_action(values, *sets)}
            parts.append(part)
    return InformationSets(agent, questions, parts, rewards)
