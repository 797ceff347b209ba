"""A raw observation with its cards as one-hot planes, and the way back. Nothing is lost."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import numpy as np
from gymnasium.spaces import Box

from pokerzoo.envs.arrays import Array, Record, record_dtype
from pokerzoo.envs.compile.jit import entry, kernel
from pokerzoo.envs.engine.blocks import Block, Blocks, offsets_of, size_of, space_of, units_of
from pokerzoo.envs.poker.cards import NUM_CARDS

MAX_BYTE = 255
_ORDER_UNIT = 1 / 8
_FACE_DOWN_CODE = NUM_CARDS + 1
_FIRST, _LAST, _ORDER, _FACE_DOWN = range(4)  # after the groups' planes, in this order
_FIXED = -1

# Where a group's cards lie in a raw observation. If its size is a raw number, at `size_at`, then
# it begins where the group before it ends, unless it is the first of its block.
_GROUP = record_dtype(
    [
        *((name, np.int32) for name in ("start", "stride", "room", "size_at")),
        *((name, np.float32) for name in ("per_card", "per_size")),
    ]
)
# A raw number: where it is, where it goes, 1 / its unit, and if it is one-hot its count of values.
_NUMBER = record_dtype(
    [("source", np.int32), ("target", np.int32), ("scale", np.float32), ("values", np.int32)]
)


class Planes:
    """The encoding of these raw blocks. As `uint8` it holds the same numbers without units."""

    def __init__(self, raw: Blocks):
        by_name, sources = {block.name: block for block in raw}, offsets_of(raw)
        cards = [block for block in raw if block.holds_cards]
        others = [block for block in raw if not block.holds_cards]
        groups = [group for block in cards for group in _groups(block, by_name, sources)]
        self._groups, self._raw_size = np.array(groups, _GROUP), size_of(raw)
        most = int(self._groups["room"].max(initial=1))
        self.num_card_planes = len(groups) + _FACE_DOWN
        self.blocks: Blocks = (
            *(_as_planes(block, by_name) for block in cards),
            Block("first_cards", (NUM_CARDS,), "1 for the first card of each group above"),
            Block("last_cards", (NUM_CARDS,), "1 for the last card of each"),
            Block("card_order", (NUM_CARDS,), "1 + its place in its group", most, _ORDER_UNIT),
            Block("face_down_cards", (len(groups),), "unseen cards in each group", most),
            *(_as_one_hot(block) if block.one_hot else block for block in others),
        )
        self.size, self.offsets = size_of(self.blocks), offsets_of(self.blocks)
        pairs = (number for block in others for number in _numbers(block, sources, self.offsets))
        numbers = np.array(list(pairs), _NUMBER)
        self._amounts, self._names = numbers[numbers["values"] == 0], numbers[numbers["values"] > 0]

    def space(self, dtype: Any = np.float32) -> Box:
        space = space_of(self.blocks)
        if dtype == np.float32:
            return space
        high = (space.high / units_of(self.blocks)).clip(max=MAX_BYTE)
        return Box(0, high.astype(np.uint8), dtype=np.uint8)

    def write(self, observations: Array, planes: Array) -> None:
        """From float32 observations that the game could give, to float32 or uint8 `planes`."""
        units = planes.dtype != np.uint8
        _write_planes(observations, self._groups, self._amounts, self._names, units, planes)

    def read(self, planes: Array) -> Array:
        """Raw observations. It stays in bounds for any finite numbers, but checks nothing."""
        if planes.dtype == np.uint8:
            planes = np.multiply(planes, units_of(self.blocks), order="C")
        raw = np.zeros((len(planes), self._raw_size), np.float32)
        raw[:, self._amounts["source"]] = planes[:, self._amounts["target"]]
        _read_planes(planes, self._groups, self._names, raw)
        return raw


def _groups(block: Block, by_name: dict[str, Block], sources: dict[str, slice]) -> Iterator[Any]:
    place, run, per_card = sources[block.name], (block.shape or (1,))[-1], 1 / block.unit
    if block.split_by:
        sizes, per_size = sources[block.split_by], 1 / by_name[block.split_by].unit
        for size_at in range(sizes.start, sizes.stop):
            start = place.start if size_at == sizes.start else _FIXED
            yield start, 1, block.size, size_at, per_card, per_size
        return
    for start in range(place.start, place.stop, run):
        for column in range(block.columns):
            yield start + column, block.columns, run // block.columns, _FIXED, per_card, 0


def _as_planes(block: Block, by_name: dict[str, Block]) -> Block:
    groups = by_name[block.split_by].shape if block.split_by else block.shape[:-1]
    columns = (block.columns,) if block.columns > 1 else ()
    return Block(block.name, (*groups, *columns, NUM_CARDS), "1 for each card that is seen there")


def _as_one_hot(block: Block) -> Block:
    shape = (*block.shape, int(block.high) + 1)
    return replace(block, shape=shape, meaning=f"one-hot: {block.meaning}", high=1, unit=1)


def _numbers(block: Block, sources: dict[str, slice], targets: dict[str, slice]) -> Iterator[Any]:
    values = int(block.high) + 1 if block.one_hot else 0
    for index in range(block.size):
        target = targets[block.name].start + index * max(values, 1)
        yield sources[block.name].start + index, target, 1 / block.unit, values


@kernel
def _extent(group: Record, raw: Array, end: int, limit: int) -> tuple[int, int, int]:
    """The group's start and size, and the end of its block. `end` and `limit` are the last's."""
    start = int(group.start)
    if group.size_at == _FIXED:
        return start, int(group.room), limit
    start, limit = (end, limit) if start == _FIXED else (start, start + int(group.room))
    return start, int(max(0, min(raw[group.size_at] * group.per_size, limit - start))), limit


@entry
def _write_planes(
    observations: Array, groups: Array, amounts: Array, names: Array, units: bool, out: Array
) -> None:
    for i in range(len(out)):
        raw, planes = observations[i], out[i]
        for index in range(len(planes)):
            planes[index] = 0
        _write_cards(raw, groups, np.float32(_ORDER_UNIT if units else 1), planes)
        for index in range(len(amounts)):
            amount = amounts[index]
            planes[amount.target] = raw[amount.source] * (np.float32(1) if units else amount.scale)
        for index in range(len(names)):
            name = names[index]
            planes[name.target + int(raw[name.source] * name.scale)] = 1


@kernel
def _write_cards(raw: Array, groups: Array, order_unit: Any, planes: Array) -> None:
    rest, end, limit = len(groups) * NUM_CARDS, 0, 0
    for number in range(len(groups)):
        group, last = groups[number], 0
        start, size, limit = _extent(group, raw, end, limit)
        end = start + size
        for place in range(size):
            code = int(raw[start + place * group.stride] * group.per_card)
            if code == 0:
                continue
            last = code
            if code == _FACE_DOWN_CODE:
                planes[rest + _FACE_DOWN * NUM_CARDS + number] += 1
            else:
                planes[number * NUM_CARDS + code - 1] = 1
                planes[rest + _FIRST * NUM_CARDS + code - 1] = place == 0
                planes[rest + _ORDER * NUM_CARDS + code - 1] = np.float32(place + 1) * order_unit
        if 0 < last < _FACE_DOWN_CODE:
            planes[rest + _LAST * NUM_CARDS + last - 1] = 1


@entry
def _read_planes(encoded: Array, groups: Array, names: Array, out: Array) -> None:
    for i in range(len(out)):
        planes, raw = encoded[i], out[i]
        for index in range(len(names)):
            name = names[index]
            for value in range(name.values):
                if planes[name.target + value]:
                    raw[name.source] = value / name.scale
        _read_cards(planes, groups, raw)


@kernel
def _read_cards(planes: Array, groups: Array, raw: Array) -> None:
    """Face-down cards take the first places that the others leave."""
    rest, end, limit = len(groups) * NUM_CARDS, 0, 0
    for number in range(len(groups)):
        group = groups[number]
        start, size, limit = _extent(group, raw, end, limit)
        end = start + size
        for card in range(NUM_CARDS):
            order = planes[rest + _ORDER * NUM_CARDS + card] / _ORDER_UNIT
            if planes[number * NUM_CARDS + card] and 1 <= order <= size:
                raw[start + (int(order) - 1) * group.stride] = (card + 1) / group.per_card
        face_down = planes[rest + _FACE_DOWN * NUM_CARDS + number]
        for place in range(size):
            if face_down > 0 and not raw[start + place * group.stride]:
                raw[start + place * group.stride] = _FACE_DOWN_CODE / group.per_card
                face_down -= 1
