"""Passes over one seat's choices, each with a row of holdings for each move.

`strategies.py` describes the vectors. A choice comes after the one that leads to it.
"""

import numpy as np

from pokerzoo.envs.arrays import Array
from pokerzoo.envs.compile.jit import vectorised


@vectorised
def multiply_down(choices: Array, policy: Array, plan: Array) -> None:
    for choice in choices:
        count = choice["holdings"]
        reach = plan[choice["above"] :][:count]
        if choice["spread"] > 1:
            reach = np.repeat(reach[: count // choice["spread"]], choice["spread"])
        for first in range(choice["first"], choice["first"] + choice["moves"] * count, count):
            shares, row = policy[first:], plan[first:]
            for holding in range(count):
                row[holding] = reach[holding] * shares[holding]


@vectorised
def sum_up(choices: Array, policy: Array, values: Array, responding: bool) -> None:
    """Add each choice's value to the move before it. If `responding`, first choose the policy."""
    for choice in choices[::-1]:
        count, spread, above = choice["holdings"], choice["spread"], values[choice["above"] :]
        start, end = choice["first"], choice["first"] + choice["moves"] * count
        for place in range(start, start + count * responding):
            best = place
            for other in range(place + count, end, count):
                best = other if values[other] > values[best] else best
            policy[best] = 1
        for first in range(start, end, count):
            shares, row = policy[first:], values[first:]
            if spread == 1:
                for holding in range(count):
                    above[holding] += shares[holding] * row[holding]
            else:
                for holding in range(count):
                    above[holding // spread] += shares[holding] * row[holding]


@vectorised
def add_regrets(choices: Array, policy: Array, values: Array, regrets: Array, kept: float) -> None:
    """Add what each move gains on the policy, and keep a share of each positive sum."""
    for choice in choices:
        count = choice["holdings"]
        rows = range(choice["first"], choice["first"] + choice["moves"] * count, count)
        expected = np.zeros(count, values.dtype)
        for first in rows:
            shares, row = policy[first:], values[first:]
            for holding in range(count):
                expected[holding] += shares[holding] * row[holding]
        for first in rows:
            row, sums = values[first:], regrets[first:]
            for holding in range(count):
                regret = sums[holding] + row[holding] - expected[holding]
                sums[holding] = max(regret, 0) * kept


@vectorised
def normalise(choices: Array, weights: Array, policy: Array) -> None:
    """Choose in proportion to the weights, or uniformly where they are all 0."""
    for choice in choices:
        count, uniform = choice["holdings"], 1 / choice["moves"]
        rows = range(choice["first"], choice["first"] + choice["moves"] * count, count)
        totals = np.zeros(count, weights.dtype)
        for first in rows:
            row = weights[first:]
            for holding in range(count):
                totals[holding] += row[holding]
        for first in rows:
            row, shares = weights[first:], policy[first:]
            for holding in range(count):
                total = totals[holding]
                shares[holding] = row[holding] / total if total > 0 else uniform
