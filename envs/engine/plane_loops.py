"""The compiled loops between raw observations and planes. `Planes` makes their tables."""

from typing import Any

import numpy as np

from pokerzoo.envs.arrays import Array, Record, record_dtype
from pokerzoo.envs.compile.jit import entry, inlined
from pokerzoo.envs.poker.cards import NUM_CARDS

ORDER_UNIT = 1 / 8
NONE = -1
_FACE_DOWN = NUM_CARDS
# What follows the planes of the groups, from their end.
_FIRST, _LAST, _ORDER, _UNSEEN = range(0, 4 * NUM_CARDS, NUM_CARDS)

# Where a group's cards lie in a raw observation. If `size_at` names a raw number, then that is its
# size, and without a `start` it begins where the group before it ends. A scale is 1 / a unit.
GROUP = record_dtype(
    [
        *((name, np.int32) for name in ("start", "stride", "room", "size_at")),
        *((name, np.float32) for name in ("card_scale", "size_scale")),
    ]
)
# A raw block of other numbers, and where it goes. Each number takes `width` places.
RUN = record_dtype(
    [*((name, np.int32) for name in ("source", "target", "count", "width")), ("scale", np.float32)]
)


@inlined
def _extent(group: Record, raw: Array, end: int, limit: int) -> tuple[int, int, int]:
    """Return the start and size of the group, and the end of its block.

    `end` and `limit` are where the previous group and its block end.
    """
    start = int(group.start)
    if group.size_at == NONE:
        return start, int(group.room), limit
    start, limit = (end, limit) if start == NONE else (start, start + int(group.room))
    return start, max(0, min(int(raw[group.size_at] * group.size_scale), limit - start)), limit


@entry
def write_planes(observations: Array, groups: Array, runs: Array, units: bool, out: Array) -> None:
    for i in range(len(out)):
        raw, planes = observations[i], out[i]
        for index in range(len(planes)):
            planes[index] = 0
        for index in range(len(runs)):
            _write_run(raw, runs[index], units, planes)
        _write_cards(raw, groups, np.float32(ORDER_UNIT if units else 1), planes)


@inlined
def _write_run(raw: Array, run: Record, units: bool, planes: Array) -> None:
    source, target, width, scale = int(run.source), int(run.target), int(run.width), run.scale
    if width > 1:
        for index in range(run.count):
            planes[target + index * width + int(raw[source + index] * scale)] = 1
    elif units:
        for index in range(run.count):
            planes[target + index] = raw[source + index]
    else:
        for index in range(run.count):
            planes[target + index] = raw[source + index] * scale


@inlined
def _write_cards(raw: Array, groups: Array, order_unit: Any, planes: Array) -> None:
    rest, end, limit = len(groups) * NUM_CARDS, 0, 0
    for number in range(len(groups)):
        start, size, limit = _extent(groups[number], raw, end, limit)
        end, stride, scale = start + size, int(groups[number].stride), groups[number].card_scale
        card, order = _FACE_DOWN, np.float32(0)
        for place in range(size):
            code, order = raw[start + place * stride], order + order_unit
            if code > 0:
                card = int(code * scale) - 1
                if card == _FACE_DOWN:
                    planes[rest + _UNSEEN + number] += 1
                else:
                    planes[number * NUM_CARDS + card] = 1
                    planes[rest + _FIRST + card] = place == 0
                    planes[rest + _ORDER + card] = order
        if card != _FACE_DOWN:
            planes[rest + _LAST + card] = 1


@entry
def read_planes(encoded: Array, groups: Array, runs: Array, out: Array) -> None:
    for i in range(len(out)):
        for index in range(len(runs)):
            _read_run(encoded[i], runs[index], out[i])
        _read_cards(encoded[i], groups, out[i])


@inlined
def _read_run(planes: Array, run: Record, raw: Array) -> None:
    for index in range(run.count):
        target = run.target + index * run.width
        raw[run.source + index] = planes[target] if run.width == 1 else 0
        for value in range(1, run.width):
            if planes[target + value]:
                raw[run.source + index] = value / run.scale


@inlined
def _read_cards(planes: Array, groups: Array, raw: Array) -> None:
    """Write the planes' cards into `raw`. Face-down cards take the first places that are left."""
    rest, end, limit = len(groups) * NUM_CARDS, 0, 0
    for number in range(len(groups)):
        group = groups[number]
        start, size, limit = _extent(group, raw, end, limit)
        end, unseen = start + size, planes[rest + _UNSEEN + number]
        for card in range(NUM_CARDS):
            order = planes[rest + _ORDER + card] / ORDER_UNIT
            if planes[number * NUM_CARDS + card] and 1 <= order <= size:
                raw[start + (int(order) - 1) * group.stride] = (card + 1) / group.card_scale
        for place in range(size):
            if unseen > 0 and not raw[start + place * group.stride]:
                raw[start + place * group.stride] = (_FACE_DOWN + 1) / group.card_scale
                unseen -= 1
