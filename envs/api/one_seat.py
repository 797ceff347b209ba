"""Many tables as one player meets them: opponents move inside the step."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from pokerzoo.envs.api.parallel import WAIT
from pokerzoo.envs.api.seating import Seating
from pokerzoo.envs.arrays import Array
from pokerzoo.envs.checks import flag, integer_array, whole_number
from pokerzoo.envs.engine.game import GameSpec
from pokerzoo.envs.engine.illegal import OnIllegal
from pokerzoo.envs.engine.play_loop import PlayLoop
from pokerzoo.envs.engine.table import NOBODY
from pokerzoo.envs.engine.table_batch import Outcome, TableBatch
from pokerzoo.envs.engine.turns import Policy, forced_actions


class SeatStep(NamedTuple):
    observation: Array  # [B, D]; of the next episode where `done`
    action_mask: Array  # [B, A]
    reward: Array  # [B]: all that the seat got since its action, on others' moves too
    done: Array  # [B]
    illegal: Array  # [B]: the action forfeited the episode, or was replaced by a random one
    final_observation: Any  # [done.sum(), D]: how the restarted tables' episodes ended
    opponent: Array  # [B]: the number of the opponent who sat on the learner's left


class OneSeat(Seating, PlayLoop):
    """Many tables at which the learner has one seat, and the other seats draw from `opponents`.

    Each seat draws anew for each episode, in proportion to `shares`.

    An opponent that has a method `reset` is told, by table number, when episodes begin. With
    `skip_forced`, the learner's moves that have one legal action are made for it. `variants` are
    other options of the same game, for a like share of the tables each.

    An episode that ends before the learner's first turn takes one step, which ignores the action
    and pays the reward. Skipping it would shift the mean return.
    """

    def __init__(
        self,
        spec: GameSpec,
        num_envs: int,
        opponents: Sequence[Policy],
        seat: int | str = "random",
        seed: int | None = None,
        on_illegal: str = "raise",
        *,
        shares: Sequence[float] | None = None,
        skip_forced: bool = False,
        variants: Sequence[GameSpec] = (),
        num_threads: int = 1,
        history: bool = False,
    ):
        specs = [spec, *variants]
        self.tables = TableBatch.mixed(specs, num_envs, num_threads)
        self.tables.on_illegal = OnIllegal(on_illegal, can_forfeit=True)
        self._variants, self._skip_forced = specs, skip_forced
        self.over = np.zeros(len(self.tables.rows), np.bool_)  # awaiting a restart
        self._paid = np.zeros(len(self.tables.rows))  # to the learner, so far in the episode
        self._owed = np.zeros(len(self.tables.rows))  # won before its first turn, and not yet paid
        self._sat_out = np.zeros(len(self.tables.rows), np.bool_)  # ended before its first turn
        fewest, fixed_seat = min(each.num_players for each in specs), None
        if not (isinstance(seat, str) and seat.strip().lower() == "random"):
            fixed_seat = whole_number('seat, unless "random",', seat, 0, fewest - 1)
        super().__init__(self.tables, fixed_seat, opponents, shares, flag("history", history))
        self.seed(seed)

    def reset(self, seed: int | None = None, *first_hands: Array) -> tuple[Array, Array]:
        """Start new episodes at every table; return the observations and masks."""
        if seed is not None:
            self.seed(seed)
        self.restart(self.tables.rows, *first_hands)
        return self.observe()

    def restart(self, rows: Array, *first_hands: Array) -> None:
        """Start new episodes at these tables, and play up to the learner's first turn.

        `first_hands` may be the decks and the dealers of all the tables.
        """
        if not len(rows):
            self._started = True
            return
        self._started = False
        self._draw_seats(rows)
        self.tables.restart(rows, *(each[rows] for each in first_hands))
        self._check_seat_is_in_play(rows)
        self.over[rows], self._paid[rows] = False, 0
        self._owed[rows] = self._play_until_my_turn(rows, np.full(len(rows), NOBODY))[rows]
        self._sat_out[rows], self.over[rows] = self.over[rows], False
        self._started = True

    def step(self, actions: Any, restart: bool = True) -> SeatStep:
        """Make the learner's moves. Without `restart`, a table that ends stays, marked `over`.

        At a table whose action is -1, nothing happens.
        """
        tables, rows = self.running(), self.tables.rows
        given = integer_array("actions", actions, len(rows))
        sitting_out = np.count_nonzero(self._sat_out)  # quicker than `any`
        actions = np.where(self._sat_out, NOBODY, given.astype(np.int64)) if sitting_out else given
        actions, illegal = tables.screen(rows, actions)
        opponent = self._lineup[rows, (self.seats + 1) % tables.array["num_players"]]
        self._started = False  # should an opponent fail, it is not the learner's turn
        forfeits = tables.on_illegal.forfeits and illegal.any()
        if sitting_out or forfeits:
            playing = ~(self._sat_out | illegal & forfeits)
            rows, actions = rows[playing], actions[playing]
        reward = self._play_until_my_turn(rows, actions)
        if sitting_out or np.count_nonzero(self._owed):
            reward += self._settle_first_steps(given != NOBODY)
        if forfeits:
            reward[illegal] = self._forfeit(np.flatnonzero(illegal))
        self._paid += reward
        self._started = True
        done, finished = self.over.copy(), np.flatnonzero(self.over)
        final_observation = None
        if restart and len(finished):
            final_observation, _ = tables.observe(finished, self.seats[finished])
            self.restart(finished)
        return SeatStep(*self.observe(), reward, done, illegal, final_observation, opponent)

    def observe(self) -> tuple[Array, Array]:
        """Return the learner's observations and masks. At an episode's end, only 0 is legal."""
        observations, masks = self.running().observe(self.tables.rows, self.seats)
        if np.count_nonzero(ended := self.over | self._sat_out):
            masks[ended] = waiting_masks(masks[ended])
        return observations, masks

    def running(self) -> TableBatch:
        if not self._started:
            raise RuntimeError("call reset() first")
        return self.tables

    def spec_at(self, row: int) -> GameSpec:
        return self._variants[row % len(self._variants)]

    def _settle_first_steps(self, stepping: Array) -> Array:
        """Return what these tables won before their first turn, and end those that had none."""
        owed: Array = self._owed * stepping
        self.over |= self._sat_out & stepping
        self._owed[stepping], self._sat_out[stepping] = 0, False
        return owed

    def _check_seat_is_in_play(self, rows: Array) -> None:
        settled = self.tables.spec.game.settled
        if settled is None or self._fixed_seat is None:
            return
        if len(self._variants) == 1 and settled(self.tables.array, rows, self.seats[rows])[0].any():
            raise ValueError(
                f"seat {self._fixed_seat} has folded in this start, so it has no choice to make: "
                "give the learner another seat"
            )

    def _forfeit(self, rows: Array) -> Array:
        """End these episodes, with the rewards that bring them to the worst return."""
        self.over[rows] = True
        worst = np.array([_worst_return(spec) for spec in self._variants])
        return np.asarray(worst[rows % len(worst)] - self._paid[rows])

    def _play_until_my_turn(self, rows: Array, actions: Array) -> Array:
        """Make these moves and the opponents' replies, and return the learner's rewards."""
        self._reward = np.zeros(len(self.seats), np.float32)
        self.move(rows, actions)
        self.play_on(rows, self._lineup, self.opponents)
        return self._reward

    def on_move(self, rows: Array, actions: Array, outcome: Outcome) -> None:
        if outcome.hand_done.any():
            self._reward[rows] += outcome.rewards[np.arange(len(rows)), self.seats[rows]]
            self.over[rows] = outcome.done

    def still_playing(self, rows: Array) -> Array:
        """Return the tables that are neither finished nor waiting for the learner."""
        rows = self._drop_settled(rows[~self.over[rows]])
        going_on = self.tables.array["player"][rows] != self.seats[rows]
        if self._skip_forced:
            going_on |= forced_actions(self.tables, rows) != NOBODY
        return np.asarray(rows[going_on])

    def _drop_settled(self, rows: Array) -> Array:
        """End the episodes whose reward is already certain, and return the other tables."""
        settled, array = self.tables.spec.game.settled, self.tables.array
        if settled is None:
            return rows
        is_out, payoff = settled(array, rows, self.seats[rows])
        if not is_out.any():
            return rows
        is_out &= array["hand"][rows] + 1 == array["hands"][rows]
        self._reward[rows[is_out]] += payoff[is_out]
        self.over[rows[is_out]] = True
        return rows[~is_out]


def _worst_return(spec: GameSpec) -> int:
    hands = int(spec.options.table_fields()["hands"])
    return max(spec.options.reward_range()[0], -hands * spec.options.max_loss())


def waiting_masks(like: Array) -> Array:
    masks = np.zeros_like(like)
    masks[:, WAIT] = 1
    return masks
