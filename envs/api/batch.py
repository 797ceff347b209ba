"""Many tables, stepped together."""

from collections.abc import Sequence, Sized
from typing import Any, NamedTuple

import numpy as np

from pokerzoo.envs.arrays import Array
from pokerzoo.envs.checks import MAX_SEED, flag, integer_array, whole_number, whole_numbers
from pokerzoo.envs.engine.game import GameSpec
from pokerzoo.envs.engine.guard import Guarded
from pokerzoo.envs.engine.table import NOBODY
from pokerzoo.envs.engine.table_batch import TableBatch
from pokerzoo.envs.poker.cards import Cards

Seats = int | Sequence[int] | Array


class Step(NamedTuple):
    """What a batch of B tables returns from `reset` and `step`. No later call changes it.

    Attributes:
        observation: `[B, D]`, the observation of the seat to move next.
        action_mask: `int8 [B, A]`, that seat's legal actions.
        player: `int64 [B]`, the seat to move next.
        actor: `int64 [B]`, the seat that has just moved, or -1.
        rewards: `float32 [B, players]`, what that move paid each seat.
        hand_done: `bool [B]`, whether the move ended a hand.
        done: `bool [B]`, whether it ended the episode. The table has then begun another.
        illegal: `bool [B]`, whether it replaced an illegal action, under `on_illegal="random"`.
    """

    observation: Array
    action_mask: Array
    player: Array
    actor: Array
    rewards: Array
    hand_done: Array
    done: Array
    illegal: Array


class Observation(NamedTuple):
    """What `BatchEnv.observe` returns.

    Attributes:
        observation: `[B, D]`, the chosen seat's observation at each table.
        action_mask: `int8 [B, A]`, all zero where it is not that seat's turn.
    """

    observation: Array
    action_mask: Array


class BatchEnv(Guarded):
    """Many tables (independent copies of one game) stepped together, as `batch_env` makes them.

    The cards that a table is dealt depend only on the seed and on the table's number.

    Attributes:
        game_spec: The game and its options.
        num_envs: The number of tables, B.
        num_players: The number of seats at each table.
        single_observation_space: The space of one table's observation.
        single_action_space: The space of one table's action.
        single_state_space: The space of one table's state.
    """

    def __init__(
        self,
        game_spec: GameSpec,
        num_envs: int = 1,
        seed: int | None = None,
        on_illegal: str = "raise",
        num_threads: int = 1,
        history: bool = False,
    ):
        self._tables = TableBatch(game_spec, num_envs, on_illegal, num_threads)
        self._tables.seed_all(seed)
        self._keeps_history = flag("history", history)
        if self._keeps_history:
            self._tables.keep_history()
        self._started = False
        self.game_spec = game_spec
        self.num_envs = len(self._tables.rows)
        self.num_players = game_spec.num_players
        self.single_observation_space = game_spec.observation_space
        self.single_action_space = game_spec.action_space
        self.single_state_space = game_spec.state_space

    def reset(
        self,
        seeds: Sequence[int] | Array | None = None,
        decks: Sequence[Cards] | Array | None = None,
        dealers: Sequence[int] | Array | None = None,
    ) -> Step:
        """Begin an episode at every table.

        Args:
            seeds: A seed for each table, which then plays as an AEC environment with that seed.
            decks: A deck for each table's first hand.
            dealers: A dealer for each table's first hand.

        Returns:
            The first decision at each table.
        """
        tables, count, spec = self._tables, self.num_envs, self.game_spec
        if decks is not None:
            decks = np.array([spec.checked_deck(deck) for deck in self._one_each("decks", decks)])
        if dealers is not None:
            dealers = whole_numbers("dealers", dealers, count, 0, self.num_players - 1)
            for dealer in np.unique(dealers):
                spec.checked_dealer(dealer)
        if seeds is not None:
            seeds = [whole_number("a seed", s, 0, MAX_SEED) for s in self._one_each("seeds", seeds)]
        with self._lock:
            if seeds is not None:
                tables.seed(np.array(seeds, np.uint64), np.zeros(count, np.int64))
            tables.restart(tables.rows, decks, dealers)
            self._started = True
            return self._play(np.full(count, NOBODY), np.zeros(count, bool))

    def step(self, actions: Sequence[int] | Array) -> Step:
        """Make one move at each table. A table whose episode ends begins another at once.

        Args:
            actions: One integer for each table; -1 leaves a table as it is.

        Returns:
            What the moves paid, and the next decision at each table.

        Raises:
            ValueError: An action is illegal. No table has then moved.
        """
        tables = self._running()
        with self._lock:
            actions = integer_array("actions", actions, self.num_envs)
            return self._play(*tables.screen(tables.rows, actions))

    def observe(self, seats: Seats) -> Observation:
        """Observe each table from a chosen seat.

        Args:
            seats: One seat for all the tables, or a seat for each.

        Returns:
            Those seats' observations and action masks.
        """
        tables = self._running()
        with self._lock:
            return Observation(*tables.observe(tables.rows, self._seats(seats)))

    def turn(self) -> dict[str, Array]:
        """Gather what an agent needs to move at each table, as in `agent.act(batch.turn())`.

        Returns:
            A dict of the movers' `"observation"`, `"action_mask"` and `"seat"`. It also has
            `"history"` if the batch was made with `history=True`.
        """
        tables = self._running()
        with self._lock:
            observations, masks = tables.observe(tables.rows)
            seats = tables.array["player"].astype(np.int64)
            turn = {"observation": observations, "action_mask": masks, "seat": seats}
            return turn | ({"history": self.history_tokens()} if self._keeps_history else {})

    def state(self, seats: Seats = 0) -> Array:
        """Show each table with no card hidden, for a centralised critic.

        Args:
            seats: One seat for all the tables, or a seat for each, such as `step.player`.

        Returns:
            For each table, that seat's raw observation with every card face up, and then the deck.
        """
        tables = self._running()
        with self._lock:
            return tables.states(tables.rows, self._seats(seats))

    def history_tokens(self, seats: Seats | None = None, length: int | None = None) -> Array:
        """Encode each table's current hand for a network. The batch needs `history=True`.

        Args:
            seats: Whose view to encode: one seat, or one for each table. By default the mover's.
            length: The number of rows to pad to, by default that of the longest hand. A longer
                history raises `ValueError`.

        Returns:
            The tokens, `int8 [B, T, 5]`.
        """
        tables = self._running()
        with self._lock:
            seats = None if seats is None else self._seats(seats)
            return tables.history_tokens(tables.rows, seats, length)

    def _seats(self, seats: Seats) -> Array:
        seats = np.full(self.num_envs, seats) if np.ndim(seats) == 0 else seats
        return whole_numbers("seats", seats, self.num_envs, 0, self.num_players - 1)

    def _play(self, actions: Array, illegal: Array) -> Step:
        outcome, observation, mask = self._tables.play_and_observe(actions)
        actor, player, rewards, hand_done, done = outcome
        return Step(observation, mask, player, actor, rewards, hand_done, done, illegal)

    def _running(self) -> TableBatch:
        if not self._started:
            raise RuntimeError("call reset() first")
        return self._tables

    def _one_each(self, name: str, values: Any) -> Any:
        is_list = np.iterable(values) and isinstance(values, Sized)
        if not is_list or len(values) != self.num_envs:
            raise ValueError(f"{name} must have one entry for each of the {self.num_envs} tables")
        return values
