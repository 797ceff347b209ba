"""A hash of all that a fixed set of games shows, the same on any machine."""

import hashlib
import random

from env_kit.random_play import MODULES

_VARIANTS = {
    "cow_poke": [
        {},
        {"num_players": 3, "limit": "pot", "stack": [9, 30, 70], "max_quiet_sows": 2, "hands": 3},
        {"num_players": 6, "limit": "no_limit", "max_quiet_sows": 0, "sow_from": "bottom"},
    ],
    "israeli_poker": [
        {},
        {"wild_ranks": "2J", "hidden_row": 4, "scoring": "majority", "hands": 2},
        {"wild_ranks": "", "hidden_row": 0, "sweep_multiplier": 3},
    ],
}


def fingerprints(game, tables, steps):
    """One hash each for the course of play, the raw observations and the features."""
    digests = {part: hashlib.sha256() for part in ("play", "raw", "features")}
    chance = random.Random(0)  # Python promises that random() never changes; NumPy does not
    raw_size = MODULES[game].GAME.layout.raw_size
    for options in _VARIANTS[game]:
        batch = MODULES[game].batch_env(tables, seed=1, **options)
        step = batch.reset()
        for count in range(steps):
            for array in (step.action_mask, step.player, step.rewards, step.hand_done, step.done):
                digests["play"].update(array.tobytes())
            seat = count % batch.num_players
            observations = step.observation if count % 3 else batch.observe(seat).observation
            digests["raw"].update(observations[:, :raw_size].tobytes() + batch.state().tobytes())
            digests["features"].update(observations[:, raw_size:].tobytes())
            legal = [mask.nonzero()[0] for mask in step.action_mask]
            step = batch.step([actions[int(chance.random() * len(actions))] for actions in legal])
    return {part: digest.hexdigest()[:16] for part, digest in digests.items()}
