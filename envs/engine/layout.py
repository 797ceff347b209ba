"""An observation declared once, as named blocks of one flat float32 vector."""

import math
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from gymnasium.spaces import Box

from pokerzoo.envs.arrays import Array, record_dtype
from pokerzoo.envs.compile.jit import kernel
from pokerzoo.envs.compile.lanes import LANES
from pokerzoo.envs.poker.cards import NUM_CARDS, as_set

# Raw blocks hold whole numbers times a unit. Units are powers of two, so float32 loses nothing,
# and they bring the values of an ordinary game near 1, as networks like them.
CARD = 1 / 64
SMALL = 1 / 8
COUNT = 1 / 32
CHIP = 1 / 256

_CARD, _PER_CARD = np.float32(CARD), np.float32(1 / CARD)

FACE_DOWN = NUM_CARDS  # stands for a card that the observer cannot see
EMPTY = -1
_FLAG_CODES = np.array([0, 1], np.float32)
_SET_BY_CODE = np.array([as_set(code - 1) if 0 < code <= NUM_CARDS else 0 for code in range(64)])


@kernel
def card_code(card: int) -> float:
    """Zero is kept for an empty place."""
    return np.float32(card) * _CARD + _CARD  # type: ignore[return-value]


@kernel
def card_from_code(code: float) -> int:
    """The card, FACE_DOWN or EMPTY."""
    return int(code * _PER_CARD) - 1


@kernel
def known_card(code: float) -> int:
    """The card as a set, which is empty unless the observer can see it."""
    return int(_SET_BY_CODE[int(code * _PER_CARD) & 63])


@kernel
def set_at(card: int) -> int:
    """Likewise, of a card, FACE_DOWN or EMPTY."""
    return int(_SET_BY_CODE[int(card) + 1])


@kernel
def code_of(number: int, unit: float) -> float:
    return np.float32(number) * np.float32(unit)  # type: ignore[return-value]


@kernel
def flag_code(truth: bool) -> float:
    """A plain conversion would compile to a branch."""
    return _FLAG_CODES[int(truth)]  # type: ignore[no-any-return]


@kernel
def number_from(value: float, unit: float) -> int:
    return int(value * np.float32(1 / unit))


@dataclass(frozen=True)
class Block:
    """`low` and `high` bound the numbers before they are multiplied by `unit`.

    A block that is written eight numbers at a time may spill into the next ones, which must then be
    written after it. Kernels reach it together with them, as the field `NAME_and_slack`.
    """

    name: str
    shape: tuple[int, ...]
    meaning: str
    high: float = 1
    unit: float = 1
    low: float = 0
    spills_into: tuple[str, ...] = ()

    @property
    def size(self) -> int:
        return math.prod(self.shape)


def card_block(name: str, shape: tuple[int, ...], meaning: str, **more: Any) -> Block:
    return Block(name, shape, meaning, high=FACE_DOWN + 1, unit=CARD, **more)


SlotFeature = tuple[str, int]  # a block, and a row of it


@dataclass(frozen=True)
class Afterstates:
    """For a game whose every move changes one slot: how the features tell before from after."""

    playable: SlotFeature  # not 0 where a move is legal
    pairs: tuple[tuple[SlotFeature, SlotFeature | None], ...]  # before and after; None is 0


@dataclass(frozen=True)
class Layout:
    """The raw blocks, then the features of each slot, then the features of the whole table.

    A slot is a column or a pile: what one of the first actions picks. It is the last axis of
    every slot feature, so that a network can share weights across slots.
    """

    raw: tuple[Block, ...]
    slot_features: tuple[Block, ...]
    table_features: tuple[Block, ...]
    afterstates: Afterstates | None = None

    def blocks(self, features: bool = True) -> tuple[Block, ...]:
        return self.raw + self.slot_features + self.table_features if features else self.raw

    @cached_property
    def raw_size(self) -> int:
        return sum(block.size for block in self.raw)

    @cached_property
    def size(self) -> int:
        return sum(block.size for block in self.blocks())

    @cached_property
    def num_slots(self) -> int:
        return self.slot_features[0].shape[-1]

    @cached_property
    def features_a_slot(self) -> int:
        return sum(block.size for block in self.slot_features) // self.num_slots

    def slot_feature_number(self, feature: SlotFeature) -> int:
        name, row = feature
        return int(self.offsets[name].start - self.raw_size) // self.num_slots + row

    @cached_property
    def table_features_start(self) -> int:
        return self.size - sum(block.size for block in self.table_features)

    @cached_property
    def raw_dtype(self) -> np.dtype[Any]:
        return _dtype(self.raw)

    @cached_property
    def features_dtype(self) -> np.dtype[Any]:
        return _dtype(self.slot_features + self.table_features)

    @cached_property
    def offsets(self) -> dict[str, slice]:
        ends = np.cumsum([block.size for block in self.blocks()]).tolist()
        pairs = zip(self.blocks(), ends, strict=True)
        return {block.name: slice(end - block.size, end) for block, end in pairs}

    def space(self, features: bool = True) -> Box:
        return space_of(self.blocks(features))

    def decode(self, observation: Any) -> dict[str, Array]:
        """The blocks of one observation or a batch, by name, with the units taken out."""
        observation = np.asarray(observation)
        width = observation.shape[-1] if observation.ndim else 0
        if width not in (self.raw_size, self.size):
            raise ValueError(
                f"an observation has {self.size} numbers, or {self.raw_size} raw, not {width}"
            )
        return {
            block.name: np.reshape(
                observation[..., self.offsets[block.name]] / block.unit,
                observation.shape[:-1] + block.shape,
            )
            for block in self.blocks(features=width == self.size)
        }

    def markdown(self) -> str:
        """The table that the game's page shows."""
        rows = ["| block | index | shape | unit | meaning |", "|---|--:|---|---|---|"]
        for block in self.blocks():
            shape = " × ".join(map(str, block.shape)) or "1"
            unit = "1" if block.unit == 1 else f"1/{1 / block.unit:.0f}"
            start = self.offsets[block.name].start
            rows.append(f"| `{block.name}` | {start} | {shape} | {unit} | {block.meaning} |")
        return "\n".join(rows)


def space_of(blocks: tuple[Block, ...]) -> Box:
    bounds = np.array([(block.low * block.unit, block.high * block.unit) for block in blocks])
    low, high = np.repeat(bounds, [block.size for block in blocks], axis=0).T.astype(np.float32)
    return Box(low, high, dtype=np.float32)


def _dtype(blocks: tuple[Block, ...]) -> np.dtype[Any]:
    fields, offset = {}, 0
    for following, block in enumerate(blocks, start=1):
        fields[block.name] = (np.float32, block.shape), offset
        if block.spills_into:
            slack = blocks[following : following + len(block.spills_into)]
            room = sum(each.size for each in slack)
            if tuple(each.name for each in slack) != block.spills_into or room < LANES:
                raise ValueError(f"{block.spills_into} must follow {block.name}, and hold {LANES}")
            fields[f"{block.name}_and_slack"] = (np.float32, (block.size + LANES,)), offset
        offset += 4 * block.size
    return record_dtype(fields)
