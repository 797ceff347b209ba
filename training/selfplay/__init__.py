"""Self-play, and the classes for your own algorithm or Stable-Baselines3 model."""

from pokerzoo.envs.extras import require

require("train", "pokerzoo.training.selfplay")

from pokerzoo.training.agents.sb3_setting import WithHistory  # noqa: E402
from pokerzoo.training.selfplay.algorithm import (  # noqa: E402
    Algorithm,
    Rollout,
    register_algorithm,
    replay,
)
from pokerzoo.training.selfplay.policy import NetworkPolicy, SlotPolicy  # noqa: E402
from pokerzoo.training.selfplay.ppo import PPO  # noqa: E402
from pokerzoo.training.selfplay.reservoir import Reservoir  # noqa: E402
from pokerzoo.training.selfplay.tables import Tables  # noqa: E402
from pokerzoo.training.selfplay.vec_env import SeatVecEnv  # noqa: E402

# isort: split
from pokerzoo.training.selfplay import algorithms  # noqa: E402, F401 (they register)

__all__ = [
    "PPO",
    "Algorithm",
    "NetworkPolicy",
    "Reservoir",
    "Rollout",
    "SeatVecEnv",
    "SlotPolicy",
    "Tables",
    "WithHistory",
    "register_algorithm",
    "replay",
]
