"""Named blocks of numbers, which follow each other in one flat vector."""

import itertools
import math
from dataclasses import dataclass

import numpy as np
from gymnasium.spaces import Box

from pokerzoo.envs.arrays import Array


@dataclass(frozen=True)
class Block:
    """A named part of an observation. `low` and `high` bound its numbers before `unit` scales them.

    A block that is written eight numbers at a time may spill into the next ones, which must then be
    written after it. Kernels reach it together with them, as the field `NAME_and_slack`.

    The last fields say how a raw block becomes planes. Cards get a plane for each *group*: a run
    along the last axis, or each of that run's `columns`, or each part of it whose size the block
    `split_by` gives.
    """

    name: str
    shape: tuple[int, ...]
    meaning: str
    high: float = 1
    unit: float = 1
    low: float = 0
    spills_into: tuple[str, ...] = ()
    one_hot: bool = False  # its numbers are names, such as seats, rather than amounts
    holds_cards: bool = False
    columns: int = 1
    split_by: str = ""

    @property
    def size(self) -> int:
        return math.prod(self.shape)


Blocks = tuple[Block, ...]


def size_of(blocks: Blocks) -> int:
    return sum(block.size for block in blocks)


def offsets_of(blocks: Blocks) -> dict[str, slice]:
    pairs = zip(blocks, itertools.accumulate(block.size for block in blocks), strict=True)
    return {block.name: slice(end - block.size, end) for block, end in pairs}


def units_of(blocks: Blocks) -> Array:
    """Return the unit of each number in these blocks."""
    units = np.array([block.unit for block in blocks], np.float32)
    return np.repeat(units, [block.size for block in blocks])


def space_of(blocks: Blocks) -> Box:
    bounds = np.array([(block.low * block.unit, block.high * block.unit) for block in blocks])
    low, high = np.repeat(bounds, [block.size for block in blocks], axis=0).T.astype(np.float32)
    return Box(low, high, dtype=np.float32)


def split(vectors: Array, blocks: Blocks) -> dict[str, Array]:
    """Each block in its shape, with its unit taken out. Bytes have no units."""
    parts, start = {}, 0
    for block in blocks:
        part = vectors[..., start : start + block.size]
        part = part if vectors.dtype == np.uint8 else part / block.unit
        parts[block.name] = part.reshape(vectors.shape[:-1] + block.shape)
        start += block.size
    return parts


def markdown(blocks: Blocks) -> str:
    """The table that a game's page shows."""
    rows = ["| block | index | shape | unit | meaning |", "|---|--:|---|---|---|"]
    for block, place in zip(blocks, offsets_of(blocks).values(), strict=True):
        shape = " × ".join(map(str, block.shape)) or "1"
        unit = "1" if block.unit == 1 else f"1/{1 / block.unit:.0f}"
        rows.append(f"| `{block.name}` | {place.start} | {shape} | {unit} | {block.meaning} |")
    return "\n".join(rows)
