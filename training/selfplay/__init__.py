"""Self-play: the trainer's parts, and those for your own algorithm or Stable-Baselines3 model."""

from pokerzoo.envs.extras import require

require("train", "pokerzoo.training.selfplay")

from pokerzoo.training.selfplay.algorithm import Algorithm, register_algorithm  # noqa: E402
from pokerzoo.training.selfplay.policy import SlotPolicy  # noqa: E402
from pokerzoo.training.selfplay.rollout import Rollout, replay  # noqa: E402
from pokerzoo.training.selfplay.vec_env import SeatVecEnv  # noqa: E402

__all__ = ["Algorithm", "Rollout", "SeatVecEnv", "SlotPolicy", "register_algorithm", "replay"]
