"""Check that a lone sower can capture within four sowings, however 8, 10, … 30 cards lie.

The clock relies on it: the engine looks no further ahead.

python scripts/four_sowings.py [--most-cards 30]
"""

import argparse
import math
import sys

import numba
import numpy as np

from pokerzoo.envs.cow_poke.rules.sowing import cards_on, shortest_ways_to_capture
from pokerzoo.envs.cow_poke.rules.state import NUM_PILES, PILE_CARDS

FEWEST_CARDS = 8  # before the last capture at a table of six


@numba.njit
def count_arrangements(cards: int) -> tuple[int, int]:
    """How many arrangements there are, and how many of them allow no capture in time."""
    counts = np.zeros(NUM_PILES, np.int64)
    counts[0] = cards
    sizes = cards_on(0, cards)
    arrangements = stuck = 0
    while True:
        arrangements += 1
        stuck += shortest_ways_to_capture(sizes) == 0
        # The next one: of the first filled pile, move one card on and the others to pile 0.
        pile = 0
        while counts[pile] == 0:
            pile += 1
        if pile == NUM_PILES - 1:
            return arrangements, stuck
        lifted, counts[pile] = counts[pile], 0
        counts[0] = lifted - 1
        counts[pile + 1] += 1
        sizes += cards_on(0, lifted - 1) + cards_on(pile + 1, 1) - cards_on(pile, lifted)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    totals = range(FEWEST_CARDS, PILE_CARDS + 1, 2)
    parser.add_argument("--most-cards", type=int, default=PILE_CARDS, choices=totals)
    for cards in range(FEWEST_CARDS, parser.parse_args().most_cards + 1, 2):
        arrangements, stuck = count_arrangements(cards)
        print(f"{cards} cards: {arrangements:,} arrangements, {stuck} without a capture")
        if stuck or arrangements != math.comb(cards + NUM_PILES - 1, cards):
            sys.exit("The check failed.")


if __name__ == "__main__":
    main()
