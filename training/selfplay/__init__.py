"""Self-play with Stable-Baselines3."""

from pokerzoo.envs.extras import require

require("train", "pokerzoo.training.selfplay")

from pokerzoo.training.selfplay.policy import SlotPolicy  # noqa: E402
from pokerzoo.training.selfplay.vec_env import SeatVecEnv  # noqa: E402

__all__ = ["SeatVecEnv", "SlotPolicy"]
