"""A vector environment for Stable-Baselines3, on the batch engine."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from stable_baselines3.common.vec_env import VecEnv
from stable_baselines3.common.vec_env.base_vec_env import (
    VecEnvIndices,
    VecEnvStepReturn,
    tile_images,
)

from pokerzoo.envs import game_spec
from pokerzoo.envs.api.aec import RENDER_FPS
from pokerzoo.envs.api.one_seat import OneSeat
from pokerzoo.envs.api.seat_adapter import Info, SeatAdapter, known_render_mode
from pokerzoo.envs.api.seating import reseed
from pokerzoo.envs.arrays import Array
from pokerzoo.envs.checks import as_list, checked_seed, is_sequence, positive_number
from pokerzoo.envs.engine.turns import Policy
from pokerzoo.training.agents import load_agent
from pokerzoo.training.agents.loading import spec_of
from pokerzoo.training.arena.evaluation import spawn_seeds

_TABLES_IN_A_FRAME = 4


class SeatVecEnv(SeatAdapter, VecEnv):
    """A `VecEnv` of Stable-Baselines3, in which the learner plays one seat in each of many games.

    The opponents move inside `step`, and a move with one legal action is made for the learner. Its
    rewards include those that arrive on the opponents' moves, so an episode's return is its seat's
    payoff times `reward_scale`.

    An episode in which the learner has no choice takes one step, which ignores the action and pays
    the reward.

    Args:
        game: A game's name, an environment or a `GameSpec`.
        num_envs: The number of games in the batch.
        opponents: Anything that `load_agent` takes, a list of those, or a dict from each to its
            share. Every other seat draws one of them for each episode.
        seat: The learner's seat, or "random" to draw one for each episode.
        seed: The seed of the deals and the opponents, which the first `reset` applies.
        options: Changes to the game's options.
        variants: Further changes to the options. The games are shared equally between the unchanged
            options and each variant.
        reward_scale: A factor for the rewards. The returns in `info["episode"]` are not scaled.
        on_illegal: What an illegal action does: "raise" raises, "forfeit" ends the episode with a
            loss, and "random" plays a random legal action instead.
        num_threads: The number of threads to play with.
        history: Keep each hand's tokens, for `history_tokens` and `WithHistory`.
        render_mode: "ansi", "human", "rgb_array" or None.
    """

    skips_forced_moves = True
    _next_hands: tuple[Array, ...] = ()
    _first_seed: int | None = None
    _actions: Any = None
    metadata: dict[str, Any]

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
        history: bool = False,
        render_mode: str | None = None,
    ):
        spec = game_spec(game) if isinstance(game, str) else spec_of(game)
        self.game_spec = spec = spec.replace(**(options or {}))
        self.reward_scale = positive_number("reward_scale", reward_scale)
        self.render_mode = known_render_mode(render_mode)
        self._first_seed = self._next_seed = None if seed is None else checked_seed(seed)
        agents, shares = self._policies_and_shares(opponents)
        self._tables = OneSeat(
            spec,
            num_envs,
            agents,
            seat,
            on_illegal=on_illegal,
            shares=shares,
            skip_forced=True,
            variants=[spec.replace(**variant) for variant in variants],
            num_threads=num_threads,
            history=history,
        )
        super().__init__(len(self._tables.seats), spec.observation_space, spec.action_space)
        self.metadata["render_fps"] = RENDER_FPS
        reseed(agents, [None] * len(agents))

    def seed(self, seed: int | None = None) -> Sequence[int | None]:
        """Set the seed that the next `reset` applies.

        Args:
            seed: The seed, or None for a random one.

        Returns:
            The seed, once for each game.
        """
        self._next_seed = checked_seed(seed)
        return [self._next_seed] * self.num_envs

    def set_options(self, options: list[Info] | Info | None = None) -> None:
        """Fix the first hands after the next `reset`.

        Args:
            options: A dict with a "deck", a "dealer" or both, or a list with such a dict for each
                game.
        """
        listed: list[Any] = list(options) if is_sequence(options) else [options] * self.num_envs
        if len(listed) != self.num_envs:
            raise ValueError(f"give one dict, or one for each of the {self.num_envs} tables")
        self._next_hands = self._first_hands(listed)

    def reset(self) -> Array:
        """Start a new episode in every game.

        Returns:
            The learner's observations.
        """
        with self._lock:
            table_seed = None
            if self._next_seed is not None:
                # Spawned, so that training never sees the deals of an evaluation with this seed.
                table_seed, *seeds = spawn_seeds(self._next_seed, 1 + len(self.opponents))
                reseed(self.opponents, seeds)
            first_hands, self._next_hands, self._next_seed = self._next_hands, (), None
            observations, self._masks = self._tables.reset(table_seed, *first_hands)
            self._returns, self._lengths = np.zeros(self.num_envs), np.zeros(self.num_envs, int)
            return observations

    def step(self, actions: Array) -> VecEnvStepReturn:
        """Make the learner's moves, and play on until its next turn in every game.

        A game whose episode ends starts the next one.

        Args:
            actions: An action for each game.

        Returns:
            The observations, the rewards, the done flags and the infos. Where an episode ended, the
            info has "terminal_observation", "episode", and as "opponent" the index of the opponent
            on the learner's left.
        """
        with self._lock:
            return super().step(actions)

    def step_async(self, actions: Array) -> None:
        self._actions = actions

    def step_wait(self) -> VecEnvStepReturn:
        infos: list[Info] = [{} for _ in range(self.num_envs)]
        with self._lock:
            step = self._tables.step(self._actions)
            self._masks = step.action_mask
            self._returns += step.reward
            self._lengths += 1
            for number, row in enumerate(np.flatnonzero(step.done)):
                infos[row].update(
                    terminal_observation=step.final_observation[number],
                    episode={"r": float(self._returns[row]), "l": int(self._lengths[row])},
                    opponent=int(step.opponent[row]),
                )
            self._returns[step.done] = self._lengths[step.done] = 0
        for row in np.flatnonzero(step.illegal):
            infos[row]["illegal"] = 1
        return step.observation, step.reward * np.float32(self.reward_scale), step.done, infos

    def get_images(self) -> Sequence[Array | None]:
        shows_pixels = self.render_mode == "rgb_array"
        return [self._frame(row) if shows_pixels else None for row in range(self.num_envs)]

    def render(self, mode: str | None = None) -> Any:
        """Draw the first four games as the learner sees them, since hundreds would not fit.

        Args:
            mode: The `render_mode` that the environment was made with, or None.

        Returns:
            One tiled image for "rgb_array", text for "ansi", and otherwise None.
        """
        if self.render_mode is None or mode not in (None, self.render_mode):
            return super().render(mode)
        frames = [self._frame(row) for row in range(min(self.num_envs, _TABLES_IN_A_FRAME))]
        if self.render_mode == "rgb_array":
            return tile_images(frames)
        return "\n\n".join(frames) if self.render_mode == "ansi" else None

    def env_method(
        self, method_name: str, *args: Any, indices: VecEnvIndices = None, **kwargs: Any
    ) -> list[Any]:
        if method_name not in ("action_masks", "history_tokens", "state"):
            raise AttributeError(f"the tables of a SeatVecEnv have no method {method_name!r}")
        rows = getattr(self, method_name)(*args, **kwargs)
        return list(rows if indices is None else rows[list(self._get_indices(indices))])

    def get_attr(self, attr_name: str, indices: VecEnvIndices = None) -> list[Any]:
        rows = self._get_indices(indices)
        if attr_name == "game_spec":
            return [self._tables.spec_at(row) for row in rows]
        return [getattr(self, attr_name) for _ in rows]

    def set_attr(self, attr_name: str, value: Any, indices: VecEnvIndices = None) -> None:
        if indices is not None:
            raise ValueError("the tables of a SeatVecEnv share their attributes")
        self._set_shared(attr_name, value)

    def env_is_wrapped(self, wrapper_class: type, indices: VecEnvIndices = None) -> list[bool]:
        return [False] * len(list(self._get_indices(indices)))

    def close(self) -> None:
        """There is nothing to release."""

    def _policies_and_shares(self, given: Any) -> tuple[list[Policy], list[float] | None]:
        listed = list(given) if isinstance(given, Mapping) else as_list(given)
        shares = None
        if isinstance(given, Mapping):
            shares = [positive_number("a share", share) for share in given.values()]
        seed = checked_seed(self._first_seed)
        return [load_agent(each, self.game_spec, seed) for each in listed], shares
