"""Gymnasium's API: one seat, against opponents who move inside the step."""

from collections.abc import Sequence
from typing import Any

import gymnasium
import numpy as np

from pokerzoo.envs.api.aec import RENDER_FPS, RENDER_MODES
from pokerzoo.envs.api.gym_vector import SeatVectorEnv
from pokerzoo.envs.api.one_seat import OneSeat
from pokerzoo.envs.api.seat_adapter import Info, SeatAdapter, known_render_mode
from pokerzoo.envs.arrays import Array
from pokerzoo.envs.checks import checked_seed, whole_number
from pokerzoo.envs.engine.game import GameSpec
from pokerzoo.envs.engine.position import as_action
from pokerzoo.envs.engine.turns import Policy

__all__ = ["SeatEnv", "SeatVectorEnv"]


class SeatEnv(SeatAdapter, gymnasium.Env[Array, Any]):
    """The environment that `gymnasium.make` gives: you play one seat, and opponents the others.

    The opponents move inside `step`. The episode ends when the game does, or when you fold your
    last hand. Nothing is truncated. If it ends before your first turn, as it can from a start, its
    mask allows only action 0, and one step with any action pays your reward.

    Attributes:
        game_spec: The game and its options.
    """

    metadata = {"render_modes": list(RENDER_MODES), "render_fps": RENDER_FPS}  # noqa: RUF012
    _next_episode: Any = None  # in a pickle of the first release, one that waits for `reset`

    def __init__(
        self,
        game_spec: GameSpec,
        opponents: Sequence[Policy],
        seat: int | str = "random",
        on_illegal: str = "forfeit",
        render_mode: str | None = None,
        history: bool = False,
    ):
        self.game_spec = game_spec
        self.render_mode = known_render_mode(render_mode)
        self.observation_space = game_spec.observation_space
        self.action_space = game_spec.action_space
        self._tables = OneSeat(game_spec, 1, opponents, seat, None, on_illegal, history=history)

    def reset(self, *, seed: int | None = None, options: Info | None = None) -> tuple[Array, Info]:
        """Begin an episode, and play the opponents' moves up to your first turn.

        Args:
            seed: Fixes the cards, the seats and the opponents' choices.
            options: May fix the `"deck"` and the `"dealer"` of the first hand.

        Returns:
            Your observation, and an info dict of `"action_mask"`, `"seat"` and `"illegal"`.
        """
        with self._lock:
            first_hand = self._first_hands([options])
            if seed is not None:
                super().reset(seed=checked_seed(seed))
                self._seed_as_gymnasium(seed)
            if seed is not None or options or not self._next_episode:
                self._tables.restart(self._tables.tables.rows, *first_hand)
            observations, (self._masks,) = self._tables.observe()
            self._next_episode = None
            return observations[0], self._after_move(illegal=False)

    def step(self, action: Any) -> tuple[Array, float, bool, bool, Info]:
        """Make your move, and play the opponents' moves up to your next turn.

        Args:
            action: An integer that the mask allows. By default an illegal action sets
                `info["illegal"]` and ends the episode at the worst possible return. With
                `on_illegal="random"` it becomes a random legal one instead, and with `"raise"` it
                raises `ValueError` and changes nothing.

        Returns:
            Your observation, all that you were paid since your last move, whether the episode has
            ended, False, and the info dict. The last mask of an episode allows only action 0, so
            that it is safe to sample from.
        """
        with self._lock:
            if self._tables.over[0] or self._next_episode:
                raise RuntimeError("the episode is over: call reset()")
            action = whole_number("an action", as_action(action), 0, self.game_spec.num_actions - 1)
            step = self._tables.step([action], restart=False)
            self._masks = step.action_mask[0]
            info = self._after_move(step.illegal[0])
        return step.observation[0], float(step.reward[0]), bool(step.done[0]), False, info

    def render(self) -> Any:
        """Show the game as your seat sees it.

        Returns:
            Text for `"ansi"`, pixels for `"rgb_array"`, and otherwise None.
        """
        return self._frame(0)

    def state(self) -> Array:
        """Show the game with no card hidden, for a centralised critic.

        Returns:
            Your raw observation with every card face up, followed by the deck.
        """
        return np.asarray(super().state()[0])

    def history_tokens(self, length: int | None = None) -> Array:
        """Encode what your seat has seen in this hand. The environment needs `history=True`.

        Args:
            length: The number of rows to pad to. A longer history raises `ValueError`.

        Returns:
            The tokens, `int8 [T, 5]`.
        """
        return np.asarray(super().history_tokens(length)[0])

    def turn(self) -> dict[str, Array]:
        """Gather what an agent needs to play your seat, as in `agent.act(env.turn())`.

        Returns:
            A dict with your `"observation"`, `"action_mask"` and `"seat"`. It also has `"history"`
            if the environment was made with `history=True`.
        """
        return {key: rows[0] for key, rows in super().turn().items()}

    def _after_move(self, illegal: Any) -> Info:
        if self.render_mode == "human":
            self.render()
        seat = int(self._tables.seats[0])
        return {"action_mask": self._masks.copy(), "seat": seat, "illegal": int(illegal)}
