"""From what a caller gives an agent to a checked batch of turns."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from pokerzoo.envs import GameSpec
from pokerzoo.envs.arrays import Array


def as_mapping(given: Any) -> Mapping[str, Any]:
    """Of an observation, a list of those, a dict of batched arrays or a `Step`."""
    if hasattr(given, "action_mask"):
        fields = ("observation", "action_mask", "player")
        given = {field: getattr(given, field) for field in fields if hasattr(given, field)}
    elif isinstance(given, list | tuple) and given and isinstance(given[0], Mapping):
        given = {key: [each[key] for each in given] for key in given[0]}
    if not (isinstance(given, Mapping) and {"observation", "action_mask"} <= given.keys()):
        raise ValueError('an agent needs a dict with "observation" and "action_mask", or a Step')
    return given


def checked_turns(
    spec: GameSpec, given: Mapping[str, Any], reads_features: bool | None
) -> dict[str, Array]:
    as_given = np.atleast_2d(given["observation"])
    observations = spec.as_codes(as_given)
    if reads_features:
        observations = spec.with_features(observations)
    elif reads_features is None and as_given.shape != observations.shape:  # planes stay planes
        observations = as_given
    masks = (np.atleast_2d(given["action_mask"]) != 0).astype(np.int8)
    if masks.shape != (len(observations), spec.num_actions):
        raise ValueError(
            f"a mask of {spec.game.id} has {spec.num_actions} entries for each "
            f"observation, but these have shape {masks.shape}"
        )
    turns = {"observation": observations, "action_mask": masks}
    turns["table"] = np.atleast_1d(given.get("table", np.arange(len(masks))))
    seats = given.get("seat", given.get("player"))
    if seats is not None:  # one seat may stand for the whole batch
        turns["seat"] = np.full(len(masks), seats) if np.ndim(seats) == 0 else np.asarray(seats)
    return turns


def checked_histories(spec: GameSpec, histories: Any, count: int) -> Array:
    """One array of tokens for each observation, padded to the longest."""
    sizes = spec.token_sizes
    hands = [np.asarray(hand) for hand in histories] if np.iterable(histories) else []
    if len(hands) != count or any(hand.shape[1:] != (len(sizes),) for hand in hands):
        raise ValueError(f"each observation needs a history of shape (tokens, {len(sizes)})")
    tokens = np.zeros((count, max(map(len, hands), default=0), len(sizes)))
    for row, hand in enumerate(hands):
        tokens[row, : len(hand)] = hand
    if not ((tokens >= 0) & (tokens < sizes) & (tokens == tokens.round())).all():
        raise ValueError(f"this history holds tokens that {spec.game.id} does not give")
    return tokens.astype(np.int8)
