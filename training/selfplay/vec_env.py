"""Stable-Baselines3's vector environment, on the batch engine."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from stable_baselines3.common.vec_env import VecEnv
from stable_baselines3.common.vec_env.base_vec_env import VecEnvIndices, VecEnvStepReturn

from pokerzoo.envs import game_spec
from pokerzoo.envs.api.one_seat import OneSeat
from pokerzoo.envs.arrays import Array
from pokerzoo.envs.checks import checked_seed, positive_number
from pokerzoo.training.agents import load_agent
from pokerzoo.training.agents.loading import spec_of
from pokerzoo.training.arena.evaluation import spawn_seeds


class SeatVecEnv(VecEnv):
    """One seat at each of `num_envs` tables. The opponents move inside `step`.

    `opponents` is whatever `load_agent` takes, a list of those, or a dict from each to its share.
    The learner's return is its seat's payoff times `reward_scale`, with what arrives on others'
    moves. It is never asked for a move that has one legal action.
    """

    render_mode = None

    def __init__(
        self,
        game: Any,
        num_envs: int = 256,
        opponents: Any = "random",
        *,
        seat: int | str = "random",
        seed: int | None = None,
        options: Mapping[str, Any] | None = None,
        variants: Sequence[Mapping[str, Any]] = (),
        reward_scale: float = 1.0,
        on_illegal: str = "raise",
        num_threads: int = 1,
    ):
        spec = game_spec(game) if isinstance(game, str) else spec_of(game)
        self.game_spec = spec = spec.replace(**(options or {}))
        self.reward_scale = positive_number("reward_scale", reward_scale)
        listed = list(opponents) if isinstance(opponents, Mapping | list | tuple) else [opponents]
        shares = None
        if isinstance(opponents, Mapping):
            shares = [positive_number("a share", share) for share in opponents.values()]
        self.opponents = [load_agent(each, spec, checked_seed(seed)) for each in listed]
        self._seat = OneSeat(
            spec,
            num_envs,
            self.opponents,
            seat,
            on_illegal=on_illegal,
            shares=shares,
            skip_forced=True,
            variants=[spec.replace(**variant) for variant in variants],
            num_threads=num_threads,
        )
        super().__init__(len(self._seat.seats), spec.observation_space, spec.action_space)
        self.seed(seed)

    def seed(self, seed: int | None = None) -> Sequence[int | None]:
        """Takes effect at the next `reset`."""
        self._next_seed: int | None = checked_seed(seed)
        return [self._next_seed] * self.num_envs

    def reset(self) -> Array:
        table_seed = None
        if self._next_seed is not None:
            # Spawned, so that training never meets the deals of an evaluation with the same seed.
            table_seed, *seeds = spawn_seeds(self._next_seed, 1 + len(self.opponents))
            for opponent, seed in zip(self.opponents, seeds, strict=True):
                opponent.reseed(seed)
            self._next_seed = None
        observations, self._masks = self._seat.reset(table_seed)
        self._returns, self._lengths = np.zeros(self.num_envs), np.zeros(self.num_envs, np.int64)
        return observations

    def step_async(self, actions: Array) -> None:
        self._actions = actions

    def step_wait(self) -> VecEnvStepReturn:
        step = self._seat.step(self._actions)
        self._masks = step.action_mask
        self._returns += step.reward
        self._lengths += 1
        infos: list[dict[str, Any]] = [{} for _ in range(self.num_envs)]
        for row in np.flatnonzero(step.illegal):
            infos[row]["illegal"] = 1
        for row, final in zip(np.flatnonzero(step.done), step.final_observation, strict=True):
            infos[row].update(
                terminal_observation=final,
                episode={"r": float(self._returns[row]), "l": int(self._lengths[row])},
                opponent=int(step.opponent[row]),
            )
        self._returns[step.done] = self._lengths[step.done] = 0
        return step.observation, step.reward * np.float32(self.reward_scale), step.done, infos

    def action_masks(self) -> Array:
        return self._masks.astype(bool)

    def env_method(
        self, method_name: str, *args: Any, indices: VecEnvIndices = None, **kwargs: Any
    ) -> list[Any]:
        if method_name != "action_masks":
            raise AttributeError(f"the tables of a SeatVecEnv have no method {method_name!r}")
        masks = self.action_masks()
        return list(masks if indices is None else masks[list(self._get_indices(indices))])

    def get_attr(self, attr_name: str, indices: VecEnvIndices = None) -> list[Any]:
        return [getattr(self, attr_name)] * len(list(self._get_indices(indices)))

    def set_attr(self, attr_name: str, value: Any, indices: VecEnvIndices = None) -> None:
        if indices is not None:
            raise ValueError("the tables of a SeatVecEnv share their attributes")
        setattr(self, attr_name, value)

    def env_is_wrapped(self, wrapper_class: type, indices: VecEnvIndices = None) -> list[bool]:
        return [False] * len(list(self._get_indices(indices)))

    def close(self) -> None:
        """There is nothing to release."""
