"""Magnetic mirror descent (Sokota et al., arXiv 2206.05825).

Each update maximises

    E[A(s, a)] − α · KL(π ‖ ρ) − KL(π ‖ π_old) / η

where ρ is the magnet. `magnet` is α, `proximity` is 1 / η, and `PPO.penalty` adds both terms.

docs/algorithms.md lists the departures from the paper.
"""

from typing import Any, ClassVar

from pokerzoo.training.selfplay.algorithm import register_algorithm
from pokerzoo.training.selfplay.ppo import PPO


@register_algorithm("mmd")
class MagneticMirrorDescent(PPO):
    config_defaults: ClassVar[dict[str, Any]] = {
        "magnet": 0.2,
        "magnet_averaging": 0.98,
        "proximity": 0.05,
    }
