"""A raw observation with its cards as one-hot planes, and the way back. Nothing is lost."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import numpy as np
from gymnasium.spaces import Box

from pokerzoo.envs.arrays import Array
from pokerzoo.envs.engine.blocks import Block, Blocks, offsets_of, size_of, space_of, units_of
from pokerzoo.envs.engine.plane_loops import GROUP, NONE, ORDER_UNIT, RUN, read_planes, write_planes
from pokerzoo.envs.poker.cards import NUM_CARDS

MAX_BYTE = 255


class Planes:
    """The encoding of these raw blocks. As `uint8` it holds the same numbers without units."""

    def __init__(self, raw: Blocks):
        self._raw, self._sources = {block.name: block for block in raw}, offsets_of(raw)
        cards = [block for block in raw if block.holds_cards]
        others = [block for block in raw if not block.holds_cards]
        self._groups = np.array([each for block in cards for each in self._groups_in(block)], GROUP)
        most = int(self._groups["room"].max(initial=1))
        card_planes = (
            *(self._as_planes(block) for block in cards),
            Block("first_cards", (NUM_CARDS,), "1 for the first card of each group"),
            Block("last_cards", (NUM_CARDS,), "1 for the last card of each"),
            Block(
                "card_order", (NUM_CARDS,), "1 + the card's place in its group", most, ORDER_UNIT
            ),
        )
        self.blocks: Blocks = (
            *card_planes,
            Block("face_down_cards", (len(self._groups),), "unseen cards in each group", most),
            *(_as_one_hot(block) if block.one_hot else block for block in others),
        )
        self.num_card_planes = size_of(card_planes) // NUM_CARDS
        self.size, self.offsets = size_of(self.blocks), offsets_of(self.blocks)
        self._runs = np.array([self._run_of(block) for block in others], RUN)
        self._raw_size, self._units = size_of(raw), units_of(self.blocks)

    def space(self, dtype: Any = np.float32) -> Box:
        space = space_of(self.blocks)
        if dtype == np.float32:
            return space
        high = (space.high / self._units).clip(max=MAX_BYTE)
        return Box(0, high.astype(np.uint8), dtype=np.uint8)

    def write(self, observations: Array, planes: Array) -> None:
        """Encode float32 observations that the game could give, as float32 or uint8 `planes`."""
        write_planes(observations, self._groups, self._runs, planes.dtype != np.uint8, planes)

    def read(self, planes: Array) -> Array:
        """Decode planes to raw observations, unchecked. Finite numbers keep it in bounds."""
        if planes.dtype == np.uint8:
            planes = np.multiply(planes, self._units, order="C")
        raw = np.zeros((len(planes), self._raw_size), np.float32)
        read_planes(planes, self._groups, self._runs, raw)
        return raw

    def _groups_in(self, block: Block) -> Iterator[tuple[float, ...]]:
        place, length, scale = self._sources[block.name], (block.shape or (1,))[-1], 1 / block.unit
        if block.split_by:
            sizes, size_scale = self._sources[block.split_by], 1 / self._raw[block.split_by].unit
            for size_at in range(sizes.start, sizes.stop):
                start = place.start if size_at == sizes.start else NONE
                yield start, 1, block.size, size_at, scale, size_scale
        else:
            for start in range(place.start, place.stop, length):
                for column in range(block.columns):
                    yield start + column, block.columns, length // block.columns, NONE, scale, 0

    def _as_planes(self, block: Block) -> Block:
        groups = self._raw[block.split_by].shape if block.split_by else block.shape[:-1]
        columns = (block.columns,) if block.columns > 1 else ()
        return Block(block.name, (*groups, *columns, NUM_CARDS), "1 for each card seen there")

    def _run_of(self, block: Block) -> tuple[float, ...]:
        target = self.offsets[block.name]
        width = (target.stop - target.start) // block.size
        return self._sources[block.name].start, target.start, block.size, width, 1 / block.unit


def _as_one_hot(block: Block) -> Block:
    shape = (*block.shape, int(block.high) + 1)
    return replace(block, shape=shape, meaning=f"one-hot: {block.meaning}", high=1, unit=1)
