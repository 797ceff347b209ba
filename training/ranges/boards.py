"""Boards: the deals of those unnamed cards that already lie face up when a start begins."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import count, permutations

import numpy as np

from pokerzoo.envs import GameSpec, Start
from pokerzoo.envs.arrays import Array
from pokerzoo.envs.compile.bits import bit_indices
from pokerzoo.envs.engine.chance import derive, shuffle_front
from pokerzoo.envs.engine.table_batch import TableBatch
from pokerzoo.envs.poker.cards import ANY_CARD, NUM_CARDS, deck_text

TEST_SEED, TUNING_SEED = 0, 1
_BOARDS = 1  # the engine's own keys all begin from 0, so no seed deals these boards in training


class Boards:
    """The boards of a start. Each is given as that start, with the board's cards named."""

    def __init__(self, spec: GameSpec):
        self._spec, self._start = spec, checked_start(spec)
        cards = self._start.cards
        self._places = [place for place in face_up_places(spec) if cards[place] == ANY_CARD]
        self._unnamed = np.setdiff1d(np.arange(NUM_CARDS), cards).tolist()
        self.count = math.perm(len(self._unnamed), len(self._places))

    def of_seed(self, seed: int) -> Iterator[GameSpec]:
        """Yield the endless sequence that a board seed names. No release may change it."""
        key = derive(_BOARDS, int(np.uint64(seed).view(np.int64)))
        for number in count():
            cards = np.array(self._unnamed)
            shuffle_front(cards, len(cards), len(self._places), derive(key, number))
            yield self._with(cards[: len(self._places)])

    def every(self) -> Iterator[GameSpec]:
        """Yield each board once."""
        return map(self._with, permutations(self._unnamed, len(self._places)))

    def _with(self, board: Sequence[int] | Array) -> GameSpec:
        deck = self._start.cards.copy()
        deck[self._places] = board
        return replace(self._spec, start=replace(self._start, deck=deck_text(deck)))


def checked_start(spec: GameSpec) -> Start:
    if spec.start is None or spec.num_players != 2:
        raise ValueError("only a start for two players can be solved: give the option start")
    return spec.start


def face_up_places(spec: GameSpec) -> list[int]:
    """List the places of the cards that everyone has seen when an episode begins."""
    tables = TableBatch(spec, 1)
    tables.restart(tables.rows)
    return bit_indices(tables.array["public"][0])


def as_players_know(spec: GameSpec) -> GameSpec:
    """Unname the cards that a start with an origin keeps from its players."""
    start = checked_start(spec)
    if start.origin is None:
        return spec
    deck, face_up = start.origin.cards.copy(), face_up_places(spec)
    deck[face_up] = start.cards[face_up]
    return replace(spec, start=replace(start, deck=deck_text(deck)))
