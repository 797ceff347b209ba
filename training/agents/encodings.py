"""From any of a game's forms of observation to another."""

import numpy as np

from pokerzoo.envs import GameSpec
from pokerzoo.envs.arrays import Array
from pokerzoo.envs.engine.blocks import units_of
from pokerzoo.envs.engine.game import CODES
from pokerzoo.envs.engine.planes import MAX_BYTE


def as_given_by(spec: GameSpec, observations: Array) -> Array:
    """A batch in any encoding, with or without features, as an environment of `spec` gives it."""
    codes = spec.as_codes(observations)
    if spec.encoding == CODES:
        return spec.with_features(codes) if spec.features else codes[:, : spec.layout.raw_size]
    planes = spec.to_planes(codes)
    if spec.observation_dtype is np.uint8:
        planes /= units_of(spec.layout.planes.blocks)
        if planes.max(initial=0) > MAX_BYTE:
            raise ValueError(f"this table has numbers too large for encoding={spec.encoding!r}")
    return planes.astype(spec.observation_dtype, copy=False)
