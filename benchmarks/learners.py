"""Workloads for training. A step is one that the learner learns from."""

from typing import Any

import gymnasium
import numpy as np
import torch
from sb3_contrib import MaskablePPO
from stable_baselines3.common.vec_env import DummyVecEnv

from benchmarks.timing import Workload
from pokerzoo.training.selfplay.config import load_config
from pokerzoo.training.selfplay.learner import Learner

_TORCH_THREADS = torch.get_num_threads()


class FirstSeat(gymnasium.Env):
    """What a user would write around an AEC game: seat 0, against random play."""

    def __init__(self, env: Any):
        self.env = env
        self.observation_space = env.observation_space("player_0")["observation"]
        self.action_space = env.action_space("player_0")

    def reset(self, *, seed: int | None = None, options: Any = None) -> tuple[Any, dict]:
        super().reset(seed=seed)
        self.env.reset(seed=seed)
        return self._until_my_turn()[0], {}

    def step(self, action: int) -> tuple[Any, float, bool, bool, dict]:
        self.env.step(action)
        return *self._until_my_turn(), False, {}

    def action_masks(self) -> Any:
        return self._mask

    def _until_my_turn(self) -> tuple[Any, float, bool]:
        env = self.env
        while env.agent_selection != "player_0" and not env.terminations["player_0"]:
            env.step(self.np_random.choice(np.flatnonzero(env.last()[0]["action_mask"])))
        seen = env.observe("player_0")
        self._mask = seen["action_mask"]
        return seen["observation"], env.rewards["player_0"], env.terminations["player_0"]


def stock_ppo(game: Any) -> Workload:
    model = MaskablePPO("MlpPolicy", DummyVecEnv([lambda: FirstSeat(game.env())]), device="cpu")

    def learn() -> int:
        torch.set_num_threads(_TORCH_THREADS)
        model.learn(model.n_steps, reset_num_timesteps=False)
        return model.n_steps

    return learn


def our_ppo(game: Any) -> Workload:
    config = load_config(game.GAME.name, ["device=cpu"])
    learner = Learner(config)

    def learn() -> int:
        torch.set_num_threads(config.threads)
        learner.improve()
        return config.rollout_size

    return learn
