"""The Monte Carlo search of Israeli Poker's `search` bot."""

import numpy as np

from pokerzoo.envs.arrays import Array, Record, record_dtype
from pokerzoo.envs.compile.bits import count_bits
from pokerzoo.envs.compile.jit import entry, kernel
from pokerzoo.envs.compile.memory import record_at
from pokerzoo.envs.engine.chance import derive, shuffle_front
from pokerzoo.envs.engine.layout import known_card
from pokerzoo.envs.israeli_poker.observation.raw import (
    ME,
    OPPONENT,
    known_column,
    unseen_cards,
    wild_ranks_in,
)
from pokerzoo.envs.israeli_poker.rules.state import NUM_COLUMNS, NUM_ROWS
from pokerzoo.envs.israeli_poker_v0 import GAME
from pokerzoo.envs.poker.cards import NUM_CARDS
from pokerzoo.envs.poker.ranking import value_with_wilds
from pokerzoo.training.frozen.card_sets import list_cards

_RAW, _RAW_SIZE = GAME.layout.raw_dtype, GAME.layout.raw_size
_SCRATCH = record_dtype(
    [("unseen", np.int64, (NUM_CARDS,)), ("columns", np.int64, (2, NUM_COLUMNS))]
)


def find_gains(samples: int, observations: Array, masks: Array, keys: Array, gains: Array) -> None:
    """Fill `gains` with how much the card would raise each column's chance of winning."""
    _find_gains(observations, masks, keys, samples, np.zeros(1, _SCRATCH), gains)


@entry
def _find_gains(
    observations: Array, masks: Array, keys: Array, samples: int, scratch: Array, gains: Array
) -> None:
    for i in range(len(observations)):
        raw = record_at(observations, i, 0, _RAW_SIZE, _RAW)
        _sample_columns(raw, masks[i], keys[i], samples, scratch[0], gains[i])


@kernel
def _sample_columns(
    raw: Record, mask: Array, key: int, samples: int, scratch: Record, gains: Array
) -> None:
    card, wild_ranks = known_card(raw.card), wild_ranks_in(raw)
    count = list_cards(unseen_cards(raw), scratch.unseen)
    for column in range(NUM_COLUMNS):
        scratch.columns[ME, column] = known_column(raw, ME, column)
        scratch.columns[OPPONENT, column] = known_column(raw, OPPONENT, column)

    for sample in range(samples):
        # Every column is filled with the same cards, so that luck cancels when they are compared.
        shuffle_front(scratch.unseen, count, min(count, 2 * (NUM_ROWS - 1)), derive(key, sample))
        for column in range(NUM_COLUMNS):
            if mask[column]:
                mine, theirs = scratch.columns[ME, column], scratch.columns[OPPONENT, column]
                used = NUM_ROWS - count_bits(theirs)
                rival = value_with_wilds(_filled(theirs, scratch, 0), wild_ranks)
                without = value_with_wilds(_filled(mine, scratch, used), wild_ranks)
                with_card = value_with_wilds(_filled(mine | card, scratch, used), wild_ranks)
                gains[column] += np.sign(with_card - rival) - np.sign(without - rival)


@kernel
def _filled(cards: int, scratch: Record, start: int) -> int:
    for index in range(start, start + NUM_ROWS - count_bits(cards)):
        cards |= int(scratch.unseen[index])
    return cards
