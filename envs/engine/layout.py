"""An observation declared once, as named blocks of one flat float32 vector."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from gymnasium.spaces import Box

from pokerzoo.envs.arrays import Array, record_dtype
from pokerzoo.envs.compile.jit import kernel
from pokerzoo.envs.compile.lanes import LANES
from pokerzoo.envs.engine.blocks import Block, Blocks, offsets_of, size_of, space_of, split
from pokerzoo.envs.engine.planes import Planes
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
    """The number that stands for a card in an observation. Zero is kept for an empty place."""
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
    """The card as a set, which is empty for FACE_DOWN or EMPTY."""
    return int(_SET_BY_CODE[int(card) + 1])


@kernel
def code_of(number: int, unit: float) -> float:
    return np.float32(number) * np.float32(unit)  # type: ignore[return-value]


@kernel
def flag_code(truth: bool) -> float:
    """Convert a flag to 0.0 or 1.0 by a lookup, since a cast would compile to a branch."""
    return _FLAG_CODES[int(truth)]  # type: ignore[no-any-return]


@kernel
def number_from(value: float, unit: float) -> int:
    return int(value * np.float32(1 / unit))


def card_block(name: str, shape: tuple[int, ...], meaning: str, **more: Any) -> Block:
    return Block(name, shape, meaning, high=FACE_DOWN + 1, unit=CARD, holds_cards=True, **more)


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

    raw: Blocks
    slot_features: Blocks
    table_features: Blocks
    afterstates: Afterstates | None = None

    def blocks(self, features: bool = True) -> Blocks:
        return self.raw + self.slot_features + self.table_features if features else self.raw

    @property
    def state_blocks(self) -> Blocks:
        return (*self.raw, card_block("deck", (NUM_CARDS,), "top card first"))

    @cached_property
    def planes(self) -> Planes:
        return Planes(self.raw)

    @cached_property
    def raw_size(self) -> int:
        return size_of(self.raw)

    @cached_property
    def size(self) -> int:
        return size_of(self.blocks())

    @cached_property
    def num_slots(self) -> int:
        return self.slot_features[0].shape[-1]

    @cached_property
    def features_a_slot(self) -> int:
        return size_of(self.slot_features) // self.num_slots

    def slot_feature_number(self, feature: SlotFeature) -> int:
        name, row = feature
        return int(self.offsets[name].start - self.raw_size) // self.num_slots + row

    @cached_property
    def table_features_start(self) -> int:
        return self.size - size_of(self.table_features)

    @cached_property
    def raw_dtype(self) -> np.dtype[Any]:
        return _dtype(self.raw)

    @cached_property
    def features_dtype(self) -> np.dtype[Any]:
        return _dtype(self.slot_features + self.table_features)

    @cached_property
    def offsets(self) -> dict[str, slice]:
        return offsets_of(self.blocks())

    def space(self, features: bool = True) -> Box:
        return space_of(self.blocks(features))

    def decode(self, observation: Any) -> dict[str, Array]:
        """Split an observation into its named blocks.

        Args:
            observation: An observation in any encoding, a state, or a batch of either.

        Returns:
            Each block by its name, in its own shape and with its scaling undone, so that a stack of
            199 chips reads 199.
        """
        observation = np.asarray(observation)
        width = observation.shape[-1] if observation.ndim else 0
        for blocks in self.blocks(), self.raw, self.state_blocks, self.planes.blocks:
            if width == size_of(blocks):
                return split(observation, blocks)
        raise ValueError(
            f"an observation has {self.size} numbers, or {self.raw_size} raw, not {width}; "
            f"planes have {self.planes.size}, and a state has {size_of(self.state_blocks)}"
        )


def _dtype(blocks: Blocks) -> np.dtype[Any]:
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
