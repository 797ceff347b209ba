"""Gymnasium's APIs: one seat, against opponents who move inside the step."""

from collections.abc import Sequence
from typing import Any

import gymnasium
import numpy as np
from gymnasium.vector import AutoresetMode, VectorEnv
from gymnasium.vector.utils import batch_space

from pokerzoo.envs.api.aec import RENDER_FPS, RENDER_MODES
from pokerzoo.envs.api.one_seat import OneSeat
from pokerzoo.envs.api.parallel import WAIT
from pokerzoo.envs.arrays import Array
from pokerzoo.envs.checks import checked_seed, one_of, shown, whole_number, whole_numbers
from pokerzoo.envs.drawing.rendering import render_view
from pokerzoo.envs.drawing.view import View
from pokerzoo.envs.engine.game import GameSpec
from pokerzoo.envs.engine.position import as_action
from pokerzoo.envs.engine.table import NOBODY
from pokerzoo.envs.engine.turns import Policy

Info = dict[str, Any]


class SeatEnv(gymnasium.Env[Array, Any]):
    """One seat at a table. For each episode, each other seat draws one of `opponents`.

    Observation: `float32[D]`. The mask is `info["action_mask"]`, and also `action_masks()`.
    Action: one that the mask allows. Another becomes a random legal one and sets
        `info["illegal"]`, or with `on_illegal="raise"` raises `ValueError` and changes nothing.
    Reward: all that the seat was paid since its last action, on the others' moves too.
    Termination: when the episode ends, or the seat folds its last hand. Nothing is truncated.
        The last mask allows action 0 alone, so that it is safe to sample from.
    Rendering: the table as this seat sees it.
    """

    metadata = {"render_modes": list(RENDER_MODES), "render_fps": RENDER_FPS}  # noqa: RUF012

    def __init__(
        self,
        game_spec: GameSpec,
        opponents: Sequence[Policy],
        seat: int | str = "random",
        on_illegal: str = "random",
        render_mode: str | None = None,
    ):
        self.game_spec = game_spec
        # Pillow is not required until a frame is: SB3's make_vec_env asks for "rgb_array" unbidden.
        self.render_mode = render_mode and one_of("render_mode", render_mode, RENDER_MODES)
        self.observation_space = game_spec.observation_space
        self.action_space = game_spec.action_space
        self._table = OneSeat(game_spec, 1, opponents, seat, on_illegal=on_illegal)
        self._mask: Array | None = None
        self._next_episode: tuple[Array, Array] | None = None

    def reset(self, *, seed: int | None = None, options: Info | None = None) -> tuple[Array, Info]:
        seed = _checked_reset(seed, options)
        super().reset(seed=seed)
        dealt = self._next_episode if seed is None else None
        observations, masks = dealt or _reset(self._table, seed)
        self._mask, self._next_episode = masks[0], None
        self._seat = int(self._table.seats[0])
        if self.render_mode == "human":
            self.render()
        return observations[0], self._info(illegal=False)

    def step(self, action: Any) -> tuple[Array, float, bool, bool, Info]:
        if self._next_episode:
            raise RuntimeError("the episode is over: call reset()")
        action = whole_number("an action", as_action(action), 0, self.game_spec.num_actions - 1)
        step = self._table.step([action])
        observation, self._mask, done = step.observation[0], step.action_mask[0], bool(step.done[0])
        if done:
            self._next_episode = step.observation, step.action_mask
            observation, self._mask = step.final_observation[0], _waiting(step.action_mask)[0]
        if self.render_mode == "human":
            self.render()
        return observation, float(step.reward[0]), done, False, self._info(step.illegal[0])

    def render(self) -> Any:
        if self._mask is None:
            raise RuntimeError("call reset() first")
        if self.render_mode is None:
            return None
        tables = self._table.final_tables if self._next_episode else self._table.tables.array
        return render_view(View.of_table(self.game_spec, tables[0], self._seat), self.render_mode)

    def action_masks(self) -> Array:
        """Which actions are legal, under the name that sb3-contrib looks for."""
        if self._mask is None:
            raise RuntimeError("call reset() first")
        return self._mask.astype(np.bool_)

    def _info(self, illegal: Any) -> Info:
        mask = self.action_masks().astype(np.int8)
        return {"action_mask": mask, "seat": self._seat, "illegal": int(illegal)}


