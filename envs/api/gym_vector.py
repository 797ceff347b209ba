"""Gymnasium's vector API."""

import re
from collections.abc import Sequence
from typing import Any

import numpy as np
from gymnasium.vector import AutoresetMode, VectorEnv
from gymnasium.vector.utils import batch_space

from pokerzoo.envs.api.aec import RENDER_FPS, RENDER_MODES
from pokerzoo.envs.api.one_seat import OneSeat, SeatStep, waiting_masks
from pokerzoo.envs.api.seat_adapter import Info, SeatAdapter, known_render_mode
from pokerzoo.envs.arrays import Array
from pokerzoo.envs.checks import MAX_SEED, checked_seed, is_sequence, shown, whole_numbers
from pokerzoo.envs.engine.game import GameSpec
from pokerzoo.envs.engine.table import NOBODY
from pokerzoo.envs.engine.turns import Policy

Seeds = int | Sequence[int | None] | None


class SeatVectorEnv(SeatAdapter, VectorEnv[Array, Array, Array]):
    """The environment that `gymnasium.make_vec` gives: many of `SeatEnv`, stepped together.

    By default a finished table ignores its next action and restarts in that step. With
    `autoreset_mode="SameStep"` it restarts at once, and reports `info["final_obs"]`. With
    `"Disabled"` it waits for a `reset` whose `"reset_mask"` names it.

    It has the other methods and properties of `SeatEnv` too. `action_masks`, `state`,
    `history_tokens` and `turn` give a row for each table.
    """

    def __init__(
        self,
        game_spec: GameSpec,
        num_envs: int,
        opponents: Sequence[Policy],
        seat: int | str = "random",
        on_illegal: str = "forfeit",
        autoreset_mode: AutoresetMode | str = AutoresetMode.NEXT_STEP,
        num_threads: int = 1,
        render_mode: str | None = None,
        history: bool = False,
    ):
        self._tables = OneSeat(
            game_spec,
            num_envs,
            opponents,
            seat,
            on_illegal=on_illegal,
            num_threads=num_threads,
            history=history,
        )
        self.game_spec = game_spec
        self.num_envs = len(self._tables.seats)
        self.render_mode = known_render_mode(render_mode)
        self.metadata = {
            "autoreset_mode": _autoreset_mode(autoreset_mode),
            "render_modes": list(RENDER_MODES),
            "render_fps": RENDER_FPS,
        }
        self.single_observation_space = game_spec.observation_space
        self.single_action_space = game_spec.action_space
        self.observation_space = batch_space(self.single_observation_space, self.num_envs)
        self.action_space = batch_space(self.single_action_space, self.num_envs)
        self._restarting = np.zeros(self.num_envs, np.bool_)

    def reset(self, *, seed: Seeds = None, options: Info | None = None) -> tuple[Array, Info]:
        """Begin new episodes.

        Args:
            seed: One seed for the whole batch, or a list with a seed or None for each table. A
                table with its own seed begins as a `SeatEnv` with that seed would.
            options: May fix the `"deck"` and the `"dealer"` of the first hands. `"reset_mask"`, a
                boolean for each table, picks the tables to reset.

        Returns:
            The observations, `[B, D]`, and the infos as a dict of arrays.
        """
        with self._lock:
            options, tables = dict(options or {}), self._tables
            chosen = self._chosen(options.pop("reset_mask", None))
            first_hands = [np.repeat(x, self.num_envs, 0) for x in self._first_hands([options])]
            shared_seed, own_seeds = self._seeds(seed, chosen)
            if shared_seed is not None:
                super().reset(seed=shared_seed)
                self._seed_as_gymnasium(shared_seed)
            elif chosen.all() and self.metadata["autoreset_mode"] is AutoresetMode.NEXT_STEP:
                tables.restart(np.flatnonzero(tables.over))  # the same deals as after a next step
            others = chosen.copy()
            for row, own_seed in own_seeds.items():
                self._seed_as_gymnasium(own_seed, np.array([row]))
                tables.restart(np.array([row]), *first_hands)
                others[row] = False
            tables.restart(np.flatnonzero(others), *first_hands)
            self._restarting[chosen] = False
            observations, self._masks = tables.observe()
            return observations, _infos(self._masks, tables.seats, np.zeros_like(chosen), chosen)

    def step(self, actions: Array) -> tuple[Array, Array, Array, Array, Info]:
        """Make your move at each table, and play the opponents' moves up to your next turn.

        Args:
            actions: One integer for each table.

        Returns:
            The observations, rewards, terminations, truncations and infos, with a row for each
            table.
        """
        last_action, mode = self.game_spec.num_actions - 1, self.metadata["autoreset_mode"]
        actions = whole_numbers("actions", actions, self.num_envs, 0, last_action)
        with self._lock:
            tables, at_once = self._tables, mode is AutoresetMode.SAME_STEP
            tables.running()
            if tables.over.any():
                if mode is AutoresetMode.DISABLED:
                    raise RuntimeError(
                        f"the episode at table {tables.over.argmax()} is over: reset it"
                    )
                tables.restart(np.flatnonzero(tables.over))
            seats = tables.seats.copy()
            step = tables.step(np.where(self._restarting, NOBODY, actions), restart=at_once)
            self._masks, self._restarting = step.action_mask, tables.over.copy()
            infos = _infos(step.action_mask, tables.seats, step.illegal)
        if at_once and step.done.any():
            infos |= _final_infos(step, seats)
        rewards = step.reward.astype(np.float64)
        return step.observation, rewards, step.done, np.zeros_like(step.done), infos

    def render(self) -> tuple[Any, ...]:
        return tuple(map(self._frame, range(self.num_envs)))

    def call(self, name: str, *args: Any, **kwargs: Any) -> tuple[Any, ...]:
        """As in Gymnasium's own vector environments: an attribute or a result for each table."""
        found = getattr(self, name)
        return tuple(found(*args, **kwargs)) if callable(found) else (found,) * self.num_envs

    get_attr = call

    def set_attr(self, name: str, values: Any) -> None:
        """Set an attribute, such as `"opponents"`, for all the tables.

        Args:
            name: The attribute's name.
            values: Its new value, which the tables share. Each table draws from the whole of a list
                of opponents.
        """
        self._set_shared(name, values)

    def _chosen(self, reset_mask: Any) -> Array:
        mask = np.ones(self.num_envs, np.bool_) if reset_mask is None else np.array(reset_mask)
        if mask.shape != (self.num_envs,) or mask.dtype != np.bool_:
            raise ValueError(
                f"reset_mask must be {self.num_envs} booleans, not {shown(reset_mask)}"
            )
        if not mask.all():
            self._tables.running()
        return mask

    def _seeds(self, seed: Any, chosen: Array) -> tuple[int | None, dict[int, int]]:
        """Return either one seed for all the tables, or the seeds of single tables by row."""
        if seed is None:
            return None, {}
        if not is_sequence(seed) and np.ndim(seed) == 0:
            first = checked_seed(seed)
            if chosen.all():
                return first, {}
            seed = [(first + row) % (MAX_SEED + 1) for row in range(self.num_envs)]
        if len(seed) != self.num_envs:
            raise ValueError(f"give one seed, or one for each of the {self.num_envs} tables")
        rows = np.flatnonzero(chosen).tolist()
        return None, {row: checked_seed(seed[row]) for row in rows if seed[row] is not None}


def _autoreset_mode(given: AutoresetMode | str) -> AutoresetMode:
    spelling = re.sub("[-_ ]", "", str(given)).lower()
    for mode in AutoresetMode:
        if given is mode or spelling == mode.value.lower():
            return mode
    raise ValueError(
        f'autoreset_mode must be "NextStep", "SameStep" or "Disabled", not {shown(given)}'
    )


def _final_infos(step: SeatStep, seats: Array) -> Info:
    final = np.full(len(seats), None)
    for table, observation in zip(step.done.nonzero()[0], step.final_observation, strict=True):
        final[table] = observation
    infos = _infos(waiting_masks(step.action_mask), seats, step.illegal, step.done)
    return _with_presence({"final_obs": final, "final_info": infos}, step.done)


def _infos(masks: Array, seats: Array, illegal: Array, present: Array | None = None) -> Info:
    infos = {"action_mask": masks.copy(), "seat": seats.copy(), "illegal": illegal.astype(np.int64)}
    return _with_presence(infos, np.ones(len(seats), np.bool_) if present is None else present)


def _with_presence(infos: Info, present: Array) -> Info:
    """Add the `_key` arrays by which Gymnasium says which tables have each key."""
    return infos | {f"_{key}": present.copy() for key in infos}
