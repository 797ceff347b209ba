"""What the environments for one seat share, whichever library they are for."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

import numpy as np
from gymnasium.spaces import Box

from pokerzoo.envs.api.aec import RENDER_MODES
from pokerzoo.envs.api.one_seat import OneSeat
from pokerzoo.envs.api.seating import reseed
from pokerzoo.envs.arrays import Array
from pokerzoo.envs.checks import as_list, checked_seed, one_of, shown, unknown_name
from pokerzoo.envs.drawing.rendering import render_view
from pokerzoo.envs.drawing.view import View
from pokerzoo.envs.engine.game import GameSpec
from pokerzoo.envs.engine.guard import Guarded
from pokerzoo.envs.engine.table import NOBODY
from pokerzoo.envs.engine.turns import Policy

Info = dict[str, Any]
Loader = Callable[[Any, GameSpec], Policy]
_RESET_OPTIONS = "deck", "dealer"
_FIXED = "game_spec", "num_envs", "num_threads", "on_illegal", "options", "seat", "variants"


class SeatAdapter(Guarded):
    """The base class of the environments for one seat. Its methods are thread-safe."""

    game_spec: GameSpec
    render_mode: str | None
    load_opponent: Loader | None = None  # makes a policy of a name, say
    _tables: OneSeat
    _masks: Array

    @property
    def opponents(self) -> Any:
        """The opponents. Set it to whatever the constructor takes, even in mid-episode."""
        return self._tables.opponents

    @opponents.setter
    def opponents(self, given: Any) -> None:
        with self._lock:
            self._tables.swap_opponents(*self._policies_and_shares(given))

    opponent = opponents  # as `gymnasium.make` calls it

    @property
    def state_space(self) -> Box:
        """The space of one table's `state`."""
        return self.game_spec.state_space

    def action_masks(self) -> Array:
        """Tell which actions are legal. This is the method that sb3-contrib looks for.

        Returns:
            A boolean for each action, with a row for each table in a vector environment.
        """
        with self._lock:
            self._tables.running()
            return np.asarray(self._masks != 0)

    def state(self) -> Array:
        """Show each table with no card hidden, for a centralised critic.

        Returns:
            For each table, your raw observation with every card face up, followed by the deck.
        """
        with self._lock:
            return self._tables.running().states(self._tables.tables.rows, self._tables.seats)

    def history_tokens(self, length: int | None = None) -> Array:
        """Encode what your seat has seen in each hand. The environment needs `history=True`.

        Args:
            length: The number of rows to pad to, by default that of the longest hand.

        Returns:
            The tokens, `int8 [B, T, 5]`.
        """
        with self._lock:
            tables = self._tables.running()
            return tables.history_tokens(tables.rows, self._tables.seats, length)

    def turn(self) -> dict[str, Array]:
        """Gather what an agent needs to play your seat at each table.

        Returns:
            A dict with your `"observation"`, `"action_mask"` and `"seat"`. It also has `"history"`
            if the environment was made with `history=True`.
        """
        with self._lock:
            observations, masks = self._tables.observe()
            return {"observation": observations, "action_mask": masks, **self._tables.context()}

    def _policies_and_shares(self, given: Any) -> tuple[list[Policy], list[float] | None]:
        listed = as_list(given)
        if self.load_opponent:
            return [self.load_opponent(each, self.game_spec) for each in listed], None
        if not all(map(callable, listed)):
            raise ValueError(f"this environment's opponents must be agents, not {shown(given)}")
        return listed, None

    def _set_shared(self, name: str, value: Any) -> None:
        if name in _FIXED:
            raise ValueError(f"{name} cannot be changed: make another environment")
        setattr(self, name, value)

    def _seed_as_gymnasium(self, seed: int, rows: Array | None = None) -> None:
        self._tables.seed(seed, rows)
        streams = np.random.SeedSequence(checked_seed(seed)).spawn(len(self.opponents))
        reseed(self.opponents, [int(each.generate_state(1, np.uint64)[0]) for each in streams])

    def _first_hands(self, options: Sequence[Info | None]) -> tuple[Array, ...]:
        """Return the decks and the dealers that the options of `reset` ask for, if any do."""
        if not any(options):
            return ()
        hands = [_first_hand(self._tables.spec_at(row), x or {}) for row, x in enumerate(options)]
        return tuple(map(np.array, zip(*hands, strict=True)))

    def _frame(self, row: int) -> Any:
        """Render one table as the learner sees it."""
        with self._lock:
            table, seat = self._tables.running().array[row], int(self._tables.seats[row])
            view = View.of_table(self._tables.spec_at(row), table, seat)
        return self.render_mode and render_view(view, self.render_mode)


def _first_hand(spec: GameSpec, options: Mapping[str, Any]) -> tuple[Array, int]:
    if unknown := [name for name in options if name not in _RESET_OPTIONS]:
        raise ValueError(unknown_name("option of reset", unknown[0], _RESET_OPTIONS))
    deck, dealer = options.get("deck"), options.get("dealer")
    dealer = NOBODY if dealer is None else spec.checked_dealer(dealer)
    return spec.checked_deck("" if deck is None else deck), dealer


def known_render_mode(render_mode: str | None) -> str | None:
    """Check the mode, but not that Pillow is installed: SB3 asks for "rgb_array" by default."""
    return render_mode and one_of("render_mode", render_mode, RENDER_MODES)