class SeatVectorEnv(VectorEnv[Array, Array, Array]):
    """`SeatEnv` at many tables, stepped together by the batch engine.

    As Gymnasium does by default, a finished table ignores its next action and restarts in that
    step. With `autoreset_mode="SameStep"` it restarts at once, and reports `info["final_obs"]`.
    """

    def __init__(
        self,
        game_spec: GameSpec,
        num_envs: int,
        opponents: Sequence[Policy],
        seat: int | str = "random",
        on_illegal: str = "random",
        autoreset_mode: AutoresetMode | str = AutoresetMode.NEXT_STEP,
        num_threads: int = 1,
    ):
        modes = (AutoresetMode.NEXT_STEP, AutoresetMode.SAME_STEP)
        if autoreset_mode not in (*modes, *(mode.value for mode in modes)):
            raise ValueError(
                f'autoreset_mode must be "NextStep" or "SameStep", not {shown(autoreset_mode)}'
            )
        self._tables = OneSeat(
            game_spec, num_envs, opponents, seat, on_illegal=on_illegal, num_threads=num_threads
        )
        self.game_spec = game_spec
        self.num_envs = len(self._tables.seats)
        self.metadata = {"autoreset_mode": AutoresetMode(autoreset_mode), "render_modes": []}
        self.single_observation_space = game_spec.observation_space
        self.single_action_space = game_spec.action_space
        self.observation_space = batch_space(self.single_observation_space, self.num_envs)
        self.action_space = batch_space(self.single_action_space, self.num_envs)
        self._masks: Array | None = None
        self._restarting = np.zeros(self.num_envs, np.bool_)

    def reset(self, *, seed: int | None = None, options: Info | None = None) -> tuple[Array, Info]:
        seed = _checked_reset(seed, options)
        super().reset(seed=seed)
        observations, self._masks = _reset(self._tables, seed)
        self._restarting[:] = False
        illegal = np.zeros(self.num_envs, np.bool_)
        return observations, _infos(self._masks, self._tables.seats, illegal)

    def step(self, actions: Array) -> tuple[Array, Array, Array, Array, Info]:
        actions = whole_numbers(
            "actions", actions, self.num_envs, 0, self.game_spec.num_actions - 1
        )
        seats = self._tables.seats.copy()
        step = self._tables.step(np.where(self._restarting, NOBODY, actions))
        observations, masks, done = step.observation, step.action_mask, step.done
        if self.metadata["autoreset_mode"] is AutoresetMode.NEXT_STEP:
            self._restarting = done.copy()
            observations[done], masks[done] = step.final_observation, _waiting(masks[done])
            infos = _infos(masks, seats, step.illegal)
        else:
            infos = _infos(masks, self._tables.seats, step.illegal)
            if done.any():
                final = np.full(self.num_envs, None)
                for table, observation in zip(
                    done.nonzero()[0], step.final_observation, strict=True
                ):
                    final[table] = observation
                final_infos = _infos(_waiting(masks), seats, step.illegal, done)
                infos |= _with_presence({"final_obs": final, "final_info": final_infos}, done)
        self._masks = masks
        return observations, step.reward.astype(np.float64), done, np.zeros_like(done), infos

    def action_masks(self) -> Array:
        if self._masks is None:
            raise RuntimeError("call reset() first")
        return self._masks.astype(np.bool_)


def _checked_reset(seed: int | None, options: Info | None) -> int | None:
    if options:
        raise ValueError(f"reset takes no options here, but was given {shown(list(options))}")
    return None if seed is None else checked_seed(seed)


def _reset(tables: OneSeat, seed: int | None) -> tuple[Array, Array]:
    """A seed fixes the opponents' choices too, if they have a method `reseed`."""
    if seed is not None:
        streams = np.random.SeedSequence(seed).spawn(len(tables.opponents))
        for opponent, stream in zip(tables.opponents, streams, strict=True):
            if hasattr(opponent, "reseed"):
                opponent.reseed(int(stream.generate_state(1, np.uint64)[0]))
    return tables.reset(seed)


def _waiting(masks: Array) -> Array:
    waiting = np.zeros_like(masks)
    waiting[:, WAIT] = 1
    return waiting


def _infos(masks: Array, seats: Array, illegal: Array, present: Array | None = None) -> Info:
    infos = {"action_mask": masks.copy(), "seat": seats.copy(), "illegal": illegal.astype(np.int64)}
    return _with_presence(infos, np.ones(len(seats), np.bool_) if present is None else present)


def _with_presence(infos: Info, present: Array) -> Info:
    """Gymnasium pairs each key with `_key`, which says which tables have it."""
    return infos | {f"_{key}": present.copy() for key in infos}
