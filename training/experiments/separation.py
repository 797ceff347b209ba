"""Which of many groups differ, when all were trained with the same seeds."""

import itertools
import math
from collections.abc import Mapping, Sequence
from string import ascii_letters

import numpy as np
from scipy.special import stdtr

Pair = tuple[str, str]
_LEVEL = 0.05


def separated(by_seed: Mapping[str, Sequence[float]]) -> list[Pair]:
    """List the pairs that differ in a t-test paired by seed, after Holm's correction.

    So the chance that even one of the listed differences is luck is at most 5%.
    """
    pairs = itertools.combinations(by_seed, 2)
    tests = sorted((_p_value(by_seed[a], by_seed[b]), (a, b)) for a, b in pairs)
    found: list[Pair] = []
    for p_value, pair in tests:
        if p_value > _LEVEL / (len(tests) - len(found)):
            break
        found.append(pair)
    return found


def letters(ranking: Sequence[str], pairs: Sequence[Pair]) -> dict[str, str]:
    """Give the names letters, so that two share one unless they are among the pairs.

    >>> letters(["first", "second", "third"], [("first", "third")])
    {'first': 'a', 'second': 'ab', 'third': 'b'}
    """
    alike = {frozenset(ranking)}
    for pair in pairs:
        split = {each - {name} if each >= set(pair) else each for each in alike for name in pair}
        alike = {each for each in split if not any(each < other for other in split)}
    in_order = sorted(alike, key=lambda each: sorted(map(ranking.index, each)))
    return {
        name: "".join(ascii_letters[n] for n, each in enumerate(in_order) if name in each)
        for name in ranking
    }


def _p_value(first: Sequence[float], second: Sequence[float]) -> float:
    gaps = np.subtract(first, second)
    error = gaps.std(ddof=1) / math.sqrt(len(gaps))
    return float(2 * stdtr(len(gaps) - 1, -abs(gaps.mean()) / error) if error else gaps[0] == 0)
