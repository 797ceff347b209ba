"""Workloads for training. A step is one that the learner learns from."""

from contextlib import ExitStack
from typing import Any

import gymnasium
import numpy as np
import torch
from sb3_contrib import MaskablePPO
from stable_baselines3.common.logger import Logger
from stable_baselines3.common.vec_env import DummyVecEnv

from benchmarks.timing import Workload
from pokerzoo.training.agents.neural import NeuralAgent
from pokerzoo.training.networks import make_network
from pokerzoo.training.selfplay import SeatVecEnv, SlotPolicy
from pokerzoo.training.selfplay.config import TrainConfig, load_config
from pokerzoo.training.selfplay.replicas import trainer_for

ONE_SEAT = "`MaskablePPO.learn` at one seat"
_TORCH_THREADS = torch.get_num_threads()
_WIDE_DESIGNS = {
    "cow_poke": {"architecture": "slots", "slot_width": 32, "table_width": 96},
    "israeli_poker": {"architecture": "afterstates", "slot_width": 48, "table_width": 32},
}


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


def one_seat_ppo(game: Any, **options: Any) -> Workload:
    """Self-play by SB3's own loop, which learns at one seat of a `SeatVecEnv`."""
    spec = game.GAME.spec(**options)
    design = _WIDE_DESIGNS[spec.name]
    myself = NeuralAgent(make_network(spec, **design), spec)
    model = MaskablePPO(
        SlotPolicy,
        SeatVecEnv(spec, 1024, myself, reward_scale=0.1),
        learning_rate=4e-3,
        n_steps=16,
        batch_size=1024,
        n_epochs=1,
        gamma=1,
        gae_lambda=0.5,
        ent_coef=0.01,
        policy_kwargs={"spec": spec, **design},
        seed=0,
        device="cpu",
    )
    model.set_logger(Logger(None, []))
    myself.network = model.policy.network
    steps = model.n_envs * model.n_steps

    def learn() -> int:
        torch.set_num_threads(1)
        model.learn(steps, log_interval=None, reset_num_timesteps=False)
        return steps

    return learn


def our_ppo(
    game: Any, held: ExitStack, threads: int = 1, wide: bool = False, **options: Any
) -> Workload:
    """The quick recipe; if `wide`, with the network that `one_seat_ppo` has."""
    config = load_config(game.GAME.name).replace(device="cpu", threads=threads, options=options)
    config = config.replace(**_WIDE_DESIGNS[game.GAME.name]) if wide else config
    return _updates(config, held)


def _updates(config: TrainConfig, held: ExitStack) -> Workload:
    trainer = held.enter_context(trainer_for(config, {}))

    def learn() -> int:
        trainer.iterate()
        return config.rollout_size

    return learn


def trainers(game: Any, held: ExitStack, **options: Any) -> dict[str, Workload]:
    return {
        "`pokerzoo train`": our_ppo(game, held, **options),
        "`pokerzoo train`, 2 threads": our_ppo(game, held, threads=2, **options),
        "`pokerzoo train`, a wider network": our_ppo(game, held, wide=True, **options),
        ONE_SEAT: one_seat_ppo(game, **options),
    }


def precisions(held: ExitStack) -> dict[str, Workload]:
    """The recipe `cow_poke_late` with a 512 × 3 `mlp`, at each precision."""
    wide = {"architecture": "mlp", "network": {"width": 512, "depth": 3}, "learning_rate": 1e-3}
    config = load_config("cow_poke_late").replace(device="cpu", **wide)
    return {name: _updates(config.replace(precision=name), held) for name in ("bf16", "float32")}
