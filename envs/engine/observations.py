"""Checks on observations that come back from outside, before an agent or a kernel reads them."""

import numpy as np

from pokerzoo.envs.arrays import Array
from pokerzoo.envs.engine.layout import Layout
from pokerzoo.envs.engine.loops import Loops


def checked_codes(game: str, layout: Layout, loops: Loops, observations: Array) -> Array:
    """A batch in any encoding, as float32 codes: with their features, if they came with them."""
    planes, shape = layout.planes, observations.shape
    if shape[1:] not in ((layout.size,), (layout.raw_size,), (planes.size,)):
        raise ValueError(
            f"an observation of {game} has {layout.size} numbers, or {layout.raw_size} raw, "
            f"or {planes.size} as planes, but these have shape {shape}"
        )
    if observations.dtype != np.uint8:
        observations = np.ascontiguousarray(observations, np.float32)
        if not np.isfinite(observations).all():
            row, index = np.argwhere(~np.isfinite(observations))[0]
            raise ValueError(
                f"observation {row} is not one that {game} gives: "
                f"it holds {'NaN' if np.isnan(observations[row, index]) else 'inf'} at {index}"
            )
    are_planes = shape[1] == planes.size
    codes = planes.read(observations) if are_planes else observations.astype(np.float32, copy=False)
    row = loops.first_impossible(codes)
    if row < 0 and are_planes:
        again = np.empty(shape, observations.dtype)
        planes.write(codes, again)
        row = next(iter(np.flatnonzero((again != observations).any(axis=1))), -1)
    if row >= 0:
        raise ValueError(
            f"observation {row} is not one that {game} gives: "
            "pass observations as they come, not scaled or normalised"
        )
    return codes
